"""Changing the entries in force by a few words: "Make that 4", "Stop using bullets", "Remove the rule about Oslo"."""

import re
from collections.abc import Sequence

from language.extracting.wordlist import any_of, wordlist
from language.turns.message import LASTING_CONFIDENCE, Message
from language.turns.protocol import Act, Part
from language.words import terms
from sessions_app.guidance.contradiction import FACETS
from sessions_app.guidance.entries import INSTRUCTIONS
from sessions_app.guidance.formats import A_NUMBER, COUNTED_AS_BULLETS, Layout, formats_in, stance
from sessions_app.models import Answer, Guidance

UNITS = (COUNTED_AS_BULLETS | wordlist("bullet_point bullet_points"), wordlist("sentence sentences"), wordlist("words"))
CHOICES = [frozenset().union(*groups) for groups in FACETS.values()]
# They say what kind of thing is to go, and not which.
KINDS_OF_ENTRY = set(terms("rule instruction preference goal lesson guidance guideline one last just gave"))
# What the reader is in doubt of, and names a format, is tried as an amendment.
MAY_AMEND = (Act.RULE, Act.PREFERENCE, Act.STOP, Act.FACT, Act.CORRECT, Act.CHOOSE)
_FIGURE = re.compile(rf"\d+(?:[.,]\d+)+|\d{{5,}}|{A_NUMBER.pattern}", A_NUMBER.flags)


def with_amendments(message: Message, entries: Sequence[Guidance], last: Answer | None) -> Message:
    """An amendment becomes the entry that it means, in full, or else an instruction in its own right."""
    doubtful = (part for part in message.doing(*MAY_AMEND) if part.confidence < LASTING_CONFIDENCE)
    for part in (*message.doing(Act.AMEND), *(each for each in doubtful if formats_in(each.text))):
        own = Part(part.text, Act.ONCE if last else Act.PREFERENCE, part.confidence) if part.act == Act.AMEND else part
        message = message.with_part(part, (last and _in_full(part, entries, last)) or own)
    return message


def amended(content: str, instruction: str, target: str) -> str | None:
    """The content with the instruction's value in place of its only one of that kind."""
    if figure := _FIGURE.search(target):
        names = next((names for names in UNITS if re.search(rf"\b{any_of(names)}\b", instruction.lower())), None)
        counts = rf"(?=[-\ ](?:[a-z]+\ )?{any_of(names)}\b)" if names else ""
        value, kind = figure[0], rf"(?:{_FIGURE.pattern}){counts}"
    elif choices := next((each for each in CHOICES if target.lower() in each), None):
        value, kind = target, rf"\b{any_of(choices)}\b"
    else:
        return None
    changed, found = re.subn(kind, value, content, flags=A_NUMBER.flags)
    return changed if found == 1 else None


def named_by(part: Part, entries: Sequence[Guidance], last: Answer | None) -> list[Guidance]:
    """The entries that fit the words best. With no words of its own, it means what was taught last."""
    wanted = set(terms(part.target or part.text)) - KINDS_OF_ENTRY
    if not wanted:
        return [entry for entry in entries if entry.pk in _taught_by(last)] or list(entries[-1:])
    shared = [len(wanted & set(terms(entry.content))) for entry in entries]
    return [entry for entry, count in zip(entries, shared, strict=True) if count == max(shared) >= len(wanted) / 2]


def stopped_by(part: Part, entries: Sequence[Guidance]) -> list[Guidance]:
    """Those that ask for the manner that it ends."""
    wanted, styles = set(terms(part.target)), _styles(part.target)

    def asks_for_it(content: str) -> bool:
        words = frozenset(word for word in re.findall(r"\w+", content.lower()) if wanted & set(terms(word)))
        is_named = bool(wanted) and wanted <= set(terms(content)) and bool(stance(content, words))
        return is_named or bool(styles & _styles(content))

    return [entry for entry in entries if entry.section in INSTRUCTIONS and asks_for_it(entry.content)]


def _styles(text: str) -> set[str]:
    return {each.style for each in formats_in(text) if isinstance(each, Layout)}


def _in_full(part: Part, entries: Sequence[Guidance], last: Answer) -> Part | None:
    """It means an entry of the last turn or, unless that turn has something nearer, the latest format."""
    has_own_format = bool(formats_in(last.query)) and not _taught_by(last)
    has_figure = bool(last.document_id or A_NUMBER.search(f"{last.query} {last.value}"))
    is_in_the_way = has_own_format or (has_figure and not formats_in(part.text))
    for entry in reversed(entries):
        is_near = entry.pk in _taught_by(last) or (formats_in(entry.content) and not is_in_the_way)
        if is_near and (content := amended(entry.content, part.text, part.target or part.text)):
            return Part(content, Act(entry.section), 1)
    return None


def _taught_by(answer: Answer | None) -> set[int]:
    return {each["id"] for each in answer.details.get("learned", ())} if answer else set()
