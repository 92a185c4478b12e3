"""Every retired belief, with what retired it, who and when."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import QuerySet
from pydantic import Field

from memory.auditing.why import BeliefSummary
from memory.models import Belief, Dataset, Edge, State
from memory.models.walks import where_in
from memory.shapes import Owner, end_users_of, facts_out, shape

RETIRED = (State.SUPERSEDED, State.REFUTED, State.INVALIDATED, State.FORGOTTEN)
# A spreadsheet runs a cell that starts with one of these, in their plain or full-width forms.
FORMULA_STARTS = tuple("=+-@＝＋－＠")
COLUMNS = "id kind state text sources successor_id successor cause actor reason revision retired_at end_user".split()  # noqa: SIM905


class RetiredOut(BeliefSummary, Owner):
    sources: list[str]
    importance: float
    successor: BeliefSummary | None = Field(description="The belief that superseded or refuted it.")
    cause: str
    actor: str
    reason: str
    revision: int
    retired_at: datetime


def retired_beliefs(dataset: Dataset, *, cause: str = "", actor: str = "", since: int = 0) -> QuerySet[Belief]:
    """The latest to be retired first."""
    beliefs = dataset.beliefs.filter(state__in=RETIRED, state_revision__gt=since).defer("vector")
    if cause or actor:
        revisions = dataset.revisions.filter(actor__icontains=actor, **({"cause": cause} if cause else {}))
        beliefs = beliefs.filter(state_revision__in=revisions.values("number"))
    return beliefs.order_by("-state_revision", "pk")


def retired_out(dataset: Dataset, beliefs: Sequence[Belief]) -> list[RetiredOut]:
    numbers = {belief.state_revision for belief in beliefs}
    revisions = {each.number: each for each in where_in(dataset.revisions.defer("changes"), "number", numbers)}
    blows = Edge.objects.filter(kind__in=[Edge.Kind.SUPERSEDES, Edge.Kind.REFUTES], status=Edge.Status.ACTIVE)
    blows = blows.exclude(source__state=State.REFUTED).order_by("pk")
    edges = where_in(blows, "target", (belief.pk for belief in beliefs))
    heirs = {edge.pk: None if edge.is_omission else edge.source_id for edge in edges}
    superseding = {(edge.target_id, heirs[edge.pk]): edge for edge in edges if edge.kind == Edge.Kind.SUPERSEDES}
    refuting = {edge.target_id: edge for edge in edges if edge.kind == Edge.Kind.REFUTES}
    others = {belief.successor_id for belief in beliefs} | {edge.source_id for edge in refuting.values()}
    rows = where_in(Belief.objects.defer("vector"), "pk", filter(None, others))
    successors = {row.pk: shape(BeliefSummary, row) for row in rows}
    shown, owners = [], end_users_of(beliefs)
    for belief, fact in zip(beliefs, facts_out(beliefs), strict=True):
        made = revisions[belief.state_revision]
        is_refuted = belief.state == State.REFUTED
        edge = refuting.get(belief.pk) if is_refuted else superseding.get((belief.pk, belief.successor_id))
        story = {"cause": made.cause, "actor": made.actor, "revision": made.number, "retired_at": made.created_at}
        successor = successors.get(heirs[edge.pk] if edge else belief.successor_id)
        reason = (edge.reason if edge else "") or made.reason
        shown.append(
            shape(RetiredOut, fact, successor=successor, reason=reason, **story, **dict(owners[belief.end_user_id]))
        )
    return shown


def as_csv(retired: Iterable[RetiredOut]) -> str:
    """It opens with a byte order mark, without which Excel misreads anything beyond ASCII."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for each in retired:
        cells = each.model_dump(mode="json") | {"sources": "; ".join(each.sources)}
        cells["successor_id"] = each.successor.id if each.successor else ""
        cells["successor"] = each.successor.text if each.successor else ""
        writer.writerow(_defused(str(cells[column] if cells[column] is not None else "")) for column in COLUMNS)
    return "\ufeff" + out.getvalue()


def _defused(cell: str) -> str:
    return f"'{cell}" if cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(FORMULA_STARTS) else cell
