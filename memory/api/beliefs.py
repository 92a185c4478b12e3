"""Beliefs of every kind, and why they stand."""

from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from memory.api.common import DATASET, Text, dataset_for, holding_words, one
from memory.api.paging import Page, Paging
from memory.auditing.why import Why, explain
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
    kind: Kind | None = None,
    state: State | None = None,
    q: Text = "",
) -> Any:
    """Newest first. `q` keeps the beliefs that hold each of its words."""
    beliefs = dataset_for(request, name, Role.READER).beliefs.exclude(text=ERASED).defer("vector").order_by("-pk")
    beliefs = beliefs.filter(**{field: value for field, value in (("kind", kind), ("state", state)) if value})
    beliefs = holding_words(beliefs, q)
    return paging.of(beliefs, facts_out)


@router.get(f"{DATASET}/beliefs/{{belief_id}}", response=BeliefOut, summary="Get a belief, and why it stands")
def get_belief(request: HttpRequest, name: str, belief_id: int) -> BeliefOut:
    belief = one(dataset_for(request, name, Role.READER).beliefs.all(), belief_id)
    return BeliefOut(**dict(facts_out([belief])[0]), investigation_id=belief.investigation_id, why=explain(belief))
