import pytest

from tests.harness import Caller
from tests.memory.actions.cases import LOW, conclude, latest, refused, two_budgets, undo

pytestmark = pytest.mark.scripted

APPROVAL = "Does Project Heron need the approval of the board?"


def test_a_conclusion_answers_with_the_passages_behind_it_for_as_long_as_it_holds(owner):
    owner.remember(LOW, source="Plan")
    fact = owner.fact("2 million")["id"]
    small = conclude(owner, "Project Heron is a minor project.", fact)
    free = conclude(owner, "Project Heron does not need the approval of the board.", small)
    reply = owner.ask(APPROVAL)
    assert reply["used_belief_ids"] == [free]
    assert [(each["source"], each["quote"]) for each in reply["citations"]] == [("Plan", LOW)]
    steps = owner.get(f"/beliefs/{free}")["why"]["steps"]
    assert [(step["depth"], step["link"]) for step in steps] == [(0, "rests_on"), (1, "rests_on"), (2, "stated_in")]

    owner.post(f"/beliefs/{fact}/refute", reason="Only a draft.")
    assert owner.ask(APPROVAL)["status"] == "unknown"
    assert "Only a draft." in [step["note"] for step in owner.get(f"/beliefs/{free}")["why"]["steps"]]
    assert free not in [each["id"] for each in owner.get("/graph")["beliefs"]]


def test_a_conclusion_on_a_disputed_fact_answers_with_the_dispute(owner):
    conflict, low, _ = two_budgets(owner)
    free = conclude(owner, "Project Heron does not need the approval of the board.", low)
    assert owner.get(f"/beliefs/{free}")["disputed"]
    assert [each["id"] for each in owner.ask(APPROVAL)["conflicts"]] == [conflict["id"]]

    owner.remember("The harbour authority pays for all flood defences.", source="Charter")
    owner.post(f"/conclusions/{free}/justifications", premises=[owner.fact("harbour")["id"]])
    assert not owner.get(f"/beliefs/{free}")["disputed"]


def test_evidence_must_be_a_fact_or_a_conclusion_of_the_same_dataset(owner):
    other = Caller.in_process("other")
    other.create_dataset()
    other.remember(LOW)
    owner.remember(LOW)
    foreign, fact = other.fact("2 million")["id"], owner.fact("2 million")["id"]
    guess = owner.post("/investigations", question="Why?", hypotheses=[{"text": "Because."}])["hypotheses"][0]["id"]
    for given in ({"premises": [foreign]}, {"premises": [guess]}, {"premises": [], "noncritical": [fact]}):
        refused(owner, "/conclusions", 422, text="So.", justifications=[{"premises": [fact]}, given])
    hypotheses = [{"text": "So.", "supports": [{"id": foreign, "weight": 0.5}]}]
    assert "this dataset" in refused(owner, "/investigations", 422, question="Why?", hypotheses=hypotheses)
    refused(owner, f"/beliefs/{foreign}/refute", 404, reason="No.")


def test_a_tie_has_no_leader_until_the_weights_change(owner):
    owner.remember("The pump ran dry on Monday. The fuse of the pump was blown.")
    dry, fuse = owner.fact("dry")["id"], owner.fact("fuse")["id"]
    question = "Why did the pump stop?"
    hypotheses = [{"text": "The pump stopped because it overheated.", "supports": [{"id": dry, "weight": 0.5}]}]
    path = f"/investigations/{owner.post('/investigations', question=question, hypotheses=hypotheses)['id']}"
    opened = latest(owner)["number"]
    tied = owner.post(f"{path}/hypotheses", text="A power surge.", supports=[{"id": fuse, "weight": 0.5}])
    assert (tied["leader_id"], owner.ask(question)["status"]) == (None, "unknown")

    surge = tied["hypotheses"][1]["id"]
    owner.call("PUT", f"/hypotheses/{surge}/supports", {"supports": [{"id": pk, "weight": 0.5} for pk in (dry, fuse)]})
    assert [(each["state"], each["score"]) for each in owner.get(path)["hypotheses"]] == [
        ("superseded", 0.5),
        ("alive", 0.75),
    ]
    assert owner.ask(question)["answer"] == "A power surge."
    assert "surge" not in owner.ask("When did the pump run dry?")["answer"]

    assert "built on it" in refused(owner, f"/revisions/{opened}/undo", 409)
    for number in (opened + 2, opened + 1, opened):
        undo(owner, number)
    assert owner.get("/investigations")["count"] == 0
    assert not owner.get("/beliefs?kind=hypothesis&state=alive")["items"]
