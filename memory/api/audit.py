"""The audit trail, and undo."""

from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from memory.actions.undo import undo
from memory.api.common import DATASET, Text, caller, dataset_for
from memory.api.paging import Page, Paging
from memory.api.revised import NO_OPTIONS, Reasoned, RevisedOut, options, revised_out
from memory.auditing.revisions import RevisionOut, revisions_out
from memory.errors import NotFoundError
from memory.models import Role

router = Router(tags=["audit"])

CHANGES_LISTED = 200


@router.get(f"{DATASET}/revisions", response=Page[RevisionOut])
def list_revisions(request: HttpRequest, name: str, paging: Query[Paging], cause: Text = "", actor: Text = "") -> Any:
    """Newest first, each with up to 200 of its changes."""
    dataset = dataset_for(request, name, Role.ANALYST)
    wanted = {field: value for field, value in (("cause", cause), ("actor", actor)) if value}
    return paging.of(dataset.revisions.filter(**wanted), lambda page: revisions_out(dataset, page, CHANGES_LISTED))


@router.get(f"{DATASET}/revisions/{{number}}", response=RevisionOut)
def get_revision(request: HttpRequest, name: str, number: int) -> RevisionOut:
    """With all its changes."""
    dataset = dataset_for(request, name, Role.ANALYST)
    if found := revisions_out(dataset, list(dataset.revisions.filter(number=number))):
        return found[0]
    raise NotFoundError("revision", f"There is no revision {number} here.")


@router.post(f"{DATASET}/revisions/{{number}}/undo", response=RevisedOut)
def undo_revision(request: HttpRequest, name: str, number: int, body: Reasoned = NO_OPTIONS) -> RevisedOut:
    """Adds a revision. 409 if a later one changed the same things, or they have been erased."""
    dataset = dataset_for(request, name, Role.ANALYST)
    return revised_out(dataset, undo(dataset, number, caller(request).username, **options(body)))
