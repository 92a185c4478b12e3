"""Erasing from sessions: their answers, questions, titles, guidance and ratings."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from feedback.models import Rating
from memory.models import ERASED
from memory.models.walks import in_chunks, where_in
from operations.erasing.documents import Erasure
from operations.erasing.redaction import Redaction, Rewrite, rewrite_rows, rewritten
from sessions_app.models import Answer, Guidance, Session
from sessions_app.sessions import title_from

Person = tuple[int, str]  # A user's id, and the name of their end user if any.


def erase_from_conversations(erasure: Erasure) -> None:
    dataset = erasure.draft.dataset
    answers = Answer.objects.filter(session__dataset=dataset)
    holding, about = _answers_holding(answers, erasure)
    linked = set(where_in(answers.values_list("session", flat=True), "pk", holding))
    for answer in where_in(answers.select_related("session"), "pk", holding):
        _blank(answer, with_question=answer.pk in about)
    for chunk in in_chunks(holding):
        Rating.objects.filter(answer__in=chunk).exclude(text="").update(text=ERASED)
    end_users = {(each.key_id, each.name): each.pk for each in dataset.end_users.all()}
    sessions: dict[Person, list[Session]] = defaultdict(list)
    for session in dataset.sessions.all():
        sessions[session.user_id, session.end_user].append(session)
    for person in {*sessions, *dataset.guidance.values_list("user", "end_user")}:
        if redaction := erasure.audiences.of(end_users.get(person)):
            guidance = dataset.guidance.filter(user=person[0], end_user=person[1])
            linked |= _redact_guidance(guidance, linked, redaction)
            for session in sessions[person]:
                _redact_session(session, redaction, is_linked=session.pk in linked)


def _answers_holding(answers: QuerySet[Answer], erasure: Erasure) -> tuple[set[int], set[int]]:
    """Those that hold an erased belief or document. Then, of those, the ones whose message was about nothing that
    stays: it used a belief that is gone, or it was itself the document."""
    ids = answers.values_list("pk", flat=True)
    holding = set(where_in(ids, "beliefs", erasure.beliefs))
    said = set(where_in(ids, "document", erasure.documents))
    about = set(where_in(ids, "beliefs", erasure.blanked))
    for pk, details in answers.values_list("pk", "details").iterator(200):
        for part in _parts(details):
            is_document, is_belief = "recorded_at" in part, "text" in part and "state" in part
            if is_document and part.get("id") in erasure.documents:
                said.add(pk)
            elif part.get("document_id") in erasure.documents or (is_belief and part.get("id") in erasure.beliefs):
                holding.add(pk)
    about -= set(where_in(ids.filter(document__erased=False), "pk", about))
    return holding | said, about | said


def _parts(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(each)


def _blank(answer: Answer, *, with_question: bool) -> None:
    answer.text, answer.value = ERASED, ""
    emptied: dict[str, Any] = {name: [] for name, value in answer.details.items() if isinstance(value, list)}
    answer.details |= {**emptied, "remembered": None}
    if with_question:
        _retitle(answer.session, answer.query, ERASED)
        answer.query, answer.question = ERASED, ""
    answer.save()


def _retitle(session: Session, message: str, rewritten_message: str) -> None:
    """A title that nobody chose is the start of a message, and may end in the middle of a word."""
    Session.objects.filter(pk=session.pk, title=title_from(message)).update(title=title_from(rewritten_message))


def _redact_guidance(guidance: QuerySet[Guidance], linked: set[int], redaction: Redaction) -> set[int]:
    """An entry changes in all its copies. Returns the sessions that had one."""
    entries = list(guidance.values_list("content", "session"))
    taught = {content for content, session in entries if session in linked}
    reached = set()
    for content in {content for content, _ in entries}:
        if (new := (redaction.if_linked if content in taught else redaction.if_named)(content)) != content:
            guidance.filter(content=content).update(content=new)
            reached |= {session for each, session in entries if each == content and session}
    return reached


def _redact_session(session: Session, redaction: Redaction, *, is_linked: bool) -> None:
    """A message that found no answer, or has none yet, is tied to nothing that stays, so it counts as linked."""
    rewrite: Rewrite = redaction.if_linked if is_linked else redaction.if_named
    fields, is_explained = ("query", "question", "text", "value", "details"), False
    for row in list(session.answers.values("pk", "status", "rating__text", *fields)):
        is_explained |= row["status"] != "unknown"
        own = redaction.if_linked if row["status"] == "unknown" else rewrite
        old = {name: row[name] for name in fields}
        if (new := {name: rewritten(value, own) for name, value in old.items()}) != old:
            _retitle(session, old["query"], new["query"])
            Answer.objects.filter(pk=row["pk"]).update(**new)
        if row["rating__text"]:
            rewrite_rows(Rating.objects.filter(answer=row["pk"]), own, "text")
    titled = Session.objects.filter(pk=session.pk)
    rewrite_rows(titled, rewrite if is_explained else redaction.if_linked, "title")
