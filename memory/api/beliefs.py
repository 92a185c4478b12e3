"""Beliefs of every kind, and why they stand."""

from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from memory.api.common import DATASET, Naming, Text, holding_words, one, visible_for
from memory.api.paging import Page, Paging
from memory.api.revised import Id
from memory.auditing.why import Why, explain
from memory.checking.explain import Explanation, explain_fact
from memory.models import ERASED, Kind, Role, State
from memory.shapes import FactOut, facts_out

router = Router(tags=["beliefs"])


class BeliefOut(FactOut):
    investigation_id: int | None
    why: Why


@router.get(f"{DATASET}/beliefs", response=Page[FactOut])
def list_beliefs(
    request: HttpRequest,
    name: str,
    paging: Query[Paging],
    naming: Query[Naming],
    kind: Kind | None = None,
    state: State | None = None,
    q: Text = "",
) -> Any:
    """Newest first. `q` keeps the beliefs that hold each of its words."""
    visible = visible_for(request, name, Role.READER, naming)
    beliefs = visible.beliefs.exclude(text=ERASED).defer("vector").order_by("-pk")
    beliefs = holding_words(beliefs.filter(kind=kind) if kind else beliefs, q)
    return paging.of(visible.in_state(beliefs, state) if state else beliefs, lambda page: facts_out(page, visible.seen))


@router.get(f"{DATASET}/beliefs/{{belief_id}}", response=BeliefOut, summary="Get a belief, and why it stands")
def get_belief(request: HttpRequest, name: str, belief_id: int, naming: Query[Naming]) -> BeliefOut:
    visible = visible_for(request, name, Role.READER, naming)
    belief = one(visible.beliefs, belief_id)
    (shown,) = facts_out([belief], visible.seen)
    return BeliefOut(**dict(shown), investigation_id=belief.investigation_id, why=explain(belief, visible))


@router.get(f"{DATASET}/beliefs/{{belief_id}}/comparisons", response=Page[Explanation])
def compare_fact(
    request: HttpRequest, name: str, belief_id: int, naming: Query[Naming], other: Id | None = None
) -> Any:
    """Why a fact does or does not clash with each of the nearest facts, or with `other`, stage by stage."""
    visible = visible_for(request, name, Role.ANALYST, naming)
    items = explain_fact(visible, one(visible.beliefs, belief_id), one(visible.beliefs, other) if other else None)
    return {"items": items, "count": len(items)}
