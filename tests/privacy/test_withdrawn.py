import json

import pytest

from memory.access.credentials import user_of_key
from tests.memory.actions.cases import conclude
from tests.privacy.cases import RENT, RIVAL, WHAT_RENT, everything

pytestmark = pytest.mark.scripted


@pytest.mark.parametrize("role", ["reader", "member"])
def test_only_analysts_read_what_has_been_withdrawn(owner, role):
    owner.remember(RENT, source="Lease")
    owner.remember(RIVAL, source="Advert")
    said = "The rent of Fenn Mill is umpteen euros. Fenn Mill is owned by Zelkova. The rent of Fenn Mill is 900 euros."
    (document,) = owner.remember(said, source="Quill memo")["documents"]
    fact = owner.fact("Zelkova")["id"]
    conclude(owner, "It has an owner.", fact)
    owner.post(
        "/investigations", question="Who?", hypotheses=[{"text": "Someone.", "supports": [{"id": fact, "weight": 1}]}]
    )
    caller, then = owner.teammate(role), owner.get("")["revision"]
    markers = ("umpteen", "Zelkova", "Quill")

    def read(caller):
        questions = (WHAT_RENT, "Who is Fenn Mill owned by?")
        asked = [caller.ask(each, **options) for each in questions for options in ({}, {"as_of": then})]
        found = everything(caller).replace("qa_id", "") + json.dumps(asked)
        return [marker for marker in markers if marker in found]

    owner.post(f"/documents/{document['id']}/withdraw")
    assert read(caller) == []
    assert caller.ask(WHAT_RENT)["status"] == "conflict"
    assert read(owner.teammate("analyst")) == list(markers)
    owner.post(f"/documents/{document['id']}/restore")
    assert read(caller) == list(markers)


@pytest.mark.parametrize("merges", [False, True])
def test_a_name_that_only_a_withdrawn_document_gave_is_not_read(owner, client, merges):
    owner.remember("The flat is let to Ana." if merges else "Ana is a friend of Bob.")
    (document,) = owner.remember("Zelkova is in Leeds." if merges else "Ana Zelkova is in Leeds.")["documents"]
    ids = {each["name"]: each["id"] for each in owner.get("/entities")["items"]}
    if merges:
        owner.post(f"/entities/{ids['Zelkova']}/merge", into=ids["Ana"])
    owner.post(f"/documents/{document['id']}/withdraw")
    reader = owner.teammate("reader")
    asked = reader.ask("The flat is let to whom?" if merges else "Who is the friend?", session_id="talk")
    read = [reader.call("PUT", f"/answers/{asked['qa_id']}/feedback", {"score": 5}), reader.get("/sessions/talk")]
    read += [reader.ask("Where is it?", session_id="talk"), everything(reader)]
    client.force_login(user_of_key(reader.key))
    for pk in ids.values():
        read += [reader.get(f"/graph?entity={pk}"), client.get(f"/datasets/{owner.dataset}/entities/{pk}").content]

    assert "Zelkova" not in str(read)
    assert [reader.get(f"/entities?q={name}")["count"] for name in ("Zelkova", "Ana")] == [0, 1]
    assert owner.get("/entities?q=Zelkova")["count"] == 1
