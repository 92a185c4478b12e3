from django.http import HttpRequest
from ninja import Field, Router, Schema

from feedback.models import ALPHA
from feedback.ratings import Move, rate, withdraw_rating
from memory.access.roles import has_role
from memory.api.common import DATASET, Body, Text, caller, dataset_for, one
from memory.errors import ForbiddenError
from memory.limits import MAX_QUERY_CHARACTERS
from memory.models import Role
from sessions_app.models import Answer

router = Router(tags=["feedback"])
FEEDBACK = f"{DATASET}/answers/{{qa_id}}/feedback"


class RatingIn(Body):
    score: int = Field(ge=1, le=5, strict=True, description="Thumbs are 1 and 5.")
    text: Text | None = Field(None, max_length=MAX_QUERY_CHARACTERS)
    alpha: float | None = Field(None, gt=0, le=1, description="Only an admin may pass another than 0.1.")


class RatingOut(Schema):
    score: int | None
    weights: list[Move]


@router.put(FEEDBACK, response=RatingOut)
def put_rating(request: HttpRequest, name: str, qa_id: int, body: RatingIn) -> RatingOut:
    """The weights have moved when this returns."""
    answer, alpha = _own_answer(request, name, qa_id), body.alpha or ALPHA
    if alpha != ALPHA and not has_role(answer.session.dataset, caller(request), Role.ADMIN):
        raise ForbiddenError("alpha", f"Only an admin may pass an alpha other than {ALPHA}.")
    return RatingOut(score=body.score, weights=rate(answer, body.score, body.text or "", alpha))


@router.delete(FEEDBACK, response=RatingOut)
def delete_rating(request: HttpRequest, name: str, qa_id: int) -> RatingOut:
    return RatingOut(score=None, weights=withdraw_rating(_own_answer(request, name, qa_id)))


def _own_answer(request: HttpRequest, name: str, qa_id: int) -> Answer:
    answers = Answer.objects.filter(session__dataset=dataset_for(request, name, Role.READER))
    answer = one(answers.select_related("session__dataset"), qa_id)
    if answer.session.user_id != caller(request).pk:
        raise ForbiddenError("qa_id", "That answer was given to somebody else. You can rate only your own.")
    return answer
