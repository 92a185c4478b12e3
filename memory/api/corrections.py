"""Corrections by hand."""

from django.http import HttpRequest
from ninja import Field, Router

from memory.actions.decide import refute, reinstate
from memory.actions.withdraw import restore_document, withdraw_document
from memory.api.common import DATASET, FilledText, caller, dataset_for, one
from memory.api.revised import NO_OPTIONS, REASON_CHARACTERS, Reasoned, RevisedOut, options, revised_out
from memory.models import Role

router = Router(tags=["corrections"])


class RefutalIn(Reasoned):
    reason: FilledText = Field(max_length=REASON_CHARACTERS)


@router.post(f"{DATASET}/beliefs/{{belief_id}}/refute", response=RevisedOut)
def refute_belief(request: HttpRequest, name: str, belief_id: int, body: RefutalIn) -> RevisedOut:
    dataset = dataset_for(request, name, Role.ANALYST)
    belief = one(dataset.beliefs.all(), belief_id)
    return revised_out(dataset, refute(dataset, belief, caller(request).username, **options(body)))


@router.post(f"{DATASET}/beliefs/{{belief_id}}/reinstate", response=RevisedOut)
def reinstate_belief(request: HttpRequest, name: str, belief_id: int, body: Reasoned = NO_OPTIONS) -> RevisedOut:
    """Undo the verdicts and decisions that retired it, and keep the documents. They do not fire again."""
    dataset = dataset_for(request, name, Role.ANALYST)
    belief = one(dataset.beliefs.all(), belief_id)
    return revised_out(dataset, reinstate(dataset, belief, caller(request).username, **options(body)))


@router.post(f"{DATASET}/documents/{{document_id}}/withdraw", response=RevisedOut)
def withdraw(request: HttpRequest, name: str, document_id: int, body: Reasoned = NO_OPTIONS) -> RevisedOut:
    """Its passages stop standing. A fact that another document states survives."""
    dataset = dataset_for(request, name, Role.ANALYST)
    document = one(dataset.documents.defer("text"), document_id)
    return revised_out(dataset, withdraw_document(dataset, document, caller(request).username, **options(body)))


@router.post(f"{DATASET}/documents/{{document_id}}/restore", response=RevisedOut)
def restore(request: HttpRequest, name: str, document_id: int, body: Reasoned = NO_OPTIONS) -> RevisedOut:
    dataset = dataset_for(request, name, Role.ANALYST)
    document = one(dataset.documents.defer("text"), document_id)
    return revised_out(dataset, restore_document(dataset, document, caller(request).username, **options(body)))
