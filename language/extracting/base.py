"""What all extractors share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from language.engine.protocols import Extraction, Passage, Statement
from language.extracting.passages import lead_up, passages_of, runs_of
from language.reading.markup import blocks_of


class BaseExtractor(ABC):
    run_bytes = 8_000
    runs_at_once = 128

    @abstractmethod
    def extract_each(self, runs: Sequence[Sequence[Passage]]) -> Iterator[Extraction]: ...

    def extract(self, text: str, *, speaker: str = "", said_on: date | None = None) -> list[Statement]:
        runs = list(runs_of(passages_of(text, blocks_of(text), speaker=speaker, said_on=said_on), self.run_bytes))
        return [claim for found in self.extract_each(runs) for claims in found.claims for claim in claims]


def placed(claim: Statement, passage: Passage, start: int = 0, end: int | None = None) -> Statement:
    """With its span and its surroundings. `start` and `end` are in the passage's quote."""
    before = lead_up(passage.surroundings.before, passage.quote[:start], passage.block.is_markdown)
    span = passage.start + start, passage.end if end is None else passage.start + end
    around = replace(passage.surroundings, before=before).of_claim(claim.text, claim.entities)
    return replace(claim, start=span[0], end=span[1], surroundings=around)
