"""Erasing an end user or a speaker, and keeping one end user's erasure from another's words."""

import pytest
from django.contrib.auth.models import User

from memory.models import Belief, Document, Entity
from sessions_app.models import Answer, Session
from tests.harness import Caller
from tests.memory.actions.cases import refused
from tests.operations.erasing.traces import stored, tables, traces

pytestmark = pytest.mark.scripted

LUNCH = "The lunch is at noon."


def speaking(caller, name, word):
    """Says it in private, shares it, chats of it, sets a rule on it and rates an answer."""
    stored(caller, f"My drug is {word}one.", end_user=name)
    stored(caller, f"The {word}two is in Leeds.", end_user=name, shared=True, speaker="Dr Lee")
    caller.ask(f"My pet is {word}five.", end_user=name, session_id="s", remember=True)
    reply = caller.ask(f"Always say {word}three. When is the lunch?", end_user=name, session_id="s")
    caller.post(f"/sessions/s/distill?end_user={name}")
    caller.call("PUT", f"/answers/{reply['qa_id']}/feedback?end_user={name}", {"score": 5, "text": f"{word}four"})


def rows_with(word):
    return [row for rows in tables().values() for row in rows if word in repr(row)]


@pytest.mark.parametrize("field", ["end_user", "speaker"])
def test_an_end_user_goes_with_all_that_they_said_and_a_name_in_another_case_stays(owner, field):
    stored(owner, LUNCH)
    speaking(owner, "Ab3Xq", "glimmer")
    before = rows_with("glimmer"), owner.fact("lunch")["weight"]
    speaking(owner, "aB3xQ", "snorkel")
    owner.post("/sources/trust", source="Notice", trust=0.9, reason="aB3xQ vouched for it.")
    owner.post("/speakers/erase", **{field: "aB3xQ"}, reason="aB3xQ asked.")
    assert (traces("snorkel"), rows_with("aB3xQ")) == ([], [])
    assert (rows_with("glimmer"), owner.fact("lunch")["weight"]) == before
    assert Belief.objects.filter(text="[erased]", end_user=None).count() == 1  # What was private stays so.
    refused(owner, "/speakers/erase", 404, end_user="aB3xQ")


def test_an_end_users_name_leaves_the_stores_bytes(owner):
    stored(owner, LUNCH)
    speaking(owner, "Drexin", "snorkel")
    owner.post("/speakers/erase", end_user="Drexin")
    assert traces("drexin") == []
    assert not Entity.objects.exclude(end_user=None).exists()


def test_a_name_that_two_keys_share_needs_the_key(owner):
    stored(owner, LUNCH)
    other = Caller.in_process("shop", owner.dataset, "member")
    speaking(owner, "ana", "glimmer")
    speaking(other, "ana", "snorkel")
    for field in ("end_user", "speaker"):
        assert "Give `key`" in refused(owner, "/speakers/erase", 422, **{field: "ana"})
        refused(owner, "/speakers/erase", 404, **{field: "ana"}, key="nobody's")
    before = len(rows_with("glimmer"))
    owner.post("/speakers/erase", end_user="ana", key="shop")
    assert (traces("snorkel"), len(rows_with("glimmer"))) == ([], before)


def test_an_end_user_who_only_asked_is_erased_by_their_exact_name(owner):
    owner.ask("Where is the wumble clinic?", end_user="Drexin ")
    for wrong in ({"speaker": "Drexin"}, {"speaker": "drexin "}, {"end_user": "Drexin"}):
        assert "exact name" in refused(owner, "/speakers/erase", 404, **wrong)
    assert owner.post("/speakers/erase", end_user="Drexin ")["revision"]
    assert traces("drexin", "wumble") == []


def test_a_speaker_in_any_case_goes_with_their_own_sessions_and_no_end_users(owner):
    stored(owner, LUNCH)
    speaking(owner, "pavlo drexin", "glimmer")
    stored(owner, "My boat is in Snorkelby.", speaker="Pavlo Drexin")
    owner.post("/remember", text="My hobby is wumbles.", speaker="PAVLO DREXIN")  # Still waiting to be read.
    owner.ask("Where is the blorange shop?", session_id="own")
    person = User.objects.create_user("pd", first_name="Pavlo", last_name="Drexin")
    Session.objects.filter(key="own").update(user=person)
    before = len(rows_with("glimmer"))
    owner.post("/speakers/erase", speaker="Pavlo Drexin")
    assert (traces("snorkel", "wumble", "blorange"), len(rows_with("glimmer"))) == ([], before)


@pytest.mark.parametrize(("spare", "left"), [(False, []), (True, ["glimmer"])])
def test_a_speakers_exact_namesake_among_end_users_goes_too_unless_spared(owner, spare, left):
    stored(owner, "My boat is in Snorkelby.", speaker="ana")
    stored(owner, "My drug is glimmerone.", end_user="ana")
    owner.post("/speakers/erase", speaker="ana", spare_end_user=spare)
    assert traces("snorkel", "glimmer") == left


@pytest.mark.parametrize(
    "body", [{}, {"key": "shop"}, {"speaker": "a", "end_user": "a"}, {"end_user": "a", "spare_end_user": True}]
)
def test_a_call_that_does_not_name_one_person_is_refused(owner, body):
    stored(owner, LUNCH, end_user="a")
    refused(owner, "/speakers/erase", 422, **body)


def test_erasing_a_private_document_neither_rewrites_nor_shows_what_another_end_user_said(owner):
    same = {"text": "The drug of Vashti is quorlaxine.", "external_id": "profile", "speaker": "Me"}
    mine, theirs = (stored(owner, **same, end_user=name) for name in ("a", "b"))
    for name in ("a", "b", "c"):
        owner.ask("Is the drug of Vashti quorlaxine, or is it lithium?", end_user=name)
    others = Answer.objects.exclude(session__end_user="a").values()
    before = list(others)
    changes = owner.post(f"/documents/{mine}/erase")["changes"]
    assert [each["id"] for each in changes if each["kind"] == "document"] == [mine]
    assert "quorlaxin" not in repr(changes)
    assert (Document.objects.get(pk=theirs).text, list(others.all())) == (same["text"], before)
    # That another end user holds the same words must not show by their staying.
    assert "quorlaxin" not in repr(list(Answer.objects.filter(session__end_user="a").values()))


def test_erasing_a_shared_document_leaves_an_end_user_what_they_said_themselves(owner):
    said = "The drug of Vashti is quorlaxine."
    shared = stored(owner, said)
    stored(owner, said, end_user="a")
    for name in ("a", "b"):
        owner.ask("Is quorlaxine dear?", end_user=name)
    owner.post(f"/documents/{shared}/erase")
    assert list(Answer.objects.values_list("query", flat=True)) == ["Is quorlaxine dear?", "Is [erased] dear?"]


@pytest.mark.parametrize("named", ["message", "excerpt"])
def test_a_message_and_what_was_shared_of_it_go_together(owner, named):
    message = stored(owner, "The cure is snorkelin. The rash is flimbrazole.", end_user="a")
    owner.post("/share", end_user="a", fact_ids=[Belief.objects.get(text__contains="cure").pk])
    excerpt = Document.objects.get(end_user=None).pk
    owner.post(f"/documents/{message if named == 'message' else excerpt}/erase")
    assert traces("snorkelin", "flimbrazol") == []


def test_a_reason_about_another_end_users_fact_keeps_the_words_that_both_had_said(owner):
    mine, _ = (stored(owner, "The drug of Vashti is quorlaxine.", end_user=name) for name in ("a", "b"))
    theirs, reason = Belief.objects.get(end_user__name="b").pk, "Vashti says otherwise."
    owner.post(f"/beliefs/{theirs}/refute", reason=reason)
    owner.post(f"/documents/{mine}/erase")
    assert len(rows_with(reason)) == 2  # Its edge and its revision.
