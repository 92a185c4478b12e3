"""Cutting text into sentences, by offset, in linear time."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

from language.extracting.words import Span

LONGEST_SENTENCE = 700
LONGEST_QUOTATION = 240
WINDOW = 20_000

# Abbreviations that the library lacks, or heeds only before a small letter.
_ABBREVIATED = re.compile(r"\b(?i:approx|incl|excl|esp|etc|ext|tel|ref|max|min|dept|est|ca|vs|cf)\.(?= +[^\sA-Z])")
# And everyday words that it takes for abbreviations.
_NO_ABBREVIATION = re.compile(r"\b(?:me|[Oo]k|no|May|miss|fed|\d ?(?:min|sec|mm|m|g)|km/h|m/s)\.(?= +[^\W\d])")
_NUMBERING = re.compile(r"\W*\d{1,3}\.\s*")
_SMALL_START = re.compile(r"(?:(?<=\w\w\.)(?<!\.\w\w\.)|(?<=\d\.)|(?<=[!?]))\s+[a-z]")
# A stop with more of them, the end of an emphasis or a footnote's number after it.
_TRAILED = re.compile(r"[!?]{2,}|[.!?](?:[*_]{1,3}|(?:\[\d{1,3}\]){1,9})(?= |$)")
# What is struck out, hidden, code or a link is known for that only while it is whole.
_UNBROKEN = re.compile(
    r"~~[^~]{1,600}~~|%%[^%]{1,600}%%|`[^`]{1,300}`"
    r"|!?\[[^\[\]]{1,200}\]\([^()]{1,300}\)|!?\[\[[^\[\]]{1,300}\]\]"
)
_UNFIT = re.compile(r"[\s\ud800-\udfff]")
_ENCLOSED = re.compile(r'"[^"]*"|“[^“”]*”|\([^()]*\)')


def sentence_spans(text: str) -> Iterator[Span]:
    """Each sentence without its outer white space, in pieces if it is endless. Together they hold every word."""
    start = 0
    for end in _ends(_shadow(text)):
        if end == len(text) or not _NUMBERING.fullmatch(text, start, end):
            yield from bounded(text, start, end)
            start = end


def _shadow(text: str) -> str:
    """The text as the library should see it, letter for letter.

    It goes on past a stop before a small letter, which is how chat is typed, and never cuts inside a quotation.
    """
    text = _UNBROKEN.sub(lambda found: "X" * len(found[0]), _UNFIT.sub(" ", text))
    text = _ABBREVIATED.sub(_unstopped, text)
    text = _NO_ABBREVIATION.sub(lambda found: found[0][:-1] + "!", text)
    text = _ENCLOSED.sub(lambda found: found[0] if len(found[0]) < LONGEST_QUOTATION else f" {found[0][1:-1]} ", text)
    text = _TRAILED.sub(lambda found: found[0][0].rjust(len(found[0])), text)
    return _SMALL_START.sub(lambda found: found[0].upper(), text)


def _unstopped(found: re.Match[str]) -> str:
    return found[0][:-1] + " "


def _ends(text: str) -> Iterator[int]:
    start = 0
    while start < len(text):
        window = text[start : start + WINDOW]
        ends = [start + each["end_index"] for each in get_sentence_boundaries("en", window)][:-1]
        if start + WINDOW >= len(text):
            ends.append(len(text))
        elif not ends:
            ends.append(start + (window.rfind(" ") + 1 or WINDOW))
        yield from ends
        start = ends[-1]


def bounded(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without its outer white space, in pieces if it is endless."""
    while start < end:
        if text[start].isspace():
            start += 1
            continue
        cut = end
        if end - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            breaks = (text.rfind(mark, start + LONGEST_SENTENCE // 2, limit) for mark in (". ", "; ", ", ", "，", " "))
            cut = next((place + 1 for place in breaks if place > 0), limit)
        yield start, start + len(text[start:cut].rstrip())
        start = cut
