"""A message, taken apart into what it asks, states and instructs."""

import logging
import re
from dataclasses import dataclass, replace

from language.extracting.sentences import sentence_spans
from language.extracting.speech import has_question_mark, is_bare_correction
from sessions_app.guidance.formats import formats_in
from sessions_app.reading.current import turn_reader
from sessions_app.reading.protocol import LASTING, Act, Part, TurnReader

logger = logging.getLogger(__name__)

LASTING_CONFIDENCE = 0.75
ENTRIES_PER_TURN = 3
# Below this, a message that does not seem to ask anything is put to recall all the same.
SURELY_NO_QUESTION = 0.85
# A sentence is cut only where both halves read this clearly alone.
CLAUSE_CONFIDENCE = 0.8
CLAUSE_WORDS = 2
JOINTS_TRIED = 4
CUTS_PER_SENTENCE = 2
SENTENCES_CUT = 8
# A taste can guide later answers, and is still a fact about the speaker that they may ask for or change.
_TASTE = re.compile(
    r"(?!.*\b(?:you|your|answers?|repl(?:y|ies)|bullets?)\b)(?:\w+,? )?I (?:\w+ )?prefer\b", re.IGNORECASE
)
_JOINT = re.compile(r"(?:;|\s[-–—]|,?\s(?:and|but|also)\b|(?P<comma>,))\s+(?:(?:and|but|also)\s+)*", re.IGNORECASE)


@dataclass(frozen=True)
class Message:
    text: str
    parts: tuple[Part, ...]
    failed: bool = False

    @property
    def questions(self) -> list[str]:
        return [part.text for part in self.parts if part.act == Act.QUESTION]

    @property
    def guidance(self) -> list[Part]:
        """The surest entries, in the order in which they were said."""
        lasting = [part for part in self.parts if part.act in LASTING and part.confidence >= LASTING_CONFIDENCE]
        surest = sorted(lasting, key=lambda part: -part.confidence)[:ENTRIES_PER_TURN]
        return [part for part in lasting if part in surest]

    @property
    def passing(self) -> list[str]:
        """Instructions for this turn alone: those said to be so, and those that were not kept."""
        instructions = [part for part in self.parts if part.act in (Act.ONCE, Act.RULE, Act.PREFERENCE)]
        return [part.text for part in instructions if part not in self.guidance]

    @property
    def statement(self) -> str:
        """What it states as fact, with any "That was wrong." that makes a correction of it."""
        facts = [
            part for part in self.parts if part.act == Act.FACT or (part.act in LASTING and _TASTE.match(part.text))
        ]
        return " ".join(part.text for part in self.parts if facts and (part in facts or is_bare_correction(part.text)))

    @property
    def may_ask(self) -> bool:
        """Whether it could be a question that was misread."""
        return any(part.confidence < SURELY_NO_QUESTION or has_question_mark(part.text) for part in self.parts)


def read_message(text: str) -> Message:
    """If the reader fails, the whole message counts as a question, so that the answer is never lost."""
    try:
        reader = turn_reader()
        sentences = reader.read(_sentences(text))
        if reader.reads_freely:
            return Message(text, tuple(sentences))
        parts = [part for each in sentences[:SENTENCES_CUT] for part in _clauses(reader, each, CUTS_PER_SENTENCE)]
        return Message(text, (*parts, *sentences[SENTENCES_CUT:]))
    except Exception:
        logger.exception("A turn could not be read")
        return Message(text, (Part(text, Act.QUESTION, 1),), failed=True)


def questions_in(text: str) -> list[str]:
    """What to search for. A single clause is its own question, whatever a reader would call it."""
    is_one_clause = len(_sentences(text)) == 1 and not _JOINT.search(text)
    return [text.strip()] if is_one_clause else read_message(text).questions or [text]


def _sentences(text: str) -> list[str]:
    return [line[start:end] for line in text.splitlines() for start, end in sentence_spans(line)]


def _clauses(reader: TurnReader, sentence: Part, cuts: int) -> list[Part]:
    for joint in list(_JOINT.finditer(sentence.text))[:JOINTS_TRIED] if cuts else []:
        halves = sentence.text[: joint.start()], sentence.text[joint.end() :]
        if min(len(half.split()) for half in halves) >= CLAUSE_WORDS:
            first, second = reader.read(halves)
            if _stand_apart(sentence, first, second, at_comma=joint[0].strip() == ","):
                if sentence.act == Act.ONCE or Act.ONCE in (first.act, second.act):
                    first, second = (replace(p, act=Act.ONCE) if p.act in LASTING else p for p in (first, second))
                return [first, *_clauses(reader, second, cuts - 1)]
    return [sentence]


def _stand_apart(whole: Part, first: Part, second: Part, *, at_comma: bool) -> bool:
    if min(first.confidence, second.confidence) < CLAUSE_CONFIDENCE:
        return False
    acts = {first.act, second.act}
    formats = [bool(formats_in(part.text)) for part in (first, second)]
    if Act.QUESTION not in acts:
        # A format is an entry of its own, so that changing it later does not take the other half with it.
        return not at_comma and acts <= set(LASTING) and any(formats)
    asking, other = (first, second) if first.act == Act.QUESTION else (second, first)
    if len(asking.text.split()) <= CLAUSE_WORDS and not has_question_mark(asking.text):
        return False  # A bare name reads as a question, as in "leave out Acme and Nordic Steel".
    if other.act == Act.FACT:
        return not at_comma and other is first and has_question_mark(whole.text)
    if other.act == Act.ONCE or at_comma:
        return other.act != Act.QUESTION and bool(formats_in(other.text))
    return other.act in LASTING
