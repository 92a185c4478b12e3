"""A message, taken apart into what it asks, states and instructs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from language.extracting.sentences import sentence_spans
from language.turns.local import JOINT
from language.turns.protocol import LASTING, Act, Part, Previous, TurnReader

logger = logging.getLogger(__name__)

LASTING_CONFIDENCE = 0.75
ENTRIES_PER_TURN = 3
# Below this, a message that does not seem to ask anything is put to recall all the same.
SURELY_NO_QUESTION = 0.85


@dataclass(frozen=True)
class Message:
    text: str
    parts: tuple[Part, ...]
    failed: bool = False

    def doing(self, *acts: Act) -> list[Part]:
        return [part for part in self.parts if part.act in acts]

    def with_part(self, old: Part, new: Part) -> "Message":
        return replace(self, parts=tuple(new if part is old else part for part in self.parts))

    @property
    def questions(self) -> list[str]:
        return [part.text for part in self.doing(Act.QUESTION, Act.ASIDE, Act.TEXT_FOLLOWS)]

    @property
    def guidance(self) -> list[Part]:
        """The surest entries, in the order in which they were said."""
        lasting = [part for part in self.doing(*LASTING, Act.STOP) if part.confidence >= LASTING_CONFIDENCE]
        surest = sorted(lasting, key=lambda part: -part.confidence)[:ENTRIES_PER_TURN]
        return [part for part in lasting if part in surest]

    @property
    def passing(self) -> list[str]:
        """Instructions for this turn alone: those said to be so, and those that were not kept."""
        instructions = self.doing(Act.ONCE, Act.TEXT_ABOVE, Act.RULE, Act.PREFERENCE, Act.STOP)
        return [part.text for part in instructions if part not in self.guidance]

    @property
    def statement(self) -> str:
        """The parts that state something, as they were typed, with whatever stood between neighbours."""
        stated, end, follows = "", 0, False
        for part in self.parts:
            start = max(self.text.find(part.text, end), end)
            if part.states:
                stated += (self.text[end:start] if follows else "\n\n") + part.text
            end, follows = start + len(part.text), part.states
        return stated.strip()

    @property
    def may_ask(self) -> bool:
        """Whether it could be a question that was misread."""
        return any(part.confidence < SURELY_NO_QUESTION or "?" in part.text for part in self.parts)


def read_message(reader: TurnReader, text: str, previous: Previous) -> Message:
    """If the reader fails, the whole message counts as a question, so that the answer is never lost."""
    try:
        return Message(text, _with_text_handed_over(text, reader.read(_sentences(text), previous)))
    except Exception:
        logger.exception("A turn could not be read")
        return Message(text, (Part(text, Act.QUESTION, 1),), failed=True)


def questions_in(reader: TurnReader, text: str) -> list[str]:
    """What to search for. A single clause is its own question, whatever a reader would call it."""
    is_one_clause = len(_sentences(text)) == 1 and not JOINT.search(text)
    return [text.strip()] if is_one_clause else read_message(reader, text, Previous()).questions or [text]


def _sentences(text: str) -> list[str]:
    return [line[start:end] for line in text.splitlines() for start, end in sentence_spans(line)]


def _with_text_handed_over(text: str, parts: Sequence[Part]) -> tuple[Part, ...]:
    """Text to translate or draft is one request with the sentence that hands it over, whatever it says itself."""
    start = 0
    for at, part in enumerate(parts):
        start = max(text.find(part.text, start), start)
        if part.act == Act.TEXT_FOLLOWS:
            return (*parts[:at], replace(part, text=text[start:].strip()))
        start += len(part.text)
        if part.act == Act.TEXT_ABOVE and any(each.act != Act.CHATTER for each in parts[:at]):
            return (replace(part, text=text[:start].strip(), act=Act.TEXT_FOLLOWS), *parts[at + 1 :])
    return tuple(parts)
