"""The review queue: conflicts that wait for a person, those with the most resting on them first."""

from collections import defaultdict

from memory.access.visibility import Visible
from memory.models import Belief, Conflict, Edge, Kind, State
from memory.models.walks import where_in, with_dependants

_USES = Edge.objects.filter(status=Edge.Status.ACTIVE)


def review_order(visible: Visible, status: str | None = None) -> list[tuple[int, int]]:
    """(conflict, dependants). Among equals, open ones come before suspected ones, and older before newer."""
    statuses = [status] if status else Conflict.WAITING
    waiting = visible.in_status(visible.dataset.conflicts.all(), *statuses).filter(status__in=Conflict.WAITING)
    clashes = visible.edges.filter(conflict__in=waiting).exclude(status=Edge.Status.VOID)
    sides, suspected = defaultdict(set), {}
    for conflict, its_status, *ends in clashes.values_list("conflict", "conflict__status", "source", "target"):
        sides[conflict].update(ends)
        suspected[conflict] = its_status == Conflict.Status.SUSPECTED
    everyone = {pk for ends in sides.values() for pk in ends}
    used = set(where_in(_USES.filter(kind=Edge.Kind.DEPENDS_ON).values_list("target", flat=True), "target", everyone))
    used |= set(where_in(_USES.filter(kind=Edge.Kind.SUPPORTS).values_list("source", flat=True), "source", everyone))
    counts = {conflict: _count_dependants(ends & used) for conflict, ends in sides.items()}
    return sorted(counts.items(), key=lambda item: (-item[1], suspected[item[0]], item[0]))


def _count_dependants(facts: set[int]) -> int:
    """The conclusions and hypotheses, not yet retired, that rest on these facts."""
    reached = with_dependants(facts)
    reached.update(where_in(_USES.filter(kind=Edge.Kind.SUPPORTS).values_list("target", flat=True), "source", reached))
    surviving = Belief.objects.filter(state__in=[State.ALIVE, State.CANDIDATE]).exclude(kind=Kind.FACT)
    return len(where_in(surviving.values_list("pk"), "pk", reached))
