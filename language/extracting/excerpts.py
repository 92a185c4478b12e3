"""Cutting a document into excerpts that a small language model can read in one call."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from language.engine.protocols import Excerpt
from language.extracting.sentences import sentence_spans

# In bytes, which track tokens across scripts far better than characters do.
EXCERPT_BYTES = 1500
LEAD_IN_BYTES = 300
LINE_BYTES = 200

_HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)
_TABLE_HEADER = re.compile(r"^(\|.*)\n\|[ :|-]+$", re.MULTILINE)


def excerpts_of(
    text: str, start: int = 0, *, speaker: str = "", said_on: date | None = None, topic: str = ""
) -> Iterator[Excerpt]:
    """They cover the text from `start` with no gap."""
    while start < len(text):
        window = _first_bytes(text[start : start + EXCERPT_BYTES], EXCERPT_BYTES)
        end = start + (len(window) if start + len(window) == len(text) else _last_break(window))
        before = "\n".join(filter(None, [topic, _what_came_before(text[:start])]))
        yield Excerpt(text[start:end], start, before, speaker, said_on)
        start = end


def halves_of(excerpt: Excerpt) -> list[Excerpt]:
    """Itself alone, if it is one sentence."""
    text = excerpt.text
    breaks = [*(match.end() for match in re.finditer("\n", text.rstrip())), *(a for a, _ in sentence_spans(text))]
    breaks = [place for place in breaks if text[:place].strip()]
    if not breaks:
        return [excerpt]
    cut = min(breaks, key=lambda place: abs(place - len(text) / 2))
    before = f"{excerpt.before}\n{_what_came_before(text[:cut])}".strip()
    return [
        replace(excerpt, text=text[:cut]),
        replace(excerpt, text=text[cut:], start=excerpt.start + cut, before=before),
    ]


def _last_break(window: str) -> int:
    """After a paragraph if that leaves it half full, else a row, a sentence, a line or a word."""
    sentences = [start for start, _ in sentence_spans(window)]
    rows = window.rfind("|\n") + 2
    places = (window.rfind("\n\n") + 2, rows, *sentences[-1:], window.rfind("\n") + 1, window.rfind(" ") + 1)
    return next((place for place in places if place > len(window) // 2), len(window))


def _what_came_before(text: str) -> str:
    """The opening line, the heading and the table header in force, and the last few sentences."""
    lead_in = text[-LEAD_IN_BYTES:].encode()[-LEAD_IN_BYTES:].decode(errors="ignore")
    block = text[text.rfind("\n\n") + 1 :]
    lines = [text.lstrip().partition("\n")[0], *_HEADING.findall(text)[-1:], *_TABLE_HEADER.findall(block)[-1:]]
    kept = [_first_bytes(line, LINE_BYTES) for line in dict.fromkeys(lines) if line not in lead_in]
    return "\n".join([*kept, lead_in]).strip()


def _first_bytes(text: str, size: int) -> str:
    return text[:size].encode()[:size].decode(errors="ignore")
