"""From the reader's token scores to the words of a short answer."""

from collections.abc import Sequence

import numpy as np

from language.engine.protocols import Vectors
from language.extracting.local import shared_tagger
from language.extracting.values import values_in

MAX_SPAN_TOKENS = 24
LOOSE_ENDS = " \t\n,;:"
BRACKETS = (("(", ")"), ("[", "]"), ("“", "”"))
BEFORE_A_NOUN = ("det", "amod", "compound", "nummod", "nmod", "quantmod")
MOST_WORDS_ADDED = 3


def best_span(text: str, scores: Vectors, offsets: Sequence[tuple[int, int]], *, whole_phrase: bool) -> str:
    """`scores` has two rows: each token as the start, and as the end. Tokens before the text have negative offsets."""
    offsets = [(max(start, 0), max(end, 0)) for start, end in offsets]
    is_blank = [not text[start:end].strip() for start, end in offsets]
    if all(is_blank):
        return ""
    spans = np.add.outer(*np.where(is_blank, -1e5, scores))
    allowed = np.tril(np.triu(np.ones(spans.shape, dtype=bool)), MAX_SPAN_TOKENS - 1)
    first, last = divmod(int(np.where(allowed, spans, -np.inf).argmax()), len(offsets))
    start, end = offsets[first][0], offsets[last][1]
    # A token may be a piece of a word. Scripts that are written without spaces have no such edge to reach for.
    while start > 0 and _is_one_word(text[start - 1 : start + 1]):
        start -= 1
    while 0 < end < len(text) and _is_one_word(text[end - 1 : end + 1]):
        end += 1
    if whole_phrase and max(text[start:end], default="") < "\u0590":
        start, end = _noun_phrase(text, *_whole_values(text, start, end))
    return _trim(text[start:end])


def _whole_values(text: str, start: int, end: int) -> tuple[int, int]:
    """A number keeps its unit and its bound."""
    touched = [value for value in values_in(text) if value.start < end and start < value.end]
    return min([start, *(value.start for value in touched)]), max([end, *(value.end for value in touched)])


def _noun_phrase(text: str, start: int, end: int) -> tuple[int, int]:
    """A modifier keeps its noun, and a noun its modifiers: "three epicentres", not "three"."""
    (parse,) = shared_tagger().parse([text])
    inside = [word for word in parse.words if word.start < end and start < word.end]
    if not inside:
        return start, end
    first, last = inside[0], inside[-1]
    top = next((word for word in inside if word.head not in inside), last)
    while (
        top.dep in BEFORE_A_NOUN and top.head is not top and 0 < top.head.index - inside[-1].index <= MOST_WORDS_ADDED
    ):
        last = top = top.head
    for word in reversed(parse.words[max(first.index - MOST_WORDS_ADDED, 0) : first.index]):
        if word.dep not in BEFORE_A_NOUN or not word.index < word.head.index <= last.index:
            break
        first = word
    return min(start, first.start), max(end, last.end)


def _is_one_word(characters: str) -> bool:
    return characters.isalnum() and max(characters) < "\u0590"


def _trim(span: str) -> str:
    span = span.strip(LOOSE_ENDS)
    if span.endswith(".") and "." not in span.split()[-1][-3:-1]:  # The stop of "U.S." belongs to it.
        span = span[:-1]
    for opening, closing in BRACKETS:
        if span.count(opening) > span.count(closing):
            span = span[1:] if span.startswith(opening) else span + closing
        elif span.count(opening) < span.count(closing):
            span = span.removesuffix(closing)
    return span.strip(LOOSE_ENDS)
