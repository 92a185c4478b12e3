from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from feedback.dial import STEPS, DialStep, sweep
from feedback.flags import FlaggedAnswer, clear_flag, flagged, flagged_out
from feedback.models import ALPHA, Rating
from feedback.ratings import rate, withdraw_rating
from memory.access.roles import has_role
from memory.actions.datasets import configure_dataset
from memory.api.common import DATASET, Body, FilledText, Fraction, Naming, Text, caller, dataset_for, visible_for
from memory.api.paging import Page, Paging
from memory.errors import ForbiddenError, StateError
from memory.limits import MAX_QUERY_CHARACTERS
from memory.models import Role
from memory.recalling.recall import TOP_K
from sessions_app.api import ANSWER, own_answer
from sessions_app.shapes import RatingOut, RecallOut
from sessions_app.turns import correct

router = Router(tags=["feedback"])
FEEDBACK = f"{ANSWER}/feedback"


class RatingIn(Body):
    score: int = Field(ge=1, le=5, strict=True, description="Thumbs are 1 and 5.")
    text: Text | None = Field(None, max_length=MAX_QUERY_CHARACTERS, description="It never changes what is believed.")
    reason: Rating.Reason | None = Field(None, description="Wrong or outdated puts the cited facts before an analyst.")
    alpha: float | None = Field(None, gt=0, le=1, description="Only an admin may pass another than 0.1.")


class SweepIn(Body):
    query: FilledText = Field(max_length=MAX_QUERY_CHARACTERS)
    top_k: int = Field(TOP_K, ge=1, le=100)
    influences: list[Fraction] = Field(list(STEPS), min_length=1, max_length=11)


class SweepOut(Schema):
    steps: list[DialStep]


class Influence(Body):
    feedback_influence: Fraction


@router.put(FEEDBACK, response=RatingOut, summary="Rate an answer")
def put_rating(request: HttpRequest, name: str, qa_id: int, body: RatingIn, end_user: Text | None = None) -> RatingOut:
    """The weights have moved when this returns."""
    answer, alpha = own_answer(request, name, qa_id, end_user, Role.READER), body.alpha or ALPHA
    if alpha != ALPHA and not has_role(answer.session.dataset, caller(request), Role.ADMIN):
        raise ForbiddenError("alpha", f"Only an admin may pass an alpha other than {ALPHA}.")
    return rate(answer, body.score, body.text or "", body.reason or "", alpha)


@router.delete(FEEDBACK, response=RatingOut, summary="Withdraw a rating")
def delete_rating(request: HttpRequest, name: str, qa_id: int, end_user: Text | None = None) -> RatingOut:
    return withdraw_rating(own_answer(request, name, qa_id, end_user, Role.READER))


@router.post(f"{FEEDBACK}/correction", response=RecallOut)
def remember_comment(request: HttpRequest, name: str, qa_id: int, end_user: Text | None = None) -> RecallOut:
    """Remember the rating's comment as a correction. The reply is a new turn of the same session."""
    answer = own_answer(request, name, qa_id, end_user, Role.MEMBER)
    comment = Rating.objects.filter(answer=answer).values_list("text", flat=True).first() or ""
    if not comment.strip():
        raise StateError("text", "That answer has no rating with a comment.")
    return correct(answer, comment.strip())


@router.get(f"{DATASET}/flagged-answers", response=Page[FlaggedAnswer])
def list_flagged_answers(request: HttpRequest, name: str, paging: Query[Paging], naming: Query[Naming]) -> Any:
    """Those rated wrong or outdated, newest first, with their facts as they are now."""
    visible = visible_for(request, name, Role.ANALYST, naming)
    return paging.of(flagged(visible.dataset), lambda page: flagged_out(page, visible))


@router.delete(f"{DATASET}/flagged-answers/{{qa_id}}", response={204: None})
def clear_flagged_answer(request: HttpRequest, name: str, qa_id: int) -> Any:
    clear_flag(dataset_for(request, name, Role.ANALYST), qa_id)
    return Status(204, None)


@router.post(f"{DATASET}/dial", response=SweepOut, summary="Try a question at each influence")
def sweep_dial(request: HttpRequest, name: str, body: SweepIn) -> Any:
    """The same question at each influence. Nothing is recorded."""
    return {"steps": sweep(visible_for(request, name, Role.READER), body.query, body.top_k, body.influences)}


@router.put(f"{DATASET}/dial", response=Influence, summary="Set the ratings' influence")
def set_dial(request: HttpRequest, name: str, body: Influence) -> Influence:
    """Save the dataset's default."""
    dataset = dataset_for(request, name, Role.ADMIN)
    configure_dataset(dataset, caller(request).username, body.model_dump())
    return body
