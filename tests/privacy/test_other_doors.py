"""The socket, MCP and the client, against a running server."""

import asyncio
import json

import pytest

from revisor_client import Revisor, RevisorError
from tests.mcp_caller import connected
from tests.memory.test_socket import follow, read_until
from tests.privacy.cases import RAISED, RENT, RIVAL, WHAT_RENT

pytestmark = pytest.mark.scripted


def test_a_socket_tells_of_private_facts_only_if_it_names_their_end_user(server, remote):
    remote.remember(RENT, source="Lease")
    (private,) = remote.remember(RAISED, end_user="vashti")["facts"]
    remote.remember("The rent of Fenn Mill is now 990 euros.", source="Letter")
    remote.remember("The shed is in Leeds.")
    last = {"type": "revision", "number": remote.get("")["revision"]}

    def heard(query):
        with follow(server, remote, f"?after=0{query}") as connection:
            messages = read_until(connection, last)
        changes = [change for message in messages for change in message.get("changes", [])]
        return any(
            each["kind"] == "viewstate" or (each["kind"], each["id"]) == ("belief", private["id"]) for each in changes
        )

    assert [heard(query) for query in ("", "&end_user=b", "&end_user=vashti")] == [False, False, True]


def test_mcp_keeps_end_users_apart(server, remote):
    remote.remember(RENT, source="Lease")
    key = remote.post("/keys", name="assistant")["key"]

    async def talk():
        async with connected(server, key) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return "refused" if result.is_error else json.dumps(result.structured_content)

            fact = json.loads(await call("remember", text=RIVAL, end_user="a"))["receipt"]["facts"][0]["id"]
            calls = {"recall": {"query": WHAT_RENT}, "conflicts": {}, "why": {"belief_id": fact}}
            for tool, arguments in calls.items():
                replies = [await call(tool, **arguments, end_user=name) for name in ("a", "b", None)]
                assert [RIVAL in reply for reply in replies] == [True, False, False], tool
            await call("remember", text=RAISED, end_user="a", shared=True)
            assert RAISED in await call("recall", query=WHAT_RENT, end_user="b")

    asyncio.run(talk())


def test_the_client_names_end_users_and_shares(server, remote):
    memory = Revisor(remote.dataset, url=server.url, key=server.key)
    (fact,) = memory.remember(RENT, end_user="a").receipt.facts
    assert (list(memory.facts()), [each.id for each in memory.facts(end_user="a")]) == ([], [fact.id])
    with pytest.raises(RevisorError):
        memory.why(fact.id)
    memory.share("a", [fact.id])
    assert memory.recall(WHAT_RENT, end_user="b").value == "900 euros"


@pytest.mark.models
def test_on_the_real_engine_what_one_end_user_takes_is_told_to_no_other(owner):
    owner.ask("I take lithium every morning.", end_user="a", remember=True)
    replies = [owner.ask("Who takes lithium?", end_user=name) for name in ("a", "b", None)]
    assert [(each["status"], len(each["context"])) for each in replies] == [("answered", 1), *[("unknown", 0)] * 2]
