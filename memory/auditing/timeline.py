"""How what is believed about an entity has changed: its facts, strung together by what replaced what."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import networkx as nx
from django.db.models import Q
from pydantic import BaseModel, Field

from memory.access.visibility import Visible
from memory.auditing.retired import RetiredOut, retired_out
from memory.models import ERASED, Claim, Edge, Entity, Kind, State
from memory.models.walks import where_in
from memory.shapes import PassageOut, passage_out, shape

MOST_VALUES = 50
PASSAGES_PER_VALUE = 3


class Value(BaseModel):
    """One stretch of time in which a fact was stated. A value that changed back has two."""

    id: int = Field(description="The fact's.")
    text: str
    state: State
    disputed: bool
    since: datetime = Field(description="When it was first said, or else recorded.")
    passages: list[PassageOut]
    retired: RetiredOut | None = Field(description="Its entry in the audit, for analysts.")


class Timeline(BaseModel):
    values: list[Value] = Field(description="Those that are alive, and then the rest, latest first. At most 50.")
    value_count: int


def changed_points(visible: Visible, entity: Entity) -> list[set[int]]:
    """The facts on each point where one about the entity has been retired, the last to change first."""
    facts = visible.beliefs.filter(entities=entity, kind=Kind.FACT).exclude(text=ERASED)
    retired = dict(visible.in_state(facts, State.SUPERSEDED, State.REFUTED).values_list("pk", "state_revision"))
    # What discredits a document is no value of that document's facts.
    edges = visible.edges.filter(status=Edge.Status.ACTIVE, document=None, is_omission=False)
    edges = edges.filter(kind__in=[Edge.Kind.CONTRADICTS, Edge.Kind.SUPERSEDES, Edge.Kind.REFUTES])
    edges = edges.filter(Q(source__in=facts) | Q(target__in=facts)).exclude(source=None)
    graph = nx.Graph(
        list(edges.exclude(source__text=ERASED).exclude(target__text=ERASED).values_list("source", "target"))
    )
    graph.add_nodes_from(retired)
    graph.add_edges_from(_edits(visible, entity))
    points = [point for point in nx.connected_components(graph) if not point.isdisjoint(retired)]
    return sorted(points, key=lambda point: (-max(retired.get(pk, 0) for pk in point), min(point)))


def timelines_out(visible: Visible, points: Sequence[set[int]]) -> list[Timeline]:
    ids = {pk for point in points for pk in point}
    rows = where_in(visible.beliefs.defer("vector"), "pk", ids)
    gone = [fact for fact in rows if fact.state != State.ALIVE and visible.is_analyst]
    audit = {each.id: each for each in retired_out(visible.dataset, gone)}
    facts = {fact.pk: fact for fact in visible.seen(rows)}
    stating = defaultdict(list)
    for claim in where_in(visible.claims.with_passages().filter(document__erased=False), "fact", ids):
        stating[claim.fact_id].append(claim)
    replacing = visible.edges.filter(kind=Edge.Kind.SUPERSEDES, status=Edge.Status.ACTIVE)
    replaced = set(where_in(replacing.values_list("source", "target"), "target", ids))

    def value(run: list[Claim], *, is_last: bool) -> Value:
        fact = facts[run[0].fact_id or 0]
        present = {"retired": audit.get(fact.pk)}
        past = {"retired": None, "state": State.SUPERSEDED, "disputed": False}
        passages = [passage_out(claim) for claim in run[:PASSAGES_PER_VALUE]]
        return shape(Value, fact, since=run[0].said_at, passages=passages, **(present if is_last else past))

    timelines = []
    for point in points:
        claims = [claim for pk in point for claim in _best(stating[pk])]
        runs = _runs(sorted(claims, key=lambda claim: claim.order), replaced)
        last = {run[0].fact_id: run for run in runs}
        values = [value(run, is_last=run is last[run[0].fact_id]) for run in reversed(runs)]
        values.sort(key=lambda each: each.state != State.ALIVE)
        timelines.append(Timeline(values=values[:MOST_VALUES], value_count=len(values)))
    return timelines


def _best(claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.document.stands] or claims


def _runs(claims: list[Claim], replaced: set[tuple[int, int]]) -> list[list[Claim]]:
    """A fact's claims stay together until something that supersedes the fact is said between them."""
    runs: list[list[Claim]] = []
    unbroken: dict[int | None, list[Claim]] = {}
    last: dict[int | None, list[Claim]] = {}
    for claim in claims:
        if (run := last.get(claim.fact_id)) and not _may_revive(claim, run):
            run.append(claim)
            continue
        unbroken = {fact: run for fact, run in unbroken.items() if (claim.fact_id, fact) not in replaced}
        if claim.fact_id not in unbroken:
            runs.append(unbroken.setdefault(claim.fact_id, []))
        unbroken[claim.fact_id].append(claim)
        last[claim.fact_id] = unbroken[claim.fact_id]
    return runs


def _may_revive(claim: Claim, run: list[Claim]) -> bool:
    """A quotation, or an undated copy of what has a date, is no change back."""
    return not claim.is_quoted and (claim.is_dated or not run[0].is_dated)


def _edits(visible: Visible, entity: Entity) -> Iterator[tuple[int, int]]:
    """No edge joins the versions of a file. Where each says one thing on a point, it is that value which was edited."""
    replaced = visible.documents.filter(replaced=True, erased=False).exclude(external_id="")
    claims = visible.claims.filter(fact__entities=entity, document__external_id__in=replaced.values("external_id"))
    point = ("document__sent_for", "document__end_user", "document__external_id", "subject", "relation")
    rows = claims.exclude(relation="").values_list(*point, "document", "fact")
    versions: dict[tuple[object, ...], dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for *key, document, fact in rows.filter(document__erased=False):
        versions[tuple(key)][document].add(fact)
    for stated in versions.values():
        if all(len(facts) == 1 for facts in stated.values()):
            yield from nx.utils.pairwise(min(facts) for facts in stated.values())
