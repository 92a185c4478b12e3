"""Remembering files. A file's path is its identity, so sending it again after an edit replaces the old version."""

from collections.abc import Iterable
from datetime import UTC, datetime, time

from django.contrib.auth.models import User

from language.extracting.dateline import day_in_file_name, written_on
from language.reading.files import read_file
from memory.actions.remember import NewDocument, remember
from memory.actions.versions import replace_documents
from memory.errors import RefusalError, TooLargeError
from memory.limits import MAX_TEXT_CHARACTERS, PATH_CHARACTERS, SOURCE_CHARACTERS, SPEAKER_CHARACTERS
from memory.models import Dataset, Job

PART_SEPARATOR = "#"


def remember_files(dataset: Dataset, files: Iterable[tuple[str, bytes]], sender: User) -> Job:
    """A file that cannot be read is listed in the receipt, unless no file can: then the call is refused."""
    documents: list[NewDocument] = []
    unread: list[tuple[str, str]] = []
    refusals, paths = [], []
    for path, data in files:
        try:
            parts, notes = _documents_in(path, data)
        except RefusalError as refusal:
            refusals.append(type(refusal)(refusal.field, f"{path}: {refusal.cause}"))
            unread.append((path, refusal.cause))
        else:
            documents += parts
            unread += [(path, note) for note in notes]
            paths.append(path)
    if refusals and not paths:
        raise refusals[0]
    job = remember(dataset, documents, sender, unread=unread)
    # A part that the new version lacks, such as a deleted message, has no successor to replace it.
    kept, sent = {document.external_id for document in documents}, {each["id"] for each in job.sent}
    for path in paths:
        current = dataset.documents.filter(external_id__startswith=path, replaced=False).defer("text")
        ours = [each for each in current if f"{each.external_id}{PART_SEPARATOR}".startswith(path + PART_SEPARATOR)]
        if gone := [each for each in ours if each.external_id not in kept and each.pk not in sent]:
            replace_documents(dataset, gone, sender.username)
    return job


def _documents_in(path: str, data: bytes) -> tuple[list[NewDocument], list[str]]:
    if len(path) > PATH_CHARACTERS or not path.isprintable():
        raise RefusalError("file", f"Its path must be printable and at most {PATH_CHARACTERS} characters long.")
    contents = read_file(path, data)
    if any(len(part.text) > MAX_TEXT_CHARACTERS for part in contents.parts):
        raise TooLargeError("file", f"It holds over {MAX_TEXT_CHARACTERS:,} characters of text. Split it.")
    documents = [
        NewDocument(
            text=part.text,
            source=path.rsplit("/", 1)[-1][:SOURCE_CHARACTERS],
            speaker=part.speaker[:SPEAKER_CHARACTERS],
            observed_at=part.observed_at,
            written_at=None if part.speaker else _written_at(part.text, path),
            external_id=f"{path}{PART_SEPARATOR}{part.key[:200]}" if part.key else path,
        )
        for part in contents.parts
    ]
    return documents, contents.unread


def _written_at(text: str, path: str) -> datetime | None:
    """Without this, January's minutes would count as later than June's emails."""
    day = written_on(text) or day_in_file_name(path.rsplit("/", 1)[-1])
    return datetime.combine(day, time(), UTC) if day and day < datetime.now(UTC).date() else None
