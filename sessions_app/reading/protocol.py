"""The seam between a session and the model that reads its turns. Nothing behind it touches the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class Act(StrEnum):
    """What a sentence does. The first four are the sections of guidance."""

    GOAL = "goals"
    RULE = "rules"
    PREFERENCE = "preferences"
    LESSON = "lessons_learned"
    ONCE = "once"  # An instruction for one answer only.
    QUESTION = "question"  # Or a request.
    FACT = "fact"
    CHATTER = "chatter"


LASTING = (Act.GOAL, Act.RULE, Act.PREFERENCE, Act.LESSON)


@dataclass(frozen=True)
class Part:
    """A sentence or a clause. For guidance, `confidence` is the chance that it is lasting at all."""

    text: str
    act: Act
    confidence: float


class TurnReader(Protocol):
    reads_freely: bool
    """It knows any language, and itself cuts a sentence that does two things into a part for each."""

    def read(self, sentences: Sequence[str]) -> list[Part]: ...

    def contradicted(self, entry: str, earlier: Sequence[str]) -> list[bool]:
        """For each earlier entry of guidance, whether this one takes its place."""
