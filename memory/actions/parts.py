"""Reading documents: whole with the local extractor, and a few excerpts at a time with a language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import accumulate, islice

from language.engine.protocols import Excerpt, ExcerptExtractor, Extraction, Statement
from language.extracting.excerpts import excerpts_of
from language.limits import MAX_CLAIMED_CHARACTERS
from memory.engine import engine
from memory.models import Document

NEVER_EVIDENCE = "assistant"
# Tables are measured before they are accepted. This bounds whatever else a document's claims repeat, such as a heading.
MOST_STATED = 2 * MAX_CLAIMED_CHARACTERS
TOO_MUCH = "From character {:,} on it makes no facts, because they would be too long to store. Split it."


@dataclass(frozen=True)
class Part:
    """What a document states between two offsets."""

    document: Document
    start: int
    end: int
    statements: list[Statement]
    unread: str = ""  # Why some of it may be missing.

    @property
    def is_last(self) -> bool:
        return self.end >= len(self.document.text)


def next_parts(documents: Sequence[Document]) -> Iterator[Part]:
    """In order, from where each document was left. A failure is raised after the parts that were finished."""
    extractor = engine().extractor
    if not isinstance(extractor, ExcerptExtractor):
        for document, found in zip(documents, extractor.extract_each(list(map(_whole, documents))), strict=True):
            shift = len(_heading(document))
            statements = [replace(each, start=each.start - shift, end=each.end - shift) for each in found.statements]
            kept = sum(size <= MOST_STATED for size in accumulate(len(each.text) for each in statements))
            cause = TOO_MUCH.format(statements[kept].start + 1) if kept < len(statements) else ""
            unread = [each for each in statements[:kept] if each.start >= document.read_to]
            yield Part(document, document.read_to, len(document.text), unread, cause)
        return
    waiting = ((document, excerpt) for document in documents for excerpt in _excerpts_left(document))
    batch = list(islice(waiting, extractor.excerpts_at_once))
    for (document, excerpt), found in zip(batch, extractor.extract_each([each for _, each in batch]), strict=True):
        end = excerpt.start + len(excerpt.text) if excerpt.text else len(document.text)
        yield Part(document, excerpt.start, end, found.statements, _unread(excerpt, found))


def _whole(document: Document) -> Excerpt:
    text = "" if document.speaker.casefold() == NEVER_EVIDENCE else _heading(document) + document.text
    return Excerpt(text, speaker=document.speaker, said_on=_said_on(document))


def _heading(document: Document) -> str:
    return f"# {' '.join(document.topic.split())}\n\n" if document.topic else ""


def _excerpts_left(document: Document) -> Iterator[Excerpt]:
    """An empty one, which costs no call, stands for a document with nothing to read."""
    start, speaker = document.read_to, document.speaker
    if speaker.casefold() == NEVER_EVIDENCE or start >= len(document.text):
        return iter([Excerpt("", start)])
    return excerpts_of(document.text, start, speaker=speaker, said_on=_said_on(document), topic=document.topic)


def _said_on(document: Document) -> date | None:
    """A chat message is said when it is sent. An undated file could have been written at any time."""
    return document.said_at.date() if document.observed_at or document.speaker else None


def _unread(excerpt: Excerpt, found: Extraction) -> str:
    place = f"characters {excerpt.start + 1} to {excerpt.start + len(excerpt.text)}"
    if found.dropped:
        return f"The text does not bear out {found.dropped} of the language model's facts from {place}."
    return f"The language model found no facts in {place}." if excerpt.text.strip() and not found.statements else ""
