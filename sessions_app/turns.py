"""One turn of a session: remember what it states, answer what it asks, and record the answer."""

import uuid
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from memory.access.roles import has_role
from memory.actions.remember import NewDocument, remember
from memory.engine.current import engine
from memory.jobs.run import wait_for
from memory.models import Dataset, Entity, Job, Role
from memory.recalling.recall import TOP_K, recall
from memory.recalling.reply import Reply
from memory.recalling.view import View
from memory.shapes import JobOut, job_out
from sessions_app.models import Answer, Session
from sessions_app.shapes import Details, RecallOut, answer_out, context_of, details_of

CHAT_SOURCE = "chat"
TITLE_LENGTH = 80
NOT_REMEMBERED = "That was not remembered: it takes the member role to add to this dataset."


@dataclass(frozen=True)
class Turn:
    query: str
    session_id: str | None = None
    end_user: str | None = None
    only_context: bool = False
    top_k: int = TOP_K
    feedback_influence: float | None = None
    remember: bool = False


def take_turn(dataset: Dataset, user: User, turn: Turn) -> RecallOut:
    if turn.only_context:
        reply = _recall(dataset, turn, turn.query)
        unrecorded = {"qa_id": None, "session_id": turn.session_id, "query": turn.query, "value": None}
        unrecorded |= dict(details_of(reply))
        return RecallOut(**unrecorded, status=reply.status, answer=reply.text(), context=context_of(reply))
    session, _ = Session.objects.get_or_create(
        dataset=dataset,
        user=user,
        end_user=turn.end_user or "",
        key=turn.session_id or uuid.uuid4().hex,
        defaults={"title": " ".join(turn.query.split())[:TITLE_LENGTH]},
    )
    states = turn.remember and bool(engine().extractor.extract(turn.query))
    remembered = _remember(session, turn.query) if states and has_role(dataset, user, Role.MEMBER) else None
    if states and "?" not in turn.query:
        reply, text = _acknowledge(session, turn, remembered)
    else:
        reply = _recall(dataset, turn, turn.query)
        text = reply.text() + (f"\n\n{NOT_REMEMBERED}" if states and not remembered else "")
    details = details_of(reply).model_copy(update={"remembered": remembered})
    return RecallOut(**dict(answer_out(_record(session, turn.query, reply, text, details))), context=context_of(reply))


def _recall(dataset: Dataset, turn: Turn, query: str) -> Reply:
    influence = turn.feedback_influence
    return recall(View(dataset), query, top_k=turn.top_k, influence=influence, only_context=turn.only_context)


def _remember(session: Session, message: str) -> JobOut:
    """A message that names nothing, such as "Correction: the budget is 5 million", is about the last answer."""
    last = session.answers.filter(beliefs__isnull=False).last()
    about = Entity.objects.filter(mentions__belief__answers=last).order_by("-mentions__is_subject") if last else None
    topic = about.values_list("name", flat=True).first() if about is not None else None
    speaker = session.end_user or session.user.get_full_name() or session.user.username
    document = NewDocument(message, source=CHAT_SOURCE, speaker=speaker, topic=(topic or "")[:200])
    return job_out(wait_for(remember(session.dataset, [document], session.user.username)))


def _acknowledge(session: Session, turn: Turn, remembered: JobOut | None) -> tuple[Reply, str]:
    """The reply to a plain statement. If it changes an earlier answer of the session, that question is asked again."""
    if remembered is None:
        return Reply("unknown"), NOT_REMEMBERED
    if remembered.state != Job.State.DONE or remembered.receipt is None:
        return Reply("unknown"), f"That is stored, but its check failed: {remembered.error}"
    receipt = remembered.receipt
    changed = [fact.id for fact in receipt.retired] + [side.id for each in receipt.conflicts for side in each.facts]
    if earlier := session.answers.filter(beliefs__in=changed, details__remembered=None).last():
        reply = _recall(session.dataset, turn, earlier.query)
    else:
        reply = Reply("conflict" if receipt.conflicts else "answered", conflicts=receipt.conflicts)
    return reply, f"Remembered.\n\n{reply.text()}".strip()


@transaction.atomic
def _record(session: Session, query: str, reply: Reply, text: str, details: Details) -> Answer:
    answer = Answer.objects.create(
        session=session,
        query=query,
        status=reply.status,
        text=text,
        value=reply.value or "",
        details=details.model_dump(mode="json"),
        revision=Dataset.objects.values_list("revision", flat=True).get(pk=session.dataset_id),
    )
    answer.beliefs.set(details.used_belief_ids)
    answer.entities.set(Entity.objects.filter(mentions__belief__in=details.used_belief_ids).distinct())
    session.save(update_fields=["updated_at"])
    return answer
