"""A conflict is one disputed point, and a decision on it reaches no other."""

from itertools import permutations

import pytest
from django.db import connection

from language.engine.protocols import Judgement, Verdict
from memory.actions.decide import decide_conflict, retire
from memory.actions.draft import revision
from memory.actions.settle import settle
from memory.models import Belief, Conflict, Edge, ViewState
from tests.memory.actions.cases import HIGH, LOW, state, states, two_budgets, undo
from tests.memory.actions.test_decide import decision, without_new_ids
from tests.scripted import Scripted

pytestmark = pytest.mark.scripted

BOTH = "Project Heron has a budget of 2 million euros, and Project Heron is led by Amara Okafor."
OTHER_BOTH = "Project Heron has a budget of 9 million euros, and Project Heron is led by Mei Tanaka."
RUI, TOM = "Project Heron is led by Rui Costa.", "Project Heron is led by Tom Reed."


@pytest.fixture(autouse=True)
def _a_judge_that_reads_each_clause(monkeypatch):
    of_clauses = Scripted._judgement

    def judgement(self, earlier, later):
        assert not connection.in_atomic_block
        found = [of_clauses(self, a, b) for a in earlier.split(", and ") for b in later.split(", and ")]
        clashes = [each for each in found if each.verdict in (Verdict.CONFLICT, Verdict.UPDATE)]
        return next(iter(clashes), found[0] if len(found) == 1 else Judgement(Verdict.COMPATIBLE, 0.95, ""))

    monkeypatch.setattr(Scripted, "_judgement", judgement)


def budget(millions):
    return f"Project Heron has a budget of {millions} million euros."


def tell(caller, texts, *, at_once=False, **fields):
    documents = [{"text": text, "source": f"Source {at}", **fields} for at, text in enumerate(texts)]
    for call in [documents] if at_once else [[each] for each in documents]:
        caller.post("/remember", documents=call, wait=True)


def points():
    """The sides of each open conflict, private ones too."""
    ends = (each.edges.values_list("source__text", "target__text") for each in Conflict.objects.filter(status="open"))
    return {frozenset(text for pair in pairs for text in pair) for pairs in ends}


def as_points(*sides):
    return set(map(frozenset, sides))


def holding(caller, text):
    (conflict,) = [each for each in caller.conflicts() if text in [fact["text"] for fact in each["facts"]]]
    return conflict, next(fact["id"] for fact in conflict["facts"] if fact["text"] == text)


def alive(caller):
    return {fact["text"] for fact in caller.facts("alive")}


def merge_as_the_release_did():
    first = Conflict.objects.earliest("pk")
    Edge.objects.exclude(conflict=None).update(conflict=first)
    Conflict.objects.exclude(pk=first.pk).delete()


@pytest.mark.parametrize("at_once", [False, True])
def test_a_sentence_disputed_on_two_points_is_in_two_conflicts_in_any_order(owner, at_once):
    for texts in permutations([BOTH, HIGH, RUI]):
        Conflict.objects.all().delete()
        owner.create_dataset()
        tell(owner, texts, at_once=at_once)
        assert points() == as_points([BOTH, HIGH], [BOTH, RUI]), texts


@pytest.mark.parametrize("at_once", [False, True])
def test_a_second_sentence_on_both_points_joins_both_conflicts_and_merges_neither(owner, at_once):
    tell(owner, [BOTH, HIGH, RUI, OTHER_BOTH, TOM, budget(7)], at_once=at_once)
    assert points() == as_points([BOTH, OTHER_BOTH, HIGH, budget(7)], [BOTH, OTHER_BOTH, RUI, TOM])


def test_keeping_a_budget_leaves_the_lead_alone(owner):
    tell(owner, [BOTH, HIGH, RUI])
    conflict, high = holding(owner, HIGH)
    owner.post(decision(conflict), outcome="keep", fact_id=high)
    assert (alive(owner), owner.conflicts()) == ({HIGH, RUI}, [])


def test_a_decided_conflict_is_not_reopened_by_a_clash_on_another_point(owner):
    tell(owner, [BOTH, HIGH])
    conflict, both = holding(owner, BOTH)
    decided = owner.post(decision(conflict), outcome="keep", fact_id=both)
    tell(owner, [RUI])
    undo(owner, decided["revision"])
    assert points() == as_points([BOTH, HIGH], [BOTH, RUI])


@pytest.mark.parametrize("at_once", [False, True])
def test_a_dozen_budgets_are_one_conflict_that_one_keep_settles(owner, at_once):
    tell(owner, map(budget, range(11, 23)), at_once=at_once)
    conflict, kept = holding(owner, budget(22))
    assert len(conflict["facts"]) == 12
    assert Edge.objects.filter(source=kept).count() + Edge.objects.filter(target=kept).count() < 11
    owner.post(decision(conflict), outcome="keep", fact_id=kept)
    assert (alive(owner), owner.conflicts()) == ({budget(22)}, [])


@pytest.mark.parametrize(("kept", "survivors"), [(HIGH, 2), (LOW, 1)])
def test_two_who_agree_against_one_are_one_conflict_and_survive_together(owner, kept, survivors):
    tell(owner, [LOW, HIGH, f"Project Heron is based in Leeds, and {HIGH}"])
    conflict, fact = holding(owner, kept)
    assert len(conflict["facts"]) == 3
    owner.post(decision(conflict), outcome="keep", fact_id=fact)
    assert (len(alive(owner)), owner.conflicts()) == (survivors, [])


def test_two_conflicts_that_turn_out_to_be_on_one_point_become_one(owner, monkeypatch):
    tell(owner, [budget(1), budget(2)])
    with monkeypatch.context() as blind:
        sighted, unrelated = Scripted._judgement, Judgement(Verdict.COMPATIBLE, 0.95, "")
        blind.setattr(Scripted, "_judgement", lambda s, a, b: sighted(s, a, b) if a == budget(3) else unrelated)
        tell(owner, [budget(3), budget(4)])
    assert len(points()) == 2
    tell(owner, [budget(5)])
    assert points() == as_points(map(budget, range(1, 6)))


@pytest.mark.parametrize(("outcome", "fate"), [("keep", "refuted"), ("changed", "superseded")])
def test_deciding_a_merged_conflict_spares_the_other_point_and_gives_it_its_own(owner, outcome, fate):
    tell(owner, [BOTH, HIGH, RUI, TOM])
    merge_as_the_release_did()
    (conflict, high), before = holding(owner, HIGH), states(owner)
    decided = owner.post(decision(conflict), outcome=outcome, fact_id=high)
    assert (alive(owner), state(owner, owner.fact("Amara")["id"])) == ({HIGH, RUI, TOM}, fate)
    assert owner.get(f"/conflicts/{conflict['id']}")["status"] == "resolved"
    assert [[fact["text"] for fact in each["facts"]] for each in owner.conflicts()] == [[RUI, TOM]]
    undo(owner, decided["revision"])
    assert (states(owner), points()) == (before, as_points([BOTH, HIGH], [BOTH, RUI, TOM]))


@pytest.mark.parametrize(("outcome", "fate"), [("neither", "refuted"), ("both", None)])
def test_the_preview_of_neither_or_both_names_every_side_of_a_merged_conflict(owner, outcome, fate):
    tell(owner, [BOTH, HIGH, RUI])
    merge_as_the_release_did()
    preview = owner.post(decision(owner.conflicts()[0]), outcome=outcome, preview=True)
    after = {each["text"]: each["after"] for each in preview["changes"] if each["kind"] == "belief"}
    assert [(after[text].get("state"), after[text]["disputed"]) for text in (BOTH, HIGH, RUI)] == [(fate, False)] * 3
    assert ("is led by" in [each["relation"] for each in preview["silences"]]) == (outcome == "both")


def test_a_decision_does_what_its_preview_did_though_the_judge_changes_its_mind(owner, monkeypatch):
    tell(owner, [BOTH, HIGH, RUI])
    merge_as_the_release_did()
    conflict, high = holding(owner, HIGH)
    preview = owner.post(decision(conflict), outcome="keep", fact_id=high, preview=True)
    monkeypatch.setattr(Scripted, "_judgement", lambda *_: Judgement(Verdict.CONFLICT, 0.95, ""))
    decided = owner.post(decision(conflict), outcome="keep", fact_id=high)
    assert without_new_ids(decided["changes"]) == without_new_ids(preview["changes"])
    assert alive(owner) == {HIGH, RUI}


def test_an_end_users_points_are_conflicts_of_their_own_decided_in_their_view(owner):
    tell(owner, [HIGH, budget(7), RUI])
    before = states(owner)
    tell(owner, [BOTH], end_user="ana")
    assert points() == as_points([HIGH, budget(7)], [BOTH, HIGH, budget(7)], [BOTH, RUI])
    assert all(edge.end_user_id == edge.conflict.end_user_id for edge in Edge.objects.all())

    edge = Edge.objects.get(source__text=BOTH, target__text=HIGH)
    decide_conflict(edge.dataset, edge.conflict_id, "keep", "ana", fact_id=edge.source_id)
    hidden = ViewState.objects.filter(state="refuted").values_list("belief__text", flat=True)
    assert set(hidden) == {HIGH, budget(7)}
    assert before.items() <= states(owner).items()


def test_the_preview_of_both_names_what_it_silences(owner):
    conflict, low, _ = two_budgets(owner)
    assert owner.post(decision(conflict), outcome="keep", fact_id=low, preview=True)["silences"] == []
    named = [{"subject": "Project Heron", "relation": "has a budget of"}]
    assert owner.post(decision(conflict), outcome="both", preview=True)["silences"] == named
    assert owner.post(decision(conflict), outcome="both")["silences"] == named
    tell(owner, [budget(7), RUI, TOM])
    assert points() == as_points([RUI, TOM])


def test_a_clarification_names_what_both_would_silence(owner, monkeypatch):
    owner.remember(LOW, source="Plan")
    monkeypatch.setattr(Scripted, "_judgement", lambda *_: Judgement(Verdict.CONFLICT, 0.5, ""))
    (asked,) = owner.ask(HIGH, session_id="chat", remember=True)["clarifications"]
    assert asked["both_silences"] == [{"subject": "Project Heron", "relation": "has a budget of"}]


def test_a_private_conflict_is_decided_on_the_sides_that_are_alive_in_its_view(owner):
    tell(owner, [HIGH, budget(7)])
    tell(owner, [BOTH], end_user="ana")
    conflict, hidden = Conflict.objects.exclude(end_user=None).get(), owner.fact("7 million")["id"]
    with revision(conflict.dataset, "refute", "ana") as draft:
        retire(draft, Edge.Kind.REFUTES, [hidden], None, "", conflict.end_user_id)
        settle(draft, [hidden])
    (card,) = [each for each in owner.get("/review?end_user=ana")["items"] if each["id"] == conflict.pk]
    high, both = sides = [fact["id"] for fact in card["facts"]]
    owner.post(decision(card), outcome="keep", fact_id=high, seen_fact_ids=sides)
    assert (Belief.objects.get(pk=both).state, alive(owner)) == ("refuted", {HIGH, budget(7)})
