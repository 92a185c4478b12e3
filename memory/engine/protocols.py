"""The seam between Revisor and its models. Engines propose, code decides: nothing here touches the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Statement:
    """One self-contained claim. The text is the truth; the triple and the entities are only an index."""

    text: str
    start: int = 0  # The passage is document_text[start:end].
    end: int = 0
    subject: str = ""
    relation: str = ""
    object: str = ""
    entities: tuple[str, ...] = ()  # Names as the text gives them, the subject's first.
    about_speaker: bool = False
    english: bool = True


class Verdict(StrEnum):
    SAME = "same"
    COMPATIBLE = "compatible"
    CONFLICT = "conflict"
    UPDATE = "update"
    DISCREDITS = "discredits"


@dataclass(frozen=True)
class Judgement:
    """For a conflict or an update, `confidence` is the chance that the two clash at all."""

    verdict: Verdict
    confidence: float
    reason: str


@dataclass(frozen=True)
class Evidence:
    """A stored document, as far as a later statement could refer to it."""

    source: str
    speaker: str
    opening: str


@dataclass(frozen=True)
class Reading:
    """What one text, a fact or a chain of facts, does for a question."""

    answers: float  # The chance that it answers the question.
    leads: float  # The chance that it is the start of a chain that does.
    value: str  # The short answer ("yes" and "no" included), or the thing to follow next.


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text."""


class Ranker(Protocol):
    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """From 0 to 1 for each text."""


class Extractor(Protocol):
    def extract(self, text: str, *, speaker: str = "", said_on: date | None = None) -> list[Statement]: ...


class Judge(Protocol):
    name: str

    def compare(self, pairs: Sequence[tuple[Statement, Statement]]) -> list[Judgement]:
        """Judge each (earlier, later) pair: same, compatible, conflict, or the later updates the earlier."""

    def may_discredit(self, statement: Statement) -> bool:
        """A cheap test that spares most statements the cost of `discredits`."""

    def discredits(self, statement: Statement, documents: Sequence[Evidence]) -> list[Judgement]:
        """For each document: discredits, or compatible."""


class Reader(Protocol):
    def read(self, question: str, texts: Sequence[str]) -> list[Reading]: ...
