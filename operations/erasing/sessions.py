"""Erasing a document or a speaker. It lives in this app because it must reach the other two, and ratings as well."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from feedback.models import Rating
from memory.actions.draft import Revised
from memory.errors import NotFoundError, StateError
from memory.models import ERASED, Dataset, Document
from memory.models.walks import in_chunks, where_in
from operations.erasing.documents import Erasure, erase_documents
from sessions_app.models import Answer, Guidance, Session
from sessions_app.sessions import delete_session


def erase_document(
    dataset: Dataset, document: Document, actor: str, *, reason: str = "", preview: bool = False
) -> Revised:
    if document.erased:
        raise StateError("document", f"Document {document.pk} has already been erased.")

    def erase_copies(erasure: Erasure) -> None:
        _erase_from_sessions(dataset, erasure)

    chosen = dataset.documents.filter(pk=document.pk)
    return erase_documents(dataset, chosen, actor, erase_copies, reason=reason, preview=preview)


def erase_speaker(dataset: Dataset, speaker: str, actor: str, *, reason: str = "", preview: bool = False) -> Revised:
    """Everything that they said, and their sessions with the guidance and ratings in them."""
    speakers = dataset.documents.values_list("speaker", flat=True).distinct()
    chosen = dataset.documents.filter(speaker__in=[each for each in speakers if _folded(each) == _folded(speaker)])
    personal = dataset.guidance.all(), dataset.sessions.all()
    if not chosen.exists() and not any(_belonging_to(speaker, rows) for rows in personal):
        raise NotFoundError("speaker", "Nobody of that name has said anything here.")

    def erase_copies(erasure: Erasure) -> None:
        for session in where_in(dataset.sessions.all(), "pk", _belonging_to(speaker, dataset.sessions.all())):
            delete_session(session)
        dataset.guidance.filter(pk__in=_belonging_to(speaker, dataset.guidance.all())).delete()
        _erase_from_sessions(dataset, erasure)

    return erase_documents(dataset, chosen, actor, erase_copies, reason=reason, preview=preview)


def _belonging_to(speaker: str, rows: QuerySet[Session] | QuerySet[Guidance]) -> list[int]:
    def names(row: Session | Guidance) -> list[str]:
        return [row.end_user] if row.end_user else [row.user.get_full_name(), row.user.username]

    return [row.pk for row in rows.select_related("user") if _folded(speaker) in map(_folded, names(row))]


def _folded(name: str) -> str:
    return name.strip().casefold()


def _erase_from_sessions(dataset: Dataset, erasure: Erasure) -> None:
    answers = Answer.objects.filter(session__dataset=dataset)
    said = {" ".join(document.text.split()) for document in erasure.documents}
    # A chat message may hold more than the document that was made of it, or say it in other words.
    typed = where_in(answers.values_list("query", flat=True), "document", [each.pk for each in erasure.documents])
    said.update(" ".join(query.split()) for query in typed)
    holding = _answers_holding(answers, erasure)
    for answer in where_in(answers, "pk", holding):
        answer.text, answer.value = ERASED, ""
        emptied: dict[str, Any] = {name: [] for name, value in answer.details.items() if isinstance(value, list)}
        answer.details |= {**emptied, "remembered": None}
        if " ".join(answer.query.split()) in said:
            answer.query, answer.question = ERASED, ""
        answer.save()
    for chunk in in_chunks(holding):
        Rating.objects.filter(answer__in=chunk).exclude(text="").update(text=ERASED)
    # A title is the start of the session's first message.
    for session in dataset.sessions.filter(answers__query=ERASED).exclude(title="").distinct():
        if any(text.startswith(session.title) for text in said):
            dataset.sessions.filter(pk=session.pk).update(title=ERASED)
    redact = erasure.redaction.apply_to
    redact(answers, "query", "question", "text", "value", "details")
    redact(dataset.guidance.all(), "content")
    redact(dataset.sessions.all(), "title")
    redact(Rating.objects.filter(answer__session__dataset=dataset), "text")


def _answers_holding(answers: QuerySet[Answer], erasure: Erasure) -> set[int]:
    """Those that used an erased belief, quoted an erased document, or were the message that it came from."""
    documents = {document.pk for document in erasure.documents}
    holding = set(where_in(answers.values_list("pk", flat=True), "beliefs", erasure.beliefs))
    holding.update(where_in(answers.values_list("pk", flat=True), "document", documents))
    for pk, details in answers.values_list("pk", "details").iterator(200):
        for part in _parts(details):
            is_document, is_belief = "recorded_at" in part, "text" in part and "state" in part
            document = part.get("id") if is_document else part.get("document_id")
            if document in documents or (is_belief and part.get("id") in erasure.beliefs):
                holding.add(pk)
    return holding


def _parts(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(each)
