"""The seam between a session and the model that reads its turns. Nothing behind it touches the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, runtime_checkable

WORDS_OF_AN_ANSWER, WORDS_OF_A_SIDE, SIDES_SHOWN = 16, 12, 4


class Act(StrEnum):
    """What a sentence does. The first four are the sections of guidance."""

    GOAL = "goals"
    RULE = "rules"
    PREFERENCE = "preferences"
    LESSON = "lessons_learned"
    ONCE = "once"  # An instruction for one answer only.
    STOP = "stop"  # Ends a manner of answering, whether or not an entry asked for it.
    DROP = "drop"  # Names an entry of guidance to remove.
    AMEND = "amend"  # Gives the latest entry another value: "Make that four."
    QUESTION = "question"  # Or a request.
    FACT = "fact"
    ASIDE = "aside"  # A question that tells a fact on the way.
    CHATTER = "chatter"
    TEXT_FOLLOWS = "text_follows"  # Hands over text to translate or draft: the rest of the message.
    TEXT_ABOVE = "text_above"  # The same, of what came before it.
    CORRECT = "correct"  # Puts something in place of the previous answer.
    CHOOSE = "choose"  # One of the previous answer's sides.
    REJECT = "reject"
    AGREE = "agree"  # To what the previous answer offered to do.
    FORGET = "forget"
    FORGET_LAST = "forget_last"  # What was just said.


LASTING = (Act.GOAL, Act.RULE, Act.PREFERENCE, Act.LESSON)
STATING = (Act.FACT, Act.ASIDE, Act.CORRECT)
AIMED = (Act.STOP, Act.DROP, Act.AMEND, Act.CORRECT, Act.CHOOSE, Act.REJECT, Act.FORGET)
"""The acts that have a target."""


@dataclass(frozen=True)
class Part:
    """A sentence or a clause. For guidance, `confidence` is the chance that it is lasting at all."""

    text: str
    act: Act
    confidence: float
    target: str = ""  # Its own words for what it is done to: the value, the side, the entry, the thing to forget.
    may_state: bool = False  # It is likelier something else, but too like a fact to be thrown away.

    @property
    def states(self) -> bool:
        return self.act in STATING or self.may_state


@dataclass(frozen=True)
class Side:
    text: str
    source: str


@dataclass(frozen=True)
class Previous:
    """The answer before a message. Where it offered a choice, `text` is one of the three leads below."""

    text: str = ""
    sides: tuple[Side, ...] = ()

    @property
    def in_short(self) -> str:
        sides = (
            f"{number}. {_first(WORDS_OF_A_SIDE, side.text)} ({side.source})"
            for number, side in enumerate(self.sides[:SIDES_SHOWN], 1)
        )
        return " ".join((_first(WORDS_OF_AN_ANSWER, self.text), *sides))


DISAGREE, FORGET_WHICH, FORGET_THIS = "Sources disagree.", "Which should I forget?", "Shall I forget this?"


class TurnReader(Protocol):
    def read(self, sentences: Sequence[str], previous: Previous) -> list[Part]:
        """At least one part for each sentence, in order. A sentence that does two things has a part for each."""


@runtime_checkable
class ComparesGuidance(Protocol):
    """A reader that can also weigh one instruction against another, in any words."""

    def contradicted(self, entry: str, earlier: Sequence[str]) -> list[bool]:
        """For each earlier entry of guidance, whether this one takes its place."""


def _first(count: int, text: str) -> str:
    return " ".join(text.split()[:count])
