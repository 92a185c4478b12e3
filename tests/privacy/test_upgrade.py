"""Version 0.1.0 stored an end user's words as shared documents, with only their name as the speaker."""

import pytest

from memory.jobs.run import run_next_batch
from memory.models import Dataset, Document
from operations.upgrading import upgrade
from sessions_app.models import Session
from tests.memory.actions.cases import conclude, latest, refused
from tests.privacy.cases import RAISED, RENT, RIVAL, WHAT_RENT, everything, view

pytestmark = pytest.mark.scripted


def chatted(caller, end_user, text):
    """In a session that has since been deleted."""
    caller.remember(text, source="chat", speaker=end_user)


def upgraded():
    Dataset.objects.update(upgrade_due=True)
    upgrade(Dataset.objects.get())
    while run_next_batch():
        pass


def test_what_an_end_user_said_becomes_private_and_what_it_had_retired_returns(owner):
    owner.remember(RENT, source="Lease")
    chatted(owner, "a", f"{RAISED} My doctor is Zelkova.")
    conclude(owner, "Somebody is ill.", owner.fact("Zelkova")["id"])
    leaked = owner.ask("Who is the doctor?", end_user="b")
    assert "Zelkova" in leaked["answer"]

    upgraded()
    assert [owner.ask(WHAT_RENT, end_user=each)["value"] for each in "ab"] == ["950 euros", "900 euros"]
    read = everything(owner, "b") + str(owner.get(f"/sessions/{leaked['session_id']}?end_user=b"))
    assert not [marker for marker in ("Zelkova", "950 euros") if marker in read]
    assert "share" in refused(owner, f"/revisions/{latest(owner)['number']}/undo", 409)

    owner.post("/share", end_user="a")
    assert owner.ask(WHAT_RENT)["value"] == "950 euros"
    assert "Zelkova" in [each["name"] for each in owner.get("/entities")["items"]]


def test_a_fact_that_several_stated_becomes_one_for_each(owner):
    chatted(owner, "a", RENT.replace("euros", "EUROS"))
    chatted(owner, "b", RENT)
    owner.remember(RENT, source="Lease")
    owner.remember(RAISED, source="Letter")
    upgraded()
    shared = [(RENT, "", "superseded", False), (RAISED, "", "alive", False)]
    assert view(owner)[0] == shared
    assert view(owner, "b")[0] == sorted([*shared, (RENT, "b", "superseded", False)])
    assert owner.fact("900")["sources"] == ["Lease"]


def test_end_users_no_longer_dispute_or_replace_each_other(owner):
    other = owner.teammate("member")
    chatted(owner, "Ana", "My home is in Leeds.")
    chatted(other, "Ana", "My home is in York.")
    chatted(owner, "a", RENT)
    chatted(owner, "b", RIVAL)
    upgraded()
    assert other.ask("Where is my home?", end_user="Ana")["value"] == "York"
    assert owner.ask("Where is my home?", end_user="Ana")["value"] == "Leeds"
    assert (view(owner), view(owner, "a")) == (([], []), ([(RENT, "a", "alive", False)], []))
    assert "700 euros" not in everything(owner, "a")
    for end_user in "ab":
        owner.post("/share", end_user=end_user)
    assert view(owner)[1] == [[RIVAL, RENT]]


def test_a_name_that_only_an_end_user_gave_leaves_the_shared_entity(owner):
    owner.remember("Ilse is in Leeds.", source="Rota")
    chatted(owner, "a", "Ilse Zelkova is on leave.")
    assert [each["name"] for each in owner.get("/entities?q=Ilse")["items"]] == ["Ilse Zelkova"]
    upgraded()
    assert "Zelkova" not in everything(owner)
    assert [each["name"] for each in owner.get("/entities?q=Ilse")["items"]] == ["Ilse"]


def test_it_goes_by_session_source_speaker_and_key(owner):
    other = owner.teammate("member")
    owner.ask("Is anybody there?", end_user="ana")
    owner.ask("The shed is in Leeds.", remember=True)
    Session.objects.filter(end_user="").delete()
    owner.remember("The barn is in York.", speaker="Ana")
    owner.remember("The yard is in Hull.", speaker="Minister")
    other.remember("The mill is in Bath.", speaker="ana")
    upgraded()
    assert list(Document.objects.exclude(end_user=None).values_list("text", "end_user__name")) == [
        ("The barn is in York.", "ana")
    ]
