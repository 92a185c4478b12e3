"""A turn as server-sent events: drafts while the language model writes, then the answer that code has decided."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable

from channels.db import database_sync_to_async
from django.http import StreamingHttpResponse

from sessions_app.failures import reported
from sessions_app.shapes import RecallOut

EVENT_STREAM = "text/event-stream"

DraftingTurn = Callable[[Callable[[str], None]], RecallOut]


def streamed(turn: DraftingTurn) -> StreamingHttpResponse:
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_events(turn), content_type=EVENT_STREAM, headers=headers)


async def _events(turn: DraftingTurn) -> AsyncIterator[str]:
    """The turn runs to its end and is recorded, even if the caller hangs up."""
    loop = asyncio.get_running_loop()
    drafts: asyncio.Queue[str | None] = asyncio.Queue()

    def on_draft(text: str) -> None:
        loop.call_soon_threadsafe(drafts.put_nowait, text)

    ending = asyncio.ensure_future(database_sync_to_async(_last_event)(turn, on_draft))
    ending.add_done_callback(lambda _: drafts.put_nowait(None))
    while (text := await drafts.get()) is not None:
        yield _event("draft", json.dumps({"text": text}))
    yield ending.result()


def _last_event(turn: DraftingTurn, on_draft: Callable[[str], None]) -> str:
    """The status line has already gone out, so an error carries its own."""
    try:
        return _event("answer", turn(on_draft).model_dump_json())
    except Exception as failure:
        status, field, cause = reported(failure, "A streamed turn")
    return _event("error", json.dumps({"status": status, "field": field, "cause": cause}))


def _event(name: str, data: str) -> str:
    return f"event: {name}\ndata: {data}\n\n"
