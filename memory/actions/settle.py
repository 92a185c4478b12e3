"""After claims or edges change: load what is affected, run truth maintenance on it, and write the outcome."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Model

from memory.actions.affected import NOBODY, evidence_graph, reasoning_graph
from memory.actions.draft import Draft
from memory.models import Belief, Claim, Conflict, Document, Edge, Job, Kind, State
from memory.models.walks import in_chunks, where_in
from memory.revising.cascade import cascade
from memory.revising.changes import Change, difference
from memory.revising.conflicts import Clash, disputed_by, status_of
from memory.revising.facts import revise_facts
from memory.waking.runners import wake_runners

TABLES: dict[str, type[Model]] = {"belief": Belief, "conflict": Conflict, "document": Document}
CLASH_COLUMNS = ("kind", "status", "source_id", "target_id")


def settle(draft: Draft, beliefs: Iterable[int], *, just_judged: Iterable[int] = ()) -> None:
    """Bring states in line, starting from the beliefs whose claims or edges changed."""
    graph = evidence_graph(set(beliefs))
    changes = _write(draft, revise_facts(graph))
    changes += _write(draft, _conflict_changes(set(graph) - {NOBODY}))
    facts = [(change.id, change.after or {}) for change in changes if change.kind == "belief"]
    moved = {pk for pk, after in facts if after.keys() & {"state", "disputed"}}
    moved |= {pk for pk, kind in graph.nodes(data="kind") if kind in (Kind.CONCLUSION, Kind.HYPOTHESIS)}
    if moved:
        _write(draft, cascade(reasoning_graph(moved), moved))
    judge_again(draft, {pk for pk, after in facts if after.get("state") == State.ALIVE} - set(just_judged))


def judge_again(draft: Draft, facts: Iterable[int]) -> None:
    """Queue facts for a fresh check: one that returns has not been judged against what arrived while it was away."""
    claims = Claim.objects.standing().filter(awaits=None).order_by("said_at", "arrival", "position")
    latest = dict(where_in(claims.values_list("fact_id", "pk"), "fact", facts))
    if latest:
        draft.job = draft.job or Job.objects.create(dataset=draft.dataset, actor=draft.actor)
        for chunk in in_chunks(latest.values()):
            Claim.objects.filter(pk__in=chunk).update(awaits=draft.job)
        wake_runners()


def _conflict_changes(facts: set[int]) -> list[Change]:
    touched = Edge.objects.exclude(conflict=None).values_list("conflict_id", "conflict__status")
    conflicts = dict(where_in(touched, "source", facts) + where_in(touched, "target", facts))
    clashes = defaultdict(list)
    for conflict, *clash in where_in(Edge.objects.values_list("conflict_id", *CLASH_COLUMNS), "conflict", conflicts):
        clashes[conflict].append(Clash(*clash))
    ends = {end for group in clashes.values() for clash in group for end in (clash.source, clash.target)}
    sides = where_in(Belief.objects.values("pk", "state", "disputed"), "pk", ends)
    alive = {side["pk"] for side in sides if side["state"] == State.ALIVE}
    # A side can belong to a conflict that was not loaded, as when it is also the subject of a suspicion.
    live = Edge.objects.filter(kind=Edge.Kind.CONTRADICTS, source__state=State.ALIVE, target__state=State.ALIVE)
    rows = live.values_list(*CLASH_COLUMNS)
    around = [Clash(*row) for row in where_in(rows, "source", alive) + where_in(rows, "target", alive)]
    disputed = disputed_by(around, {end for clash in around for end in (clash.source, clash.target)})
    changes = []
    for pk, status in conflicts.items():
        changes += difference("conflict", pk, {"status": status}, {"status": status_of(clashes[pk], alive)})
    for side in sides:
        changes += difference("belief", side["pk"], side, {"disputed": side["pk"] in disputed})
    return changes


def _write(draft: Draft, changes: list[Change]) -> list[Change]:
    """One statement for each distinct outcome, so that a large cascade costs few queries."""
    groups = defaultdict(list)
    for change in changes:
        groups[change.kind, tuple(sorted((change.after or {}).items()))].append(change.id)
        draft.record(change)
    for (kind, after), ids in groups.items():
        for chunk in in_chunks(ids):
            TABLES[kind]._default_manager.filter(pk__in=chunk).update(**dict(after))
    return changes
