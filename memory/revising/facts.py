"""The states of facts, as a pure function of claims, edges and decisions.

The graph's nodes are belief ids with the attributes `kind`, `state`, `importance`, `successor_id` and `claims`.
An edge's `ground` is a `Ground`. `graph.graph["documents"]` maps ids to `DocumentState`.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime

import networkx as nx

from memory.revising.changes import Change, difference

IMPORTANCE = {"ordinary": 0.5, "retired": 0.2, "replacement": 0.95}

Fallen = frozenset[tuple[str, int]]
"""The ("fact", id) that are refuted and the ("document", id) that are discredited."""


@dataclass(frozen=True, order=True)
class Place:
    """A claim. Places sort by when they were said, then by arrival."""

    said_at: datetime
    arrival: int
    position: int
    document: int


@dataclass(frozen=True)
class DocumentState:
    withdrawn: bool
    replaced: bool
    discredited: bool
    series: Hashable  # What it has in common with its other versions, and with nothing else.


@dataclass(frozen=True)
class Ground:
    """An active `supersedes` or `refutes` edge. The Edge model explains its fields."""

    kind: str
    source: int | None
    target: int
    claim: Place | None = None
    document: int | None = None
    horizon: int | None = None


def revise_facts(graph: nx.MultiDiGraph) -> list[Change]:
    """The changes that bring facts and documents in line with the evidence."""
    evidence = _Evidence(graph)
    fallen = evidence.well_founded()
    successors = evidence.successors(fallen)
    replacements = set(successors.values())
    changes = []
    for pk, document in evidence.documents.items():
        now = {"discredited": ("document", pk) in fallen}
        changes += difference("document", pk, {"discredited": document.discredited}, now)
    for fact in evidence.facts:
        state = "refuted" if ("fact", fact) in fallen else "superseded" if fact in successors else "alive"
        role = "retired" if state != "alive" else "replacement" if fact in replacements else "ordinary"
        settled = {"state": state, "importance": IMPORTANCE[role], "successor_id": successors.get(fact)}
        changes += difference("belief", fact, graph.nodes[fact], settled)
    return changes


class _Evidence:
    def __init__(self, graph: nx.MultiDiGraph) -> None:
        self.documents: dict[int, DocumentState] = graph.graph["documents"]
        self.facts: dict[int, list[Place]] = {
            node: data["claims"] for node, data in graph.nodes(data=True) if data.get("kind") == "fact"
        }
        self.grounds: list[Ground] = [
            ground for _, _, ground in graph.edges(data="ground") if ground and ground.target in self.facts
        ]

    def well_founded(self) -> Fallen:
        """What surely falls. More fallen refuters mean fewer victims, so two steps at a time only ever add;
        things that refute each other in a loop are never reached, and stand."""
        sure: Fallen = frozenset()
        while (more := self._struck(self._struck(sure))) != sure:
            sure = more
        return sure

    def successors(self, fallen: Fallen) -> dict[int, int]:
        rejected = {blow.target for blow in self._blows(fallen) if blow.document is None}
        holding = [
            ground
            for ground in self.grounds
            if ground.kind == "supersedes" and ("fact", ground.target) not in fallen and ground.source not in rejected
        ]
        holding = [each for each in holding if self._was_so(each, fallen) and self._reaches(each, fallen)]
        decisions = sorted((ground for ground in holding if ground.horizon is not None), key=lambda g: g.horizon or 0)
        decided: dict[tuple[int | None, int | None], int] = {
            (ground.source, ground.target): ground.horizon or 0 for ground in decisions
        }
        successors: dict[int, int] = {}
        # A decision outranks the judge, and any earlier decision the other way: two facts cannot retire each other.
        # After that, the successor is whatever replaced the fact first.
        for ground in sorted(holding, key=lambda g: (0, -g.horizon) if g.horizon is not None else (1, g.claim)):
            overruled = decided.get((ground.target, ground.source), -1) >= (ground.horizon or 0)
            if ground.source is not None and not overruled:
                successors.setdefault(ground.target, ground.source)
        return successors

    def _struck(self, assumed: Fallen) -> Fallen:
        """What falls if only the refuters outside `assumed` count."""
        blows = self._blows(assumed)
        documents = frozenset(("document", blow.document) for blow in blows if blow.document is not None)
        rejected = {blow.target for blow in blows if blow.document is None}
        bare = {fact for fact in self.facts if not self._standing(fact, documents)}
        return documents | {("fact", fact) for fact in rejected | bare}

    def _blows(self, fallen: Fallen) -> list[Ground]:
        blows = [each for each in self.grounds if each.kind == "refutes" and ("fact", each.source) not in fallen]
        blows = [each for each in blows if not each.claim or self._stands(each.claim, fallen)]
        return [each for each in blows if self._reaches(each, fallen)]

    def _was_so(self, ground: Ground, fallen: Fallen) -> bool:
        """Whether the change that it rests on is still taken to have happened. Text that a version leaves out was not
        false. Text that later versions kept shares the fate of the last of them."""
        if (stated := self.facts.get(ground.source or 0)) is None:
            return True  # An analyst chose a conclusion.
        for place in [ground.claim] if ground.claim else stated:
            series = self.documents[place.document].series
            kept = (each for each in stated if self.documents[each.document].series == series)
            last = max(kept, key=lambda each: each.document, default=place)
            if self._stands(place, fallen) or (self._is_sound(place, fallen) and self._is_sound(last, fallen)):
                return True
        return False

    def _reaches(self, ground: Ground, fallen: Fallen) -> bool:
        """Not if its target has been stated again since."""
        if ground.document is not None:
            return True
        if ground.horizon is not None:
            # Discrediting is left out here, or a fall could cause a fall and the search above would not end.
            return all(place.arrival <= ground.horizon for place in self._standing(ground.target, frozenset()))
        claim = ground.claim
        return claim is not None and all(place < claim for place in self._standing(ground.target, fallen))

    def _standing(self, fact: int, fallen: Fallen) -> list[Place]:
        return [place for place in self.facts[fact] if self._stands(place, fallen)]

    def _stands(self, place: Place, fallen: Fallen) -> bool:
        return self._is_sound(place, fallen) and not self.documents[place.document].replaced

    def _is_sound(self, place: Place, fallen: Fallen) -> bool:
        return not self.documents[place.document].withdrawn and ("document", place.document) not in fallen
