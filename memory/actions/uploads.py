"""Reading an upload into the documents that it would make. Nothing is written here."""

from dataclasses import dataclass
from datetime import UTC, datetime, time

from language.extracting.dateline import day_in_file_name, written_on
from language.reading.files import read_file
from memory.actions.file_names import name_in
from memory.actions.remember import NewDocument
from memory.errors import RefusalError, TooLargeError
from memory.limits import PATH_CHARACTERS, SPEAKER_CHARACTERS
from memory.models.files import PART_SEPARATOR


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    path: str = ""  # Its identity. Without one it is a file of its own, and a version of none.

    @property
    def label(self) -> str:
        return self.path or self.name


@dataclass(frozen=True)
class ReadFile:
    name: str
    path: str
    original: bytes | None
    documents: list[NewDocument]  # Each external id is what follows the file's path.
    unread: list[str]

    @property
    def label(self) -> str:
        return self.path or self.name


def read_upload(upload: Upload) -> ReadFile:
    label, name = upload.label, name_in(upload.label)
    if len(label) > PATH_CHARACTERS:
        raise TooLargeError("file", f"Its path has more than {PATH_CHARACTERS} characters.")
    if not label.isprintable():
        raise RefusalError("file", "Its path must be printable.")
    contents = read_file(label, upload.data)
    documents = [
        NewDocument(
            text=part.text,
            source=name,
            speaker=part.speaker[:SPEAKER_CHARACTERS],
            observed_at=part.observed_at,
            written_at=None if part.speaker else _written_at(part.text, name),
            external_id=f"{PART_SEPARATOR}{part.key[:200]}" if part.key else "",
        )
        for part in contents.parts
    ]
    return ReadFile(name, upload.path, upload.data, documents, contents.unread)


def _written_at(text: str, name: str) -> datetime | None:
    """Without this, January's minutes would count as later than June's emails."""
    day = written_on(text) or day_in_file_name(name)
    return datetime.combine(day, time(), UTC) if day and day < datetime.now(UTC).date() else None
