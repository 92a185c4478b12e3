import re

import numpy as np
import pytest

from language.extracting.base import placed
from memory.models import Belief, Claim, Document, Passage
from sessions_app import forgetting
from tests.operations.erasing.traces import tables, traces, upload
from tests.scripted import Scripted

pytestmark = pytest.mark.scripted

SAID = "My diet is vegetarian. My allergy is quorlax. My town is Leith."


def say(caller, message, session="s", **options):
    return caller.ask(message, session_id=session, **{"remember": True, "end_user": "ana"} | options)


def facts(caller, query="&end_user=ana"):
    return {fact["text"]: fact["id"] for fact in caller.get(f"/facts?state=alive{query}")["items"]}


def fact_with(word):
    return Claim.objects.filter(text__contains=word).first().fact_id


def assert_spans_hold():
    for passage in Passage.objects.all():
        assert passage.quote == passage.document.text[passage.start : passage.end]
        assert all(passage.start <= claim.start <= claim.end <= passage.end for claim in passage.claims.all())


def test_one_claim_goes_from_everywhere_and_the_rest_of_its_message_stays(owner):
    say(owner, "My town is Leith. My allergy is quorlax.")
    say(owner, "My diet is vegetarian.")
    assert say(owner, "What is my allergy?", "other")["value"] == "quorlax"
    reply = say(owner, "Forget that my allergy is quorlax.", "third")
    assert reply["answer"] == "Forgotten: “ana's allergy is quorlax.”"
    assert traces("quorlax") == []
    assert list(facts(owner)) == ["ana's town is Leith.", "ana's diet is vegetarian."]
    assert owner.get("/sessions/s?end_user=ana")["answers"][0]["query"] == "My town is Leith. [erased]"
    assert say(owner, "What is my town?")["value"] == "Leith"
    assert owner.request("POST", f"/revisions/{owner.get('')['revision']}/undo", {}).status_code == 409


def test_the_next_claims_vector_keeps_nothing_of_a_forgotten_one(owner):
    def nearness():
        vector = np.frombuffer(Belief.objects.get(text__contains="Leith").vector, "<f4")
        return float(vector @ Scripted().embed(["quorlax"])[0])

    owner.remember("The allergy is quorlax. The town is Leith.")
    assert nearness() > 0.1
    owner.post("/forget", fact_id=fact_with("quorlax"))
    assert nearness() < 0.01


@pytest.mark.parametrize("has_own_span", [True, False])
def test_a_claim_is_cut_out_of_a_sentence_that_has_others(owner, monkeypatch, has_own_span):
    whole = Scripted._claims

    def clauses(self, passage):
        (claim,) = whole(self, passage)
        spans = [found.span() for found in re.finditer(r"\w[^,.]*", passage.quote)]
        texts = [type(claim)(passage.quote[start:end]) for start, end in spans]
        return [placed(each, passage, *span * has_own_span) for each, span in zip(texts, spans, strict=True)]

    monkeypatch.setattr(Scripted, "_claims", clauses)
    say(owner, "vegetarian since May, allergic to quorlax, fond of Leith. No pets.")
    say(owner, "What about fond Leith?", "other")
    owner.post("/forget", fact_id=fact_with("quorlax"), end_user="ana")
    assert Document.objects.first().text == "vegetarian since May, [erased], fond of Leith. No pets."
    assert (traces("quorlax", "allergic"), len(facts(owner))) == ([], 3)
    assert_spans_hold()


def test_words_that_others_hold_too_still_leave_the_turn_and_the_next_message(owner):
    owner.remember("The commonest allergy is quorlax.", source="Leaflet")
    say(owner, SAID)
    say(owner, "My dog is Rex.")
    owner.post("/forget", fact_id=fact_with("ana's allergy"), end_user="ana")
    assert traces("My allergy", "s allergy") == []


def test_it_asks_when_it_is_unclear_and_erases_only_what_is_then_chosen(owner):
    say(owner, "My first allergy is quorlax. My other allergy is zelkova.")
    asked = say(owner, "Forget about my allergy.")
    assert (len(asked["to_forget"]), len(facts(owner))) == (2, 2)
    assert say(owner, "Yes.")["answer"] == forgetting.LEFT
    say(owner, "Forget about my allergy.")
    assert len(say(owner, "The zelkova is right.")["to_forget"]) == 1
    assert "zelkova" in say(owner, "Forget about zelkova.")["forgotten"][0]["text"]
    assert traces("quorlax", "zelkova") == ["quorlax"]


def test_a_yes_counts_only_straight_after_the_question(owner):
    say(owner, "My allergy is quorlax.")
    say(owner, "Forget what I just said.")
    say(owner, "Thanks.")
    say(owner, "Yes.")
    assert len(facts(owner)) == 1
    say(owner, "Forget what I just said.")
    say(owner, "Yes.")
    assert traces("quorlax") == []


def test_the_chat_erases_nothing_unasked_unknown_or_of_another(owner):
    owner.remember("The code is 4471.", source="Handbook")
    say(owner, SAID)
    request = "Forget that my allergy is quorlax."
    assert say(owner, request, remember=False)["answer"] == forgetting.NOT_ASKED_TO
    assert say(owner.teammate("reader"), request, end_user=None)["answer"] == forgetting.NOT_A_MEMBER
    assert say(owner, request, end_user="bo")["answer"] == forgetting.NOTHING_LIKE_IT
    assert say(owner, "Forget that the code is 4471.")["answer"] == forgetting.NOTHING_LIKE_IT
    assert say(owner, "Forget that my allergy is pollen.")["forgotten"] == []
    assert len(say(owner, "Forget that the code is 4471.", end_user=None)["to_forget"]) == 1
    assert len(facts(owner)) == 4


def test_a_member_erases_only_what_they_sent_and_an_admin_the_rest(owner):
    member, other = owner.teammate("member"), owner.teammate("analyst")
    member.remember("The code is 4471. The door is blue.", source="Mine")
    upload(owner, "handbook.md", "# Site\n\nThe code is 4471.\n\n- The gate is red.\n")
    body = {"fact_id": fact_with("4471")}
    assert other.request("POST", "/forget", body).status_code == 403
    assert owner.request("POST", "/forget", body | {"end_user": "nobody"}).status_code == 403
    before = tables()["memory.Document"]
    assert member.post("/forget", **body, preview=True)["revision"] is None
    assert tables()["memory.Document"] == before
    member.post("/forget", **body)
    assert [fact["sources"] for fact in owner.facts() if fact["id"] == body["fact_id"]] == [["handbook.md"]]
    assert member.request("POST", "/forget", body).status_code == 403
    owner.post("/forget", **body)
    assert (traces("code is"), list(facts(owner, ""))) == ([], ["The door is blue.", "The gate is red."])
    handbook = Document.objects.get(source="handbook.md")
    assert [handbook.text[each.start : each.end] for each in handbook.read_blocks()][1:] == [
        "[erased]",
        "The gate is red.",
    ]
    assert_spans_hold()
    assert owner.request("POST", "/forget", body).status_code == 409
    assert owner.request("POST", "/forget", {"fact_id": 10**9}).status_code == 404


def test_a_fact_that_was_shared_also_leaves_the_message_that_it_came_from(owner):
    say(owner, SAID)
    owner.post("/share", end_user="ana", fact_ids=[fact_with("quorlax")])
    owner.post("/forget", fact_id=fact_with("quorlax"), end_user="ana")
    assert (traces("quorlax"), len(facts(owner))) == ([], 2)
    assert_spans_hold()


def test_what_a_forgotten_fact_had_replaced_returns(owner):
    say(owner, "My town is Leith.")
    say(owner, "My town is now Quimper.")
    say(owner, "Forget that my town is now Quimper.")
    assert (list(facts(owner)), traces("Quimper")) == (["ana's town is Leith."], [])


def test_a_sentence_that_opens_a_list_goes_from_the_headings_of_its_items(owner):
    upload(
        owner, "trip.md", "# Trip\n\nPack these for the **quorlax** clinic:\n\n- The coat is red.\n- The bag is big.\n"
    )
    assert any("quorlax" in heading for each in Passage.objects.all() for heading in each.headings)
    owner.post("/forget", fact_id=fact_with("quorlax"))
    assert traces("quorlax") == []
    assert list(facts(owner, "")) == ["The coat is red.", "The bag is big."]
