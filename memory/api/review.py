"""Deciding conflicts."""

from django.http import HttpRequest
from ninja import Field, Router

from memory.actions.decide import decide_conflict
from memory.api.common import DATASET, caller, dataset_for, one
from memory.api.revised import Reasoned, RevisedOut, options, revised_out
from memory.models import Conflict, Role

router = Router(tags=["review"])


class DecisionIn(Reasoned):
    outcome: Conflict.Outcome
    fact_id: int | None = Field(None, description="With `keep` and `changed`: the fact that stays.")
    seen_fact_ids: list[int] | None = Field(None, description="The sides that you saw. If they differ now, 409.")


@router.post(f"{DATASET}/conflicts/{{conflict_id}}/decision", response=RevisedOut)
def decide(request: HttpRequest, name: str, conflict_id: int, body: DecisionIn) -> RevisedOut:
    """The first decision wins. A second gets 409, with who decided."""
    dataset = dataset_for(request, name, Role.ANALYST)
    conflict = one(dataset.conflicts.all(), conflict_id)
    choice = {"fact_id": body.fact_id, "seen_fact_ids": body.seen_fact_ids, **options(body)}
    return revised_out(dataset, decide_conflict(dataset, conflict.pk, body.outcome, caller(request).username, **choice))
