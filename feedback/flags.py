"""Answers rated wrong or outdated, which wait for an analyst to look at the facts behind them."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet
from pydantic import BaseModel

from feedback.models import Rating
from memory.errors import NotFoundError
from memory.models import Belief, Dataset
from memory.shapes import FactOut, facts_out


class FlaggedAnswer(BaseModel):
    """An analyst sees the question that went to recall, and nothing else of the session."""

    qa_id: int
    question: str
    reason: Rating.Reason
    text: str
    rated_by: str
    rated_at: datetime
    facts: list[FactOut]


def flagged(dataset: Dataset) -> QuerySet[Rating]:
    ratings = Rating.objects.filter(answer__session__dataset=dataset, flagged=True)
    return ratings.select_related("answer__session__user").order_by("-updated_at")


def flagged_out(ratings: Sequence[Rating]) -> list[FlaggedAnswer]:
    used = Belief.objects.filter(answers__rating__in=ratings)
    cited = set(used.values_list("answers", "pk"))
    facts = facts_out(used.defer("vector").distinct().order_by("pk"))
    return [
        FlaggedAnswer(
            qa_id=rating.answer_id,
            question=rating.answer.question,
            reason=rating.reason,
            text=rating.text,
            rated_by=rating.answer.session.end_user or rating.answer.session.user.username,
            rated_at=rating.updated_at,
            facts=[fact for fact in facts if (rating.answer_id, fact.id) in cited],
        )
        for rating in ratings
    ]


def clear_flag(dataset: Dataset, qa_id: int) -> None:
    """The rating itself stands."""
    if not 0 < qa_id < 2**63 or not flagged(dataset).filter(answer=qa_id).update(flagged=False):
        raise NotFoundError("qa_id", f"Answer {qa_id} is not flagged here. Somebody may have cleared it already.")
