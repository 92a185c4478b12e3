"""The demo's walkthroughs, step by step on the real engine."""

import pytest

from memory.access.credentials import owner as the_owner
from memory.models import Dataset
from operations.demo import load_demo
from operations.demo.walkthrough import stories
from tests.harness import Caller

pytestmark = pytest.mark.models


def visit(story, role="admin"):
    load_demo(the_owner(), [story])
    return Caller.in_process(role, story, role)


def take(visitor, steps=1):
    """Returns the latest answer of the last step's session, if it has one."""
    for _ in range(steps):
        step = visitor.get("/walkthrough")["next"]
        assert visitor.post(f"/walkthrough/steps/{step['number']}")["taken"] == step["number"]
    return step["session_id"] and visitor.get(f"/sessions/{step['session_id']}")["answers"][-1]


def texts(visitor, state):
    return [belief["text"] for belief in visitor.get(f"/beliefs?state={state}")["items"]]


def test_two_reports_disagree_until_the_board_decides(transactional_db):
    visitor = visit("demo-two-reports")
    assert [len(conflict["facts"]) for conflict in visitor.conflicts()] == [2, 2]
    assert take(visitor)["status"] == "conflict"
    take(visitor)
    assert visitor.fact("2 million")["weight"] == pytest.approx(0.55)
    assert take(visitor)["status"] == "conflict"

    reader = visitor.teammate("reader")
    take(reader, 3)
    assert reader.get("/walkthrough")["next"]["allowed"] is False
    assert reader.request("POST", "/walkthrough/steps/4").status_code == 403
    assert [visitor.request("POST", f"/walkthrough/steps/{wrong}").status_code for wrong in (3, 5)] == [409, 409]

    assert "5 million" in take(visitor, 2)["value"]
    assert len(visitor.conflicts()) == 1
    assert visitor.get("/walkthrough")["next"] is None
    assert visitor.request("POST", "/walkthrough/steps/6").status_code == 409
    # A latecomer is not offered the questions that were asked before the decision.
    assert visitor.teammate("member").get("/walkthrough")["taken"] == 4


def test_two_ratings_set_up_the_dial(transactional_db):
    visitor = visit("demo-feedback-dial")
    take(visitor, 2)
    assert [fact["weight"] for fact in visitor.facts()] == pytest.approx([0.95] * 5 + [0.05] * 5)


def test_evidence_falls_and_returns(transactional_db):
    visitor = visit("demo-evidence-falls")
    before = texts(visitor, "alive")
    take(visitor)
    (investigation,) = visitor.get("/investigations")["items"]
    assert [each["state"] for each in investigation["hypotheses"]] == ["superseded", "alive", "candidate"]
    assert [each["state"] for each in visitor.get("/conclusions")["items"]] == ["alive", "forgotten"]
    assert "January" in take(visitor)["answer"]
    assert visitor.post("/scoreboard", query=investigation["question"])["plain"]["retired"]
    take(visitor)
    assert texts(visitor, "alive") == before


def test_a_person_changes_their_mind(transactional_db):
    visitor = visit("demo-change-of-mind")
    assert "light" in take(visitor, 3)["answer"].lower()
    assert sorted(texts(visitor, "superseded")) == ["Nadia is vegetarian.", "Nadia prefers dark mode."]
    allergies = take(visitor)["answer"]
    assert "peanuts" in allergies
    assert "penicillin" in allergies


def test_the_brief_keeps_changing(transactional_db):
    visitor = visit("demo-audit-trip")
    assert take(visitor, 2)["answer"].count("- ") == 2
    assert "Duarte" in take(visitor, 4)["answer"]
    answer = take(visitor, 4)["answer"]
    assert answer.count("- ") == 4
    assert answer.index("Osaka") < answer.index("Bergen")
    assert answer.index("Wanjiku") < answer.index("Duarte")


def test_a_dataset_that_only_has_a_demos_name_is_never_touched(owner):
    owner.dataset = name = "demo-evidence-falls"
    owner.post("/api/v1/datasets", name=name)
    owner.remember("Alder Bridge opened in 1931.")
    before = owner.get("/graph")

    assert owner.get("/walkthrough") is None
    assert owner.request("POST", "/walkthrough/steps/1").status_code == 404
    assert load_demo(the_owner(), [name]) == [f"{name}-2"]
    assert load_demo(the_owner(), [name]) == []
    assert owner.post(f"/api/v1/walkthroughs/{name}")["dataset"] == f"{name}-3"
    assert owner.get("/graph") == before

    listed = {each["story"]: each["dataset"] for each in owner.get("/api/v1/walkthroughs")}
    assert listed == dict.fromkeys(stories()) | {name: f"{name}-3"}
    assert owner.teammate("admin").request("POST", f"/api/v1/walkthroughs/{name}").status_code == 403
    assert Dataset.objects.filter(name__startswith=name).count() == 3
