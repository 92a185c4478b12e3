from typing import Any

from django.http import HttpRequest
from ninja import Query, Router, Schema

from memory.api.common import DATASET, Text, dataset_for, holding_words, one
from memory.api.paging import Page, Paging
from memory.api.revised import Id
from memory.models import Conflict, Kind, Role, State
from memory.shapes import ConflictOut, FactOut, conflicts_out, facts_out

router = Router(tags=["facts"])


class EntityOut(Schema):
    id: int
    name: str
    aliases: list[str]
    weight: float


@router.get(f"{DATASET}/facts", response=Page[FactOut])
def list_facts(request: HttpRequest, name: str, paging: Query[Paging], state: State | None = None, q: Text = "") -> Any:
    """Oldest first. `q` keeps the facts that hold each of its words."""
    facts = dataset_for(request, name, Role.READER).beliefs.filter(kind=Kind.FACT).defer("vector").order_by("pk")
    facts = holding_words(facts, q)
    return paging.of(facts.filter(state=state) if state else facts, facts_out)


@router.get(f"{DATASET}/conflicts", response=Page[ConflictOut])
def list_conflicts(
    request: HttpRequest,
    name: str,
    paging: Query[Paging],
    status: Conflict.Status | None = None,
    ids: list[Id] = Query([], alias="id", max_length=100),  # type: ignore[type-arg]  # noqa: B008
) -> Any:
    """Oldest first. `id`, which may be repeated, keeps those that it names."""
    conflicts = dataset_for(request, name, Role.READER).conflicts.order_by("pk")
    conflicts = conflicts.filter(pk__in=ids) if ids else conflicts
    return paging.of(conflicts.filter(status=status) if status else conflicts, conflicts_out)


@router.get(f"{DATASET}/conflicts/{{conflict_id}}", response=ConflictOut)
def get_conflict(request: HttpRequest, name: str, conflict_id: int) -> ConflictOut:
    return conflicts_out([one(dataset_for(request, name, Role.READER).conflicts.all(), conflict_id)])[0]
