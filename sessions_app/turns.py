"""One turn of a session: learn what it instructs, remember what it states, answer what it asks, record the answer."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from django.contrib.auth.models import User

from language.llm.endpoint import Task
from language.llm.usage import metered
from language.masking.masks import mask, masked
from memory.access.end_users import speak_for
from memory.access.roles import has_role
from memory.actions.draft import locked
from memory.auditing.past import When
from memory.engine import is_local
from memory.errors import NotFoundError, RefusalError, StateError
from memory.models import ERASED, Conflict, Dataset, Document, Mention, Role
from memory.recalling.past import view_at
from memory.recalling.recall import TOP_K
from memory.recalling.reply import Reply
from memory.recalling.view import View
from memory.recalling.worded import Occasion
from memory.shapes import JobOut, job_out
from sessions_app import acknowledging
from sessions_app.asking import Asked, Asker
from sessions_app.guidance.amendments import in_full, with_amendments
from sessions_app.guidance.entries import in_force, learn, of_session
from sessions_app.guidance.serving import GUIDANCE_TOKENS, Brief, serve
from sessions_app.models import Answer, Guidance, Session
from sessions_app.privacy import visible_for, visible_in
from sessions_app.prompt import prompt_of
from sessions_app.reading.message import Message, questions_in, read_message
from sessions_app.reading.protocol import Act, Part
from sessions_app.sessions import open_session
from sessions_app.shapes import Details, RecallOut, ServedGuidance, context_of, details_of
from sessions_app.showing import answer_out
from sessions_app.stating import document_for, remember_now, speaker_of
from sessions_app.thread import Thread, thread_at, thread_of
from sessions_app.tokens import tokens_in, within_budget

logger = logging.getLogger(__name__)

GuidanceMode = Literal["sequential", "concurrent"]


@dataclass(frozen=True)
class Turn:
    query: str
    session_id: str | None = None
    end_user: str | None = None
    only_context: bool = False
    token_budget: int | None = None
    top_k: int = TOP_K
    feedback_influence: float | None = None
    as_of: When | None = None
    guidance_mode: GuidanceMode = "sequential"
    remember: bool = False
    shared: bool = False
    on_draft: Callable[[str], None] | None = None
    masked: int = 0  # How many secrets have been masked in the query.


@dataclass
class _Kept:
    """What a turn has left behind, before it is answered."""

    learned: list[Guidance] = field(default_factory=list)
    superseded: list[Guidance] = field(default_factory=list)
    failed: bool = False
    remembered: JobOut | None = None
    document: Document | None = None
    refused: bool = False


@metered()
def take_turn(dataset: Dataset, user: User, turn: Turn) -> RecallOut:
    if turn.token_budget is not None and not turn.only_context:
        raise RefusalError("token_budget", "A token budget needs `only_context`.")
    query = mask(turn.query)
    turn = replace(turn, query=query.text, masked=len(query.secrets))
    view = _view(dataset, user, turn)
    if turn.only_context:
        return _read_context(view, user, turn)
    message = read_message(turn.query)
    session = open_session(dataset, user, turn.end_user or "", turn.session_id, turn.query)
    return _converse(view, session, turn, message, thread_of(session))


@metered()
def correct(answer: Answer, correction: str) -> RecallOut:
    """A turn that is known to state a fact, and to be about this answer."""
    correction = masked(correction)  # The comment may be older than masking is.
    text = correction if correction.lower().startswith("correction") else f"Correction: {correction}"
    message, thread = Message(text, (Part(text, Act.FACT, 1),)), thread_at(answer)
    if document_for(answer.session, text, thread) is None:
        raise RefusalError("text", "The comment states no fact. Say what is true, in a full sentence.")
    session, turn = answer.session, Turn(text, end_user=answer.session.end_user, remember=True)
    return _converse(_view(session.dataset, session.user, turn), session, turn, message, thread)


def _view(dataset: Dataset, user: User, turn: Turn) -> View:
    if turn.end_user and turn.remember and not turn.only_context and has_role(dataset, user, Role.MEMBER):
        speak_for(dataset, user, turn.end_user)  # So that the view holds what this very turn states.
    visible = visible_for(dataset, user, turn.end_user)
    return View(visible) if turn.as_of is None else view_at(visible, turn.as_of)


def _read_context(view: View, user: User, turn: Turn) -> RecallOut:
    owner = {"dataset": view.dataset, "user": user, "end_user": turn.end_user or ""}
    session = Session.objects.filter(**owner, key=turn.session_id).first() if turn.session_id else None
    asker = _asker(view, session or Session(**owner), turn, Occasion())
    asked = asker.ask(questions_in(turn.query), thread_of(session))
    entries = list(in_force(view.dataset, user, turn.end_user or "", session))
    # Guidance may take half of a budget, so that a long brief cannot crowd out every fact.
    served = serve(entries, asked.question, min(GUIDANCE_TOKENS, (turn.token_budget or 2 * GUIDANCE_TOKENS) // 2))
    reply = asked.reply
    prompt = prompt_of(reply, [entry.content for entry in served], turn.token_budget)
    if turn.token_budget:
        reply = within_budget(reply, turn.token_budget - sum(tokens_in(entry.content) for entry in served))
    details = _details(view, reply, Brief(view.visible, served).unapplied())
    details.masked = turn.masked
    unrecorded = {"qa_id": None, "session_id": turn.session_id, "query": turn.query, "value": None} | dict(details)
    return RecallOut(
        **unrecorded,
        question=asked.question,
        status=reply.status,
        answer=reply.text(),
        context=context_of(reply),
        prompt=prompt,
    )


def _converse(view: View, session: Session, turn: Turn, message: Message, thread: Thread) -> RecallOut:
    began_at = view.dataset.revision
    entries, kept = list(of_session(session)), _Kept(failed=message.failed)
    last, as_read = session.answers.last(), message
    message = with_amendments(message, entries, last)
    _learn(session, message, kept)
    if turn.remember and message.statement:
        _remember(session, message, thread, kept, turn)
    standing = list(of_session(session)) if kept.learned else entries
    served = serve(standing if turn.guidance_mode == "sequential" else entries, turn.query)
    brief = Brief(view.visible, served, message.passing)
    instructions = (*(entry.content for entry in served), *message.passing)
    occasion = Occasion(instructions, (thread.question,) if thread.question else (), speaker_of(session), turn.on_draft)
    reshapes = bool(brief.passing if is_local(Task.ANSWER) else message.passing)
    # Said of an answer, an amendment also asks for that answer again.
    reshapes |= message != as_read and last == thread.answer and turn.guidance_mode == "sequential"
    asked = _ask(_asker(view, session, turn, occasion), session, message, thread, kept, reshapes=reshapes)
    if asked:
        reply, text, guidance = brief.apply(asked.reply, asked.formats)
    else:
        reply, guidance = _reply_to_no_question(kept), brief.unapplied()
        text = reply.text() if reply.conflicts else ""
    details = _details(view, reply, guidance)
    details.remembered, details.guidance_failed = kept.remembered, kept.failed
    details.masked = turn.masked
    before, after = [], []
    if kept.learned:
        now = Brief(view.visible, standing)
        details.learned = [each for each in now.shown() if each.id in {entry.pk for entry in kept.learned}]
        before += [] if asked else [acknowledging.of_guidance(details.learned, kept.superseded), now.loops()]
    if kept.remembered:
        before.append(acknowledging.of_statement(kept.remembered))
    if kept.refused:
        after.append(acknowledging.NOT_REMEMBERED)
    if kept.failed and (turn.remember or not asked):
        after.append(acknowledging.NOT_READ if message.failed else acknowledging.GUIDANCE_NOT_KEPT)
    text = "\n\n".join(filter(None, [*before, text, *after])) or _small_talk(message)
    if turn.masked:
        text += f"\n\n{acknowledging.of_secrets(turn.masked)}"
    question = asked.question if asked else ""
    answer = _record(session, turn.query, question, reply, text, details, kept.document, began_at)
    return RecallOut(**dict(answer_out(answer)), context=context_of(reply))


def _learn(session: Session, message: Message, kept: _Kept) -> None:
    try:
        for part in message.guidance:
            entry, superseded = learn(session, in_full(part, of_session(session)))
            kept.learned.append(entry)
            kept.superseded += superseded
    except Exception:
        logger.exception("Guidance could not be kept")
        kept.failed = True


def _remember(session: Session, message: Message, thread: Thread, kept: _Kept, turn: Turn) -> None:
    if document := document_for(session, message.statement, thread):
        kept.refused = not has_role(session.dataset, session.user, Role.MEMBER)
        if not kept.refused:
            job, kept.document = remember_now(session, replace(document, masked=turn.masked), shared=turn.shared)
            kept.remembered = job_out(job, visible_in(session))


def _ask(
    asker: Asker, session: Session, message: Message, thread: Thread, kept: _Kept, *, reshapes: bool
) -> Asked | None:
    """The message's own questions or, where it has none, the earlier question whose answer it changes."""
    if message.questions:
        return asker.ask(message.questions, asker.thread_in(message.statement, thread))
    if kept.remembered and (receipt := kept.remembered.receipt):
        disputes = [each for each in receipt.conflicts if each.status == Conflict.Status.OPEN]
        changed = [fact.id for fact in (*receipt.retired, *(side for each in disputes for side in each.facts))]
        earlier = session.answers.filter(beliefs__in=changed).exclude(question="").last()
        return asker.ask([earlier.question], Thread()) if earlier else None
    if kept.remembered or kept.refused:
        return None
    if reshapes and thread.question:
        return asker.ask([thread.question], Thread())
    # A caller may search with a statement or a few keywords, and the reader may have misread a question.
    if not (message.statement or ("?" in message.text if kept.learned else message.may_ask)):
        return None
    asked = asker.ask([message.statement or message.text], thread)
    has_other_reply = kept.learned or message.passing or all(part.act == Act.CHATTER for part in message.parts)
    return None if has_other_reply and asked.reply.status == "unknown" else asked


def _asker(view: View, session: Session, turn: Turn, occasion: Occasion) -> Asker:
    return Asker(view, speaker_of(session), turn.top_k, turn.feedback_influence, turn.only_context, occasion)


def _reply_to_no_question(kept: _Kept) -> Reply:
    receipt = kept.remembered.receipt if kept.remembered else None
    if kept.refused or (kept.remembered and not receipt):
        return Reply("unknown")
    conflicts = [each for each in receipt.conflicts if each.status == Conflict.Status.OPEN] if receipt else []
    return Reply("conflict" if conflicts else "answered", conflicts=conflicts)


def _small_talk(message: Message) -> str:
    if any(part.act == Act.ONCE for part in message.parts):
        return acknowledging.NOTHING_TO_RESHAPE
    return acknowledging.NOTHING_KEPT if message.passing else acknowledging.SMALL_TALK


def _details(view: View, reply: Reply, guidance: list[ServedGuidance]) -> Details:
    served = {"guidance": guidance, "used_guidance_ids": [entry.id for entry in guidance]}
    return details_of(reply).model_copy(update=served | {"as_of": getattr(view, "revision", None)})


def _record(
    session: Session,
    query: str,
    question: str,
    reply: Reply,
    text: str,
    details: Details,
    document: Document | None,
    began_at: int,
) -> Answer:
    """The reply may quote what was erased meanwhile, and an erasure cannot blank an answer that is not yet recorded.
    The lock waits for one that has yet to commit."""
    with locked(session.dataset) as dataset:
        if not Session.objects.filter(pk=session.pk).exists():
            raise NotFoundError("session_id", "The session was deleted while it was being answered.")
        destroying = dataset.revisions.filter(number__gt=began_at, cause__in=("erase", "mask_secrets"))
        if dataset.revision == began_at or not destroying.exists():
            answer = Answer.objects.create(
                session=session,
                query=query,
                question=question,
                status=reply.status,
                text=text,
                value=reply.value or "",
                details=details.model_dump(mode="json"),
                document=document,
                revision=dataset.revision,
            )
            entities = Mention.objects.filter(belief__in=details.used_belief_ids).values_list("entity", flat=True)
            answer.beliefs.add(*details.used_belief_ids)
            answer.entities.add(*entities)
            answer.guidance.add(*details.used_guidance_ids)
            session.save(update_fields=["updated_at"])
            return answer
        Session.objects.filter(pk=session.pk, answers=None).update(title=ERASED)
    raise StateError("query", "Something was erased from the dataset while this was being answered. Ask again.")
