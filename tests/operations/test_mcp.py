import asyncio
import uuid

import httpx
import pytest
from mcp import MCPError

from tests.harness import PATIENCE
from tests.mcp_caller import call_tool, connected, list_tools

LENGTH = "How long is Fenn Bridge?"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_assistant_remembers_meets_a_conflict_corrects_it_and_rates_the_answer(server, remote, mode):
    key = remote.post("/keys", name="assistant")["key"]

    async def talk():
        async with connected(server, key, mode) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            first = await call("remember", text="Fenn Bridge is 80 metres long.", source="survey")
            assert (first["dataset"], first["state"]) == (remote.dataset, "done")
            second = await call("remember", text="Fenn Bridge is 95 metres long.", source="brochure")
            listed = await call("conflicts")
            assert listed == {"items": second["receipt"]["conflicts"], "count": 1}
            disputed = await call("recall", query=LENGTH)
            assert disputed["status"] == "conflict"
            assert {each["source"] for each in disputed["citations"]} == {"survey", "brochure"}

            mended = await call("remember", text="Correction: Fenn Bridge is 95 metres long.", source="engineer")
            (old,) = mended["receipt"]["retired"]
            explained = await call("why", belief_id=old["id"])
            assert (explained["state"], explained["why"]["steps"][0]["link"]) == ("superseded", "superseded_by")
            answer = await call("recall", query=LENGTH, session_id=disputed["session_id"])
            assert (answer["status"], answer["value"]) == ("answered", "95 metres")
            await call("rate", qa_id=answer["qa_id"], score=5)

    asyncio.run(talk())
    assert remote.fact("95")["weight"] == pytest.approx(0.55)
    assert remote.get("/revisions")["items"][0]["actor"].startswith("assistant")


@pytest.mark.scripted
def test_a_key_that_may_create_datasets_names_one_and_remember_creates_it(server, remote):
    name = f"mcp-{uuid.uuid4().hex[:8]}"
    assert call_tool(server, server.key, "recall", query=LENGTH, dataset=name).is_error
    assert not call_tool(server, server.key, "remember", text="Hello.", dataset=name).is_error
    assert remote.get(f"/api/v1/datasets/{name}/documents")["count"] == 1
    assert "Name one in `dataset`" in call_tool(server, server.key, "recall", query=LENGTH).content[0].text
    narrow = remote.post("/keys", name="narrow")["key"]
    assert call_tool(server, narrow, "remember", text="Hello.", dataset=f"{name}-2").is_error


@pytest.mark.scripted
def test_bad_arguments_get_an_error_that_a_model_can_act_on_and_store_nothing(server, remote):
    theirs = remote.ask(LENGTH)["qa_id"]
    key = remote.post("/keys", name="assistant")["key"]
    for tool, arguments, cause in [
        ("remember", {"text": " "}, "text: It is empty"),
        ("remember", {"text": "Fine.", "observed_at": "yesterday"}, "2025-03-31"),
        ("remember", {"text": "Fine.", "date": "2025-03-31"}, "no argument `date`"),
        ("remember", {"text": "a" * 1_000_001}, "1,000,000 characters"),
        ("recall", {"query": LENGTH, "top_k": 0}, "top_k"),
        ("why", {"belief_id": 10**30}, "There is no belief"),
        ("rate", {"qa_id": theirs, "score": 5}, "somebody else"),
    ]:
        result = call_tool(server, key, tool, **arguments)
        assert result.is_error
        assert cause in result.content[0].text
    assert remote.get("/documents")["count"] == 0


@pytest.mark.scripted
def test_every_tool_describes_itself_and_its_reply(server):
    for tool in list_tools(server, server.key):
        assert tool.description
        assert tool.output_schema["properties"]
        assert "dataset" in tool.input_schema["properties"]


@pytest.mark.scripted
def test_a_key_that_is_revoked_ends_a_connected_client(server, remote):
    key = remote.post("/keys", name="assistant")

    async def talk():
        async with connected(server, key["key"]) as client:
            assert not (await client.call_tool("conflicts", {})).is_error
            remote.call("DELETE", f"/keys/{key['id']}")
            with pytest.raises(MCPError):
                await client.call_tool("conflicts", {})

    asyncio.run(talk())


@pytest.mark.parametrize(
    ("headers", "status", "field"),
    [
        ({"Authorization": ""}, 401, "Authorization"),
        ({"Authorization": "Bearer rv_wrong"}, 401, "Authorization"),
        ({"Host": "other.example"}, 403, "Host"),
        ({"Origin": "https://other.example"}, 403, "Origin"),
    ],
)
@pytest.mark.scripted
def test_a_request_with_no_key_or_for_another_site_is_refused(server, headers, status, field):
    headers = {"Authorization": f"Bearer {server.key}", **headers}
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    response = httpx.post(f"{server.url}/mcp", json=listing, headers=headers, timeout=PATIENCE, trust_env=False)
    assert (response.status_code, response.json()["field"]) == (status, field)


@pytest.mark.scripted
def test_forget_erases_one_fact_of_an_end_user_and_says_which(server, remote):
    key = remote.post("/keys", name="assistant")["key"]

    async def talk():
        async with connected(server, key) as client:
            said = {"text": "My allergy is quorlax. My town is Leith.", "speaker": "Ana", "end_user": "ana"}
            fact = (await client.call_tool("remember", said)).structured_content["receipt"]["facts"][0]
            assert (await client.call_tool("forget", {"fact_id": fact["id"], "end_user": "bo"})).is_error
            return (await client.call_tool("forget", {"fact_id": fact["id"], "end_user": "ana"})).structured_content

    forgotten = asyncio.run(talk())
    assert (forgotten["text"], forgotten["still_stated"]) == ("Ana's allergy is quorlax.", False)
    assert [each["text"] for each in remote.get("/facts?state=alive&end_user=ana")["items"]] == ["Ana's town is Leith."]
