from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Query, Router

from memory.api.common import DATASET, Body, FilledText, Fraction, Text, caller, dataset_for
from memory.api.paging import Page, Paging
from memory.errors import NotFoundError
from memory.limits import MAX_QUERY_CHARACTERS, SPEAKER_CHARACTERS
from memory.models import Role
from memory.recalling.recall import TOP_K
from memory.shapes import shape
from sessions_app.models import Session
from sessions_app.shapes import RecallOut, SessionOut, SessionSummary, answer_out
from sessions_app.turns import Turn, take_turn

router = Router(tags=["sessions"])


class RecallIn(Body):
    query: FilledText = Field(max_length=MAX_QUERY_CHARACTERS, examples=["What is the budget of Project Falcon?"])
    session_id: str | None = Field(None, pattern=r"^[^/\x00-\x1f]{1,200}$", description="Left out, a new one starts.")
    end_user: Text | None = Field(None, max_length=SPEAKER_CHARACTERS)
    only_context: bool = Field(False, description="Return the ranked facts, with no answer, and write nothing.")
    top_k: int = Field(TOP_K, ge=1, le=100)
    feedback_influence: Fraction | None = None
    remember: bool = Field(False, description="Also remember what the query states as fact.")


@router.post(f"{DATASET}/recall", response=RecallOut)
def recall(request: HttpRequest, name: str, body: RecallIn) -> RecallOut:
    return take_turn(dataset_for(request, name, Role.READER), caller(request), Turn(**dict(body)))


@router.get(f"{DATASET}/sessions", response=Page[SessionSummary])
def list_sessions(request: HttpRequest, name: str, paging: Query[Paging], end_user: Text = "") -> Any:
    """The caller's own, last used first."""
    sessions = _own_sessions(request, name, end_user).order_by("-updated_at")
    return paging.of(sessions, lambda page: [shape(SessionSummary, each, id=each.key) for each in page])


@router.get(f"{DATASET}/sessions/{{session_id}}", response=SessionOut)
def get_session(request: HttpRequest, name: str, session_id: Text, end_user: Text = "") -> SessionOut:
    session = _own_sessions(request, name, end_user).filter(key=session_id).first()
    if session is None:
        raise NotFoundError("session_id", f"You have no session {session_id!r} here.")
    return shape(SessionOut, session, id=session.key, answers=list(map(answer_out, session.answers.all())), guidance=[])


def _own_sessions(request: HttpRequest, name: str, end_user: str) -> QuerySet[Session]:
    return dataset_for(request, name, Role.READER).sessions.filter(user=caller(request), end_user=end_user)
