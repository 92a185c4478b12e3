"""How answers and sessions look to callers."""

from datetime import datetime

from pydantic import BaseModel

from memory.recalling.reply import Reply, Status
from memory.shapes import ConflictOut, FactOut, JobOut, PassageOut
from sessions_app.models import Answer

PASSAGES_CITED_PER_FACT = 3


class Citation(PassageOut):
    belief_id: int
    text: str


class ContextFact(FactOut):
    relevance: float
    rank: float


class Used(BaseModel):
    id: int
    kind: str
    text: str
    weight: float


class Details(BaseModel):
    citations: list[Citation]
    conflicts: list[ConflictOut]
    history: list[FactOut]
    used: list[Used]
    used_belief_ids: list[int]
    used_guidance_ids: list[int] = []
    pending_checks: int
    failed_checks: int
    remembered: JobOut | None = None


class AnswerOut(Details):
    qa_id: int | None
    session_id: str | None
    query: str
    status: Status
    answer: str
    value: str | None
    created_at: datetime | None = None


class RecallOut(AnswerOut):
    context: list[ContextFact]


class SessionSummary(BaseModel):
    id: str
    title: str
    updated_at: datetime


class SessionOut(SessionSummary):
    answers: list[AnswerOut]
    guidance: list[dict[str, object]] = []


def details_of(reply: Reply) -> Details:
    return Details(
        citations=[
            Citation(**dict(passage), belief_id=fact.id, text=fact.text)
            for fact in reply.used
            for passage in fact.passages[:PASSAGES_CITED_PER_FACT]
        ],
        conflicts=reply.conflicts,
        history=reply.history,
        used=[Used(id=fact.id, kind=fact.kind, text=fact.text, weight=fact.weight) for fact in reply.used],
        used_belief_ids=[fact.id for fact in reply.used],
        pending_checks=reply.pending_checks,
        failed_checks=reply.failed_checks,
    )


def context_of(reply: Reply) -> list[ContextFact]:
    return [ContextFact(**dict(each.fact), relevance=each.relevance, rank=each.rank) for each in reply.context]


def answer_out(answer: Answer) -> AnswerOut:
    return AnswerOut(
        **answer.details,
        qa_id=answer.pk,
        session_id=answer.session.key,
        query=answer.query,
        status=answer.status,
        answer=answer.text,
        value=answer.value or None,
        created_at=answer.created_at,
    )
