"""Terse amendments, such as "Make that 4." No reader can tell from the sentence alone that one is meant to last."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from language.extracting.wordlist import any_of, wordlist
from sessions_app.guidance.entries import RIVAL_SECTIONS
from sessions_app.guidance.formats import A_NUMBER, COUNTED_AS_BULLETS, formats_in
from sessions_app.models import Answer, Guidance
from sessions_app.reading.contradiction import FACETS
from sessions_app.reading.message import Message
from sessions_app.reading.protocol import Act, Part

UNITS = (COUNTED_AS_BULLETS | wordlist("bullet_point bullet_points"), wordlist("sentence sentences"), wordlist("words"))
CHOICES = [frozenset().union(*groups) for groups in FACETS.values()]
_OPENER = r"(?:(?:actually|ok|okay|no|sorry|hmm|wait|please|on\ second\ thoughts?)\W+)"
_TERSE = re.compile(
    rf"""\W*(?:{_OPENER}*(?:let['’]?s\ )?(?:make\ (?:it|that|them)|change\ (?:it|that)\ to|I\ meant)\ |{_OPENER}+
    |(?=.*\ instead))(?P<value>[\w-]+(?:[.,]\d+)*)(?:\ (?P<unit>{any_of(frozenset().union(*UNITS))}))?
    (?:,?\ (?:instead|please|then))*[.!\s]*""",
    re.IGNORECASE | re.VERBOSE,
)
_WISH = re.compile(
    r"""^\W*(?:(?:actually|ok|okay|no|now|sorry|hmm|please|let['’]?s|on\ second\ thoughts?)\W+)*
    (?:make\ (?:it|that|them)|(?:change|switch|bump|cut|go|take)\b[\w\ ]{0,14}\ (?:to|with))\ \S+
    (?:\ (?:instead|please|then|now|from\ now\ on|going\ forward))*\W*$""",
    re.IGNORECASE | re.VERBOSE,
)


def with_amendments(message: Message, entries: Sequence[Guidance], last: Answer | None) -> Message:
    """An amendment becomes the entry that it means, in full. `last` is the turn before."""
    # In a later sentence, "that" would be something in the message itself.
    terse = _TERSE.fullmatch(message.parts[0].text) if message.parts else None
    if terse is None or last is None:
        return message
    just_taught = {each["id"] for each in last.details.get("learned", ())}
    for entry in reversed(entries):
        is_near = entry.pk in just_taught or (formats_in(entry.content) and not _is_in_the_way(last, terse["unit"]))
        if is_near and entry.section in RIVAL_SECTIONS and (content := amended(entry.content, **terse.groupdict())):
            return replace(message, parts=(Part(content, Act(entry.section), 1), *message.parts[1:]))
    return message


def in_full(part: Part, entries: Iterable[Guidance]) -> Part:
    """For one that was read as lasting: "Switch to five from now on" is the latest format, with five as its count."""
    contents = (recounted(part.text, entry.content) for entry in reversed(list(entries)))
    return replace(part, text=next(filter(None, contents), part.text))


def recounted(instruction: str, earlier: str) -> str | None:
    counts = A_NUMBER.findall(instruction)
    is_recount = _WISH.match(instruction) and len(counts) == 1 and formats_in(earlier)
    return amended(earlier, counts[0], None) if is_recount else None


def amended(content: str, value: str, unit: str | None) -> str | None:
    """The content with this value in place of its only one of that kind."""
    if A_NUMBER.fullmatch(value) or re.fullmatch(r"\d[\d.,]*", value):
        names = next((names for names in UNITS if unit and unit.lower() in names), None)
        counts = rf"(?=[-\ ](?:[a-z]+\ )?{any_of(names)}\b)" if names else ""
        kind = rf"(?:\d+(?:[.,]\d+)+|\d{{5,}}|{A_NUMBER.pattern}){counts}"
    elif not unit and (choices := next((each for each in CHOICES if value.lower() in each), None)):
        kind = rf"\b{any_of(choices)}\b"
    else:
        return None
    changed, found = re.subn(kind, value, content, flags=re.IGNORECASE | re.VERBOSE)
    return changed if found == 1 else None


def _is_in_the_way(last: Answer, unit: str | None) -> bool:
    """Whether the turn before has a format, or for a bare value anything at all, that "that" is nearer to."""
    if formats_in(last.query) and not last.details.get("learned"):
        return True
    return not unit and bool(last.document_id or A_NUMBER.search(f"{last.query} {last.value}"))
