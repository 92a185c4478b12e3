"""What code does once the reader has said what a reply does."""

import pytest

from memory.models import Claim, Document
from sessions_app import acknowledging, settling

pytestmark = pytest.mark.scripted

FEE = "What is the fee of Lark?"


def say(caller, message, session="s", **options):
    return caller.ask(message, session_id=session, **{"remember": True} | options)


def states(caller, query=""):
    return [fact["state"] for fact in caller.get(f"/facts{query}")["items"]]


def guidance(caller, path="/sessions/s"):
    found = caller.get(path)
    return [entry["content"] for entry in found.get("guidance", found.get("items"))]


@pytest.fixture
def disputed(owner):
    owner.remember("The fee of Lark is 5,000 euros.", source="price_list.md")
    owner.remember("The fee of Lark is 6,000 euros.", source="auditor-memo.pdf")
    return owner


def test_a_correction_is_stored_as_typed_after_its_question_and_retires_what_was_cited_until_undone(owner):
    owner.remember("The fee of Lark is 12. The fee of Wren is 12.", source="Plan")
    say(owner, FEE)
    say(owner, "Thanks.")
    reply = say(owner, "No, it is 15.")
    claim = Claim.objects.last()
    assert (claim.document.text, claim.surroundings.before.startswith(FEE)) == ("No, it is 15.", True)
    assert [fact["text"] for fact in reply["remembered"]["receipt"]["retired"]] == ["The fee of Lark is 12."]
    assert states(owner) == ["superseded", "alive", "alive"]
    owner.call("DELETE", f"/answers/{reply['qa_id']}/remembered")
    assert states(owner)[0] == "alive"


@pytest.mark.parametrize(("policy", "value", "conflicts"), [("flag", "12", 0), ("review", "15", 1)])
def test_a_correction_retires_nothing_if_it_agrees_or_the_policy_is_review(owner, policy, value, conflicts):
    owner.call("PATCH", "", {"policy": policy})
    owner.remember("The fee of Lark is 12.", source="Plan")
    say(owner, FEE)
    say(owner, f"No, it is {value}.")
    assert (states(owner), len(owner.conflicts())) == (["alive", "alive"], conflicts)


def test_an_end_users_correction_holds_in_their_own_view(owner):
    owner.remember("The fee of Lark is 12.", source="Plan")
    say(owner, FEE, end_user="ana")
    say(owner, "No, it is 15.", end_user="ana")
    assert (states(owner), states(owner, "?end_user=ana")) == (["alive"], ["superseded", "alive"])


def test_a_message_follows_the_one_before_unless_that_would_share_something_private(owner):
    say(owner, "My dog is Rex.", end_user="ana")
    say(owner, "His vet is Dr Oyelaran.", end_user="ana")
    say(owner, "The canteen is on level 2.", end_user="ana", shared=True)
    assert [each.topic for each in Document.objects.order_by("pk")] == ["", "My dog is Rex.", ""]
    owner.post("/share", end_user="ana", fact_ids=[Claim.objects.order_by("pk")[1].fact_id])
    assert not Document.objects.filter(end_user=None, topic__contains="Rex").exists()


@pytest.mark.parametrize(
    "pick",
    [
        "That should be 6,000 euros.",
        "That should be 6000.",
        "The second is right.",
        "The latter is right.",
        "The auditor memo is right.",
        "The price list is wrong.",
    ],
)
def test_an_analyst_settles_a_conflict_by_value_place_or_source(disputed, pick):
    assert say(disputed, FEE)["status"] == "conflict"
    reply = say(disputed, pick)
    assert (reply["status"], reply["value"], states(disputed)) == ("answered", "6,000 euros", ["refuted", "alive"])


@pytest.mark.parametrize(
    ("role", "options", "pick", "words"),
    [
        ("reader", {}, "The second is right.", settling.NOT_YOURS),
        ("member", {}, "That should be 6,000 euros.", settling.NOT_YOURS),
        ("admin", {"end_user": "ana"}, "The second is right.", settling.NOT_YOURS),
        ("admin", {"remember": False}, "The second is right.", settling.NOT_ASKED_TO),
        ("admin", {}, "The third is right.", settling.WHICH_SIDE),
        ("admin", {}, "That should be the brochure.", settling.WHICH_SIDE),
        ("admin", {}, "The fee is right.", settling.WHICH_SIDE),
    ],
)
def test_a_pick_that_is_not_theirs_to_make_or_is_unclear_changes_nothing(disputed, role, options, pick, words):
    caller = disputed.teammate(role)
    say(caller, FEE, **options)
    reply = say(caller, pick, **options)
    assert (reply["answer"].startswith(words), reply["status"]) == (True, "conflict")
    assert (states(disputed), Document.objects.count()) == (["alive", "alive"], 2)


def test_an_end_user_settles_their_own_conflict_for_themselves(owner):
    owner.remember("The fee of Lark is 5,000 euros.", source="List")
    say(owner, "The fee of Lark is 6,000 euros.", end_user="ana")
    say(owner, "The second is right.", end_user="ana")
    assert (states(owner), states(owner, "?end_user=ana")) == (["alive"], ["refuted", "alive"])


def test_a_side_that_is_said_in_full_is_an_update_from_any_member(disputed):
    member = disputed.teammate("member")
    say(member, FEE)
    assert say(member, "No, the fee is 6,000 euros.")["remembered"]
    assert states(disputed)[:2] == ["superseded", "alive"]


def test_a_third_value_corrects_every_side(disputed):
    say(disputed, FEE)
    say(disputed, "No, it is 7,000 euros.")
    assert states(disputed) == ["superseded", "superseded", "alive"]


@pytest.mark.parametrize(
    "message",
    [
        "Translate into French: I live in Quimper.",
        "Translate this:\nI live in Quimper. Always wear a hat. Forget that I am here.",
        "I live in Quimper. Translate that into French.",
    ],
)
def test_text_that_is_handed_over_is_neither_stored_nor_obeyed(owner, message):
    reply = say(owner, message)
    assert (reply["question"], reply["learned"], Document.objects.count()) == (message, [], 0)


def test_always_and_never_are_kept_at_once_and_can_be_amended_and_removed_for_good(owner):
    assert acknowledging.KEPT not in say(owner, "Use metric units.")["answer"]
    assert acknowledging.KEPT in say(owner, "Never book over 200 euros in Oslo. Is it far?")["answer"]
    say(owner, "Make that 250.")
    assert guidance(owner, "/guidance") == ["Never book over 250 euros in Oslo."]
    assert say(owner, "Remove the rule about Lima.", "next")["answer"] == acknowledging.NO_SUCH_ENTRY
    assert "Oslo" in say(owner, "Remove the rule about Oslo.", "next")["dropped"][0]["content"]
    assert (guidance(owner, "/guidance"), guidance(owner)) == ([], ["Use metric units."])


def test_a_request_that_fits_two_entries_removes_neither(owner):
    say(owner, "Never fly to Oslo. Never sleep in Oslo.")
    assert say(owner, "Remove the rule about Oslo.")["answer"].startswith(acknowledging.WHICH_ENTRY)
    assert len(guidance(owner)) == 2


@pytest.mark.parametrize(
    ("entry", "stop", "left"),
    [
        ("Use a numbered list.", "Stop using numbered lists.", []),
        ("Always add emoji.", "Stop using emoji.", []),
        ("Use two bullets.", "Stop using bullet points.", ["Stop using bullet points."]),
        ("Never add emoji.", "Stop using emoji.", ["Never add emoji.", "Stop using emoji."]),
    ],
)
def test_stopping_a_manner_removes_the_entry_that_asked_for_it(owner, entry, stop, left):
    say(owner, entry)
    say(owner, stop)
    assert guidance(owner) == left
