import random

import networkx as nx
import pytest

from memory.revising.cascade import Use, cascade
from tests.memory.revising import naive

FACT_STATES = [("alive", False), ("alive", False), ("alive", True), ("refuted", False), ("superseded", False)]


def graph_of(facts, conclusions, investigations=()):
    graph = nx.MultiDiGraph(investigations={number: list(rivals) for number, rivals in enumerate(investigations)})
    blank = {"disputed": False, "confidence": 0, "successor_id": None, "investigation_id": None, "rejected": False}
    for pk, (state, disputed) in facts.items():
        graph.add_node(pk, **blank | {"kind": "fact", "state": state, "disputed": disputed})
    for pk, justifications in conclusions.items():
        graph.add_node(pk, **blank, kind="conclusion", state="forgotten")
        for number, (critical, others) in enumerate(justifications):
            graph.add_edges_from((by, pk, {"use": Use(number, by in critical)}) for by in [*critical, *others])
    for number, rivals in enumerate(investigations):
        for pk, supports in rivals.items():
            graph.add_node(pk, **blank | {"kind": "hypothesis", "state": "candidate", "investigation_id": number})
            graph.add_edges_from((by, pk, {"use": Use(weight=weight)}) for by, weight in supports.items())
    run(graph, list(graph))
    return graph


def run(graph, changed):
    changes = cascade(graph, changed)
    for change in changes:
        graph.nodes[change.id].update(change.after)
    return changes


def fall(graph, fact):
    graph.nodes[fact]["state"] = "refuted"
    return {change.id: change.after.get("state") for change in run(graph, [fact])}


def alive(*ids):
    return dict.fromkeys(ids, ("alive", False))


def random_reasoning(rng):
    """Premises are drawn from all conclusions, so chains, diamonds and cycles all come up."""
    facts = {pk: rng.choice(FACT_STATES) for pk in range(rng.randint(1, 6))}
    ids = range(10, 10 + rng.randint(1, 10))

    def justification(pk):
        evidence = [each for each in [*facts, *ids] if each != pk]
        premises = rng.sample(evidence, min(len(evidence), rng.choice([1, 1, 2, 3])))
        split = rng.randint(1, len(premises))
        return premises[:split], premises[split:]

    def supports():
        return {by: rng.choice([0, 0.3, 0.5, 0.5, 1]) for by in rng.sample([*facts, *ids], rng.randint(0, 2))}

    conclusions = {pk: [justification(pk) for _ in range(rng.randint(1, 3))] for pk in ids}
    return facts, conclusions, [{first + n: supports() for n in range(3)} for first in (100, 200)]


@pytest.mark.parametrize("batch", range(5))
def test_every_step_agrees_with_a_naive_fixpoint(batch):
    for seed in range(100 * batch, 100 * batch + 100):
        rng = random.Random(seed)
        facts, conclusions, investigations = random_reasoning(rng)
        graph, rejected = graph_of(facts, conclusions, investigations), set()
        for _ in range(10):
            has_led = {pk for pk, state in graph.nodes(data="state") if state in ("alive", "superseded")}
            pk = rng.choice([*facts, *facts, *graph])
            if pk in facts:
                facts[pk] = rng.choice(FACT_STATES)
                graph.nodes[pk].update(state=facts[pk][0], disputed=facts[pk][1])
            else:
                rejected ^= {pk}
                graph.nodes[pk]["rejected"] = pk in rejected
            run(graph, [pk])
            found = {pk: (node["state"], node["disputed"]) for pk, node in graph.nodes.items() if pk not in facts}
            assert found == naive.settle(facts, conclusions, investigations, rejected, has_led), f"seed {seed}"
            assert not cascade(graph, list(graph)), f"seed {seed}: a full pass found more to do"


def test_a_diamond_survives_the_loss_of_one_side():
    graph = graph_of(alive(1, 2), {10: [([1], [])], 11: [([2], [])], 12: [([10], []), ([11], [])]})
    assert fall(graph, 1) == {10: "invalidated"}
    assert fall(graph, 2) == {10: "forgotten", 11: "forgotten", 12: "forgotten"}


def test_a_loop_cannot_hold_itself_up():
    graph = graph_of(alive(1), {10: [([1], []), ([11], [])], 11: [([10], [])]})
    assert fall(graph, 1) == {10: "forgotten", 11: "forgotten"}


def test_a_premise_that_is_not_critical_only_lowers_confidence():
    graph = graph_of(alive(1, 2), {10: [([1], [2])]})
    fall(graph, 2)
    assert (graph.nodes[10]["state"], graph.nodes[10]["confidence"]) == ("alive", 0.5)


def test_the_rival_is_promoted_and_named_as_successor():
    graph = graph_of(alive(1, 2), {}, [{100: {1: 0.9}, 101: {2: 0.6}, 102: {}}])
    assert fall(graph, 1) == {100: "superseded", 101: "alive"}
    assert graph.nodes[100]["successor_id"] == 101
