import pytest

from tests.memory.actions.cases import refused, undo
from tests.privacy.cases import RAISED, RENT, RIVAL, WHAT_RENT, everything, fact_of, view

pytestmark = pytest.mark.scripted


def test_sharing_is_previewed_applies_the_update_for_all_and_is_undone(owner):
    owner.remember(RENT, source="Lease")
    owner.remember(RAISED, end_user="a")
    before = view(owner), view(owner, "a")

    preview = owner.post("/share", end_user="a", preview=True)
    assert [each["text"] for each in preview["changes"] if (each["after"] or {}).get("state") == "superseded"] == [RENT]
    assert (view(owner), view(owner, "a")) == before
    shared = owner.post("/share", end_user="a")
    assert view(owner) == view(owner, "a") == ([(RENT, "", "superseded", False), (RAISED, "", "alive", False)], [])
    told = owner.ask(WHAT_RENT, end_user="b")
    assert told["value"] == "950 euros"
    assert "nothing private" in refused(owner, "/share", 409, end_user="a")

    undoing = undo(owner, shared["revision"])
    assert (view(owner), view(owner, "a")) == before
    assert "950" not in str(owner.get(f"/answers/{told['qa_id']}"))
    undo(owner, undoing["revision"])
    assert owner.ask(WHAT_RENT)["value"] == "950 euros"


def test_sharing_one_fact_keeps_the_rest_of_its_message_private(owner):
    owner.remember(f"My doctor is Zelkova. {RENT} Is Fenn Mill near Zelkova?", end_user="a")
    owner.post("/share", end_user="a", fact_ids=[fact_of(owner, "a", "900")["id"]])
    assert owner.ask(WHAT_RENT, end_user="b")["citations"][0]["quote"] == RENT
    assert [each["name"] for each in owner.get("/entities")["items"]] == ["Fenn Mill"]
    assert "Zelkova" not in everything(owner, "b")
    assert fact_of(owner, "a", "Zelkova")["end_user"] == "a"


def test_what_is_shared_is_judged_against_what_others_said(owner):
    owner.remember(RENT, end_user="a")
    owner.remember(RIVAL, end_user="b")
    owner.post("/share", end_user="a")
    assert [owner.ask(WHAT_RENT, end_user=each)["status"] for each in "ab"] == ["answered", "conflict"]
    owner.post("/share", end_user="b")
    assert view(owner)[1] == [[RIVAL, RENT]]


def test_a_member_shares_only_its_own_end_users_facts(owner):
    member = owner.teammate("member")
    (theirs,) = owner.remember(RENT, end_user="a")["facts"]
    assert member.request("POST", "/share", {"end_user": "a"}).status_code == 404
    member.remember(RIVAL, end_user="b")
    assert member.request("POST", "/share", {"end_user": "b", "fact_ids": [theirs["id"]]}).status_code == 422
    assert "900" not in str(member.post("/share", end_user="b"))
    assert [each["text"] for each in owner.facts()] == [RIVAL]


def test_a_shared_fact_is_no_longer_disputed_once_its_rival_is_private_again(owner):
    owner.remember(RENT, source="Lease")
    owner.remember(RIVAL, end_user="a")
    before = view(owner), view(owner, "a")
    undo(owner, owner.post("/share", end_user="a")["revision"])
    assert (view(owner), view(owner, "a")) == before


@pytest.mark.parametrize("way", ["withdraw", "undo"])
def test_what_was_shared_of_a_message_is_withdrawn_and_restored_with_it(owner, way):
    (document,) = owner.remember(f"{RENT} Bob is in Leeds.", end_user="a")["documents"]
    path = f"/documents/{document['id']}/withdraw" if way == "withdraw" else "/revisions/1/undo"
    owner.post("/share", end_user="a", fact_ids=[fact_of(owner, "a", "900")["id"]])
    owner.post(path)
    assert owner.ask(WHAT_RENT)["status"] == "unknown"
    owner.post(f"/documents/{document['id']}/restore")
    assert owner.ask(WHAT_RENT)["status"] == "answered"


@pytest.mark.parametrize("is_undone", [False, True])
def test_a_private_version_replaces_an_excerpt_unless_that_is_shared(owner, is_undone):
    owner.remember(f"{RENT} Bob is in Leeds.", end_user="a", external_id="notes")
    shared = owner.post("/share", end_user="a", fact_ids=[fact_of(owner, "a", "900")["id"]])
    if is_undone:
        undo(owner, shared["revision"])
    owner.remember("Bob is in York.", end_user="a", external_id="notes")
    assert fact_of(owner, "a", "900")["state"] == ("refuted" if is_undone else "alive")


def test_a_version_that_is_shared_replaces_the_one_that_was_shared_before(owner):
    owner.remember(RENT, end_user="a", external_id="notes")
    owner.post("/share", end_user="a")
    owner.remember(RIVAL, end_user="a", external_id="notes")
    before = view(owner), view(owner, "a")
    assert owner.ask(WHAT_RENT)["value"] == "900 euros"

    shared = owner.post("/share", end_user="a")
    assert owner.ask(WHAT_RENT)["value"] == "700 euros"
    undoing = undo(owner, shared["revision"])
    assert (view(owner), view(owner, "a")) == before
    undo(owner, undoing["revision"])
    assert owner.ask(WHAT_RENT)["value"] == "700 euros"


@pytest.mark.parametrize("outcome", ["keep", "changed", "both"])
def test_sharing_does_not_impose_a_private_decision_on_everybody(owner, outcome):
    owner.remember(RENT, source="Lease")
    receipt = owner.remember(RIVAL, end_user="a")
    owner.post(
        f"/conflicts/{receipt['conflicts'][0]['id']}/decision", outcome=outcome, fact_id=receipt["facts"][0]["id"]
    )
    shared = owner.post("/share", end_user="a")
    assert view(owner)[1] == [[RIVAL, RENT]]
    undo(owner, shared["revision"])
    assert view(owner) == ([(RENT, "", "alive", False)], [])


def test_rating_an_old_answer_does_not_show_what_is_private_again(owner):
    owner.remember(RENT, end_user="a")
    shared = owner.post("/share", end_user="a")
    path = f"/answers/{owner.ask(WHAT_RENT, end_user='b')['qa_id']}/feedback"
    assert RENT in str(owner.call("PUT", path, {"score": 5}))
    undo(owner, shared["revision"])
    assert owner.call("PUT", path, {"score": 1})["weights"] == owner.call("DELETE", path)["weights"] == []


def test_a_shared_version_that_is_dated_earlier_replaces_nothing(owner):
    for text, day in ((RENT, "2026-01-01"), (RIVAL, "2024-01-01")):
        owner.remember(text, end_user="a", external_id="notes", observed_at=day)
        owner.post("/share", end_user="a")
    assert owner.ask(WHAT_RENT)["value"] == "900 euros"
