"""One question, answered by Revisor and by plain retrieval over the same store."""

from django.http import HttpRequest
from ninja import Field, Router, Schema

from memory.api.common import DATASET, Body, FilledText, visible_for
from memory.limits import MAX_QUERY_CHARACTERS
from memory.models import Role, State
from memory.recalling.plain import retrieve_plainly
from memory.recalling.recall import recall
from memory.recalling.reply import UNKNOWN, Status
from memory.recalling.view import View
from memory.shapes import FactOut

router = Router(tags=["reasoning"])


class ScoreboardIn(Body):
    query: FilledText = Field(max_length=MAX_QUERY_CHARACTERS)


class Side(Schema):
    status: Status
    answer: str
    beliefs: list[FactOut] = Field(description="What it cites, each in its true state.")
    retired: int = Field(description="How many of those are no longer believed.")


class ScoreboardOut(Schema):
    revisor: Side
    plain: Side


@router.post(f"{DATASET}/scoreboard", response=ScoreboardOut, summary="Compare an answer with plain retrieval")
def scoreboard(request: HttpRequest, name: str, body: ScoreboardIn) -> ScoreboardOut:
    """Records nothing."""
    view = View(visible_for(request, name, Role.ANALYST))
    view.may_queue_suspicions = False
    reply = recall(view, body.query)
    best, facts = retrieve_plainly(view.visible, body.query)
    return ScoreboardOut(
        revisor=_side(reply.status, reply.text(), reply.used),
        plain=_side("answered", best.text, facts) if best else _side("unknown", UNKNOWN, []),
    )


def _side(status: Status, answer: str, beliefs: list[FactOut]) -> Side:
    retired = sum(belief.state != State.ALIVE for belief in beliefs)
    return Side(status=status, answer=answer, beliefs=beliefs, retired=retired)
