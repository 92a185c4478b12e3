"""The MCP SDK's own client, against a real server."""

import asyncio
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.harness import PATIENCE


@asynccontextmanager
async def connected(server, key, mode="auto"):
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def _with_client(server, key, use):
    async def run():
        async with connected(server, key) as client:
            return await use(client)

    return asyncio.run(run())


def list_tools(server, key):
    return _with_client(server, key, lambda client: client.list_tools()).tools


def call_tool(server, key, tool, **arguments):
    return _with_client(server, key, lambda client: client.call_tool(tool, arguments))
