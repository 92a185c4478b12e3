import json

import pytest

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
