"""The review queue, and deciding conflicts."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router

from memory.actions.decide import decide_conflict
from memory.api.common import DATASET, Naming, caller, dataset_for, one, visible_for
from memory.api.paging import Page, Paging
from memory.api.revised import Reasoned, RevisedOut, options, revised_out
from memory.auditing.queue import review_order
from memory.checking.decided import Silenced, silenced_by_both
from memory.models import Conflict, Role
from memory.shapes import ConflictOut, conflicts_out

router = Router(tags=["review"])


class CardOut(ConflictOut):
    dependants: int = Field(description="The conclusions and hypotheses that rest on its facts.")


class DecisionIn(Reasoned):
    outcome: Conflict.Outcome
    fact_id: int | None = Field(None, description="With `keep` and `changed`: the fact that stays.", examples=[1])
    seen_fact_ids: list[int] | None = Field(None, description="The sides that you saw. If they differ now, 409.")


class DecidedOut(RevisedOut):
    silences: list[Silenced] = Field(description="With `both`: later clashes on these open no conflict.")


@router.post(f"{DATASET}/conflicts/{{conflict_id}}/decision", response=DecidedOut, summary="Decide a conflict")
def decide(request: HttpRequest, name: str, conflict_id: int, body: DecisionIn) -> DecidedOut:
    """`keep` and `changed` retire the sides that clash with the fact that stays. The first decision wins. A second
    gets 409, with who decided."""
    dataset = dataset_for(request, name, Role.ANALYST)
    conflict = one(dataset.conflicts.all(), conflict_id)
    choice = {"fact_id": body.fact_id, "seen_fact_ids": body.seen_fact_ids, **options(body)}
    decided = decide_conflict(dataset, conflict.pk, body.outcome, caller(request).username, **choice)
    silences = silenced_by_both(conflict.pk) if body.outcome == Conflict.Outcome.BOTH else []
    return DecidedOut(**dict(revised_out(dataset, decided)), silences=silences)


@router.get(f"{DATASET}/review", response=Page[CardOut], summary="List the review queue")
def review_queue(
    request: HttpRequest,
    name: str,
    paging: Query[Paging],
    naming: Query[Naming],
    status: Literal["open", "suspected"] | None = None,
) -> Any:
    """The open and suspected conflicts, those with the most resting on them first."""
    visible = visible_for(request, name, Role.ANALYST, naming)
    order = review_order(visible, status)
    page = dict(order[paging.offset : paging.offset + paging.limit])
    found = {each.id: each for each in conflicts_out(visible.conflicts.filter(pk__in=page), visible)}
    cards = [CardOut(**dict(found[pk]), dependants=count) for pk, count in page.items() if pk in found]
    return {"items": cards, "count": len(order)}
