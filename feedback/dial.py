"""One question, answered at several settings of `feedback_influence`."""

from collections.abc import Sequence

from pydantic import BaseModel

from memory.access.visibility import Visible
from memory.recalling.recall import recall
from memory.recalling.reply import Status
from memory.recalling.view import View

STEPS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)


class Ranked(BaseModel):
    id: int
    text: str
    weight: float
    relevance: float
    rank: float
    used: bool


class DialStep(BaseModel):
    feedback_influence: float
    status: Status
    answer: str
    context: list[Ranked]


def sweep(visible: Visible, query: str, top_k: int, influences: Sequence[float] = STEPS) -> list[DialStep]:
    """Nothing is recorded, and no guidance applies."""
    view = View(visible)
    view.may_queue_suspicions = False
    steps = []
    for influence in influences:
        reply = recall(view, query, top_k=top_k, influence=influence)
        used = {fact.id for fact in reply.used}
        context = [
            Ranked(**dict(each.fact), relevance=each.relevance, rank=each.rank, used=each.fact.id in used)
            for each in reply.context
        ]
        steps.append(DialStep(feedback_influence=influence, status=reply.status, answer=reply.text(), context=context))
    return steps
