"""Cutting a document's blocks into passages, each in its surroundings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sentencex import get_sentence_boundaries

from language.blocks import Block, Kind
from language.surroundings import Surroundings


@dataclass(frozen=True)
class Passage:
    block: Block
    start: int  # In the document's text.
    end: int
    text: str  # Without markup.
    surroundings: Surroundings


def passages_of(
    text: str, blocks: Sequence[Block], *, source: str = "", speaker: str = "", said_on: date | None = None
) -> Iterator[Passage]:
    before, under = "", tuple[str, ...]()
    for block in blocks:
        for sentence in get_sentence_boundaries("en", text[block.start : block.end]):
            if not (words := sentence["text"].strip()):
                continue
            start = text.index(words, block.start + sentence["start_index"])
            before = before if block.headings == under else ""
            around = Surroundings(
                source, block.headings, block.speaker or speaker, said_on, before, block.header, block.row
            )
            yield Passage(block, start, start + len(words), " ".join(words.split()), around)
            before, under = "" if block.kind in (Kind.HEADING, Kind.CELL) else words, block.headings
