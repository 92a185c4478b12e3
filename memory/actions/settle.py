"""After passages or edges change: load what is affected, run truth maintenance on it, and write the outcome."""

from collections import defaultdict
from collections.abc import Iterable

import networkx as nx
from django.db.models import Model, Q

from memory.actions.draft import Draft
from memory.jobs.wake import wake_runners
from memory.models import Belief, Conflict, Document, Edge, Job, Passage, State
from memory.revising.changes import Change, difference
from memory.revising.conflicts import Clash, disputed_by, status_of
from memory.revising.facts import DocumentState, Ground, Place, revise_facts

TABLES: dict[str, type[Model]] = {"belief": Belief, "conflict": Conflict, "document": Document}
RETIRING = Q(kind__in=[Edge.Kind.SUPERSEDES, Edge.Kind.REFUTES], status=Edge.Status.ACTIVE)
NOBODY = 0  # Stands in as the source of a refutation by a person. No row has this id.


def settle(draft: Draft, beliefs: Iterable[int], *, just_judged: Iterable[int] = ()) -> None:
    """Bring states in line, starting from the beliefs whose passages or edges changed."""
    graph = _evidence_graph(set(beliefs))
    changes = revise_facts(graph)
    _write(draft, changes)
    _write(draft, _conflict_changes(set(graph) - {NOBODY}))
    returned = {
        change.id for change in changes if change.kind == "belief" and (change.after or {}).get("state") == State.ALIVE
    }
    judge_again(draft, returned - set(just_judged))


def judge_again(draft: Draft, facts: Iterable[int]) -> None:
    """Queue facts for a fresh check: one that returns has not been judged against what arrived while it was away."""
    passages = Passage.objects.standing().filter(fact__in=list(facts), awaits=None)
    latest = dict(passages.order_by("said_at", "arrival", "position").values_list("fact_id", "pk"))
    if latest:
        job = Job.objects.create(dataset=draft.dataset, actor=draft.actor)
        Passage.objects.filter(pk__in=latest.values()).update(awaits=job)
        wake_runners()


def _evidence_graph(seeds: set[int]) -> nx.MultiDiGraph:
    """The seeds, and every fact joined to them by retirement or by a discredited document."""
    graph = nx.MultiDiGraph(documents={})
    edges: dict[int, Edge] = {}
    frontier = seeds
    while frontier:
        rows = Belief.objects.filter(pk__in=frontier).values("pk", "kind", "state", "importance", "successor_id")
        graph.add_nodes_from((row["pk"], {**row, "passages": []}) for row in rows)
        documents = set()
        for passage in Passage.objects.filter(fact__in=frontier).with_documents():
            graph.nodes[passage.fact_id]["passages"].append(_place(passage))
            document = passage.document
            documents.add(document.pk)
            graph.graph["documents"][document.pk] = DocumentState(document.removed, document.discredited)
        touching = Q(source__in=frontier) | Q(target__in=frontier) | Q(document__in=documents)
        found = list(Edge.objects.filter(RETIRING, touching).select_related("passage"))
        edges.update((edge.pk, edge) for edge in found)
        doubted = {edge.document_id for edge in found} | {
            pk for pk in documents if graph.graph["documents"][pk].discredited
        }
        reached = {end for edge in found for end in (edge.source_id, edge.target_id)}
        reached |= set(Passage.objects.filter(document__in=doubted - {None}).values_list("fact_id", flat=True))
        frontier = {pk for pk in reached if pk is not None and pk not in graph}
    for edge in edges.values():
        place = _place(edge.passage) if edge.passage else None
        ground = Ground(edge.kind, edge.source_id, edge.target_id, place, edge.document_id, edge.horizon)
        graph.add_edge(edge.source_id or NOBODY, edge.target_id, ground=ground)
    return graph


def _place(passage: Passage) -> Place:
    return Place(*passage.order, passage.document_id)


def _conflict_changes(facts: set[int]) -> list[Change]:
    touched = Edge.objects.filter(Q(source__in=facts) | Q(target__in=facts), conflict__isnull=False)
    conflicts = dict(Conflict.objects.filter(pk__in=touched.values("conflict")).values_list("pk", "status"))
    clashes = defaultdict(list)
    columns = ("conflict_id", "kind", "status", "source_id", "target_id")
    for conflict, *clash in Edge.objects.filter(conflict__in=list(conflicts)).values_list(*columns):
        clashes[conflict].append(Clash(*clash))
    ends = {end for group in clashes.values() for clash in group for end in (clash.source, clash.target)}
    sides = list(Belief.objects.filter(pk__in=ends).values("pk", "state", "disputed"))
    alive = {side["pk"] for side in sides if side["state"] == State.ALIVE}
    # A side can belong to a conflict that was not loaded, as when it is also the subject of a suspicion.
    active = Edge.objects.filter(
        Q(source__in=alive) | Q(target__in=alive), source__state=State.ALIVE, target__state=State.ALIVE
    )
    around = [Clash(*row) for row in active.values_list(*columns[1:])]
    disputed = disputed_by(around, {end for clash in around for end in (clash.source, clash.target)})
    changes = []
    for pk, status in conflicts.items():
        changes += difference("conflict", pk, {"status": status}, {"status": status_of(clashes[pk], alive)})
    for side in sides:
        changes += difference("belief", side["pk"], dict(side), {"disputed": side["pk"] in disputed})
    return changes


def _write(draft: Draft, changes: list[Change]) -> None:
    """One statement for each distinct outcome, so that a large cascade costs few queries."""
    groups = defaultdict(list)
    for change in changes:
        groups[change.kind, tuple(sorted((change.after or {}).items()))].append(change.id)
        draft.record(change)
    for (kind, after), ids in groups.items():
        TABLES[kind]._default_manager.filter(pk__in=ids).update(**dict(after))
