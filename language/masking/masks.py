"""Putting masks in the place of secrets. A mask is never the longer, so a text that fitted its column still does."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from language.masking.finding import Span, merged, secrets_in

MASK = "[secret]"

Tagger = Callable[[str], str]
"""Gives eight hex digits for a secret, so that names which differ only in their secrets stay apart."""

_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Masked:
    text: str
    secrets: tuple[str, ...] = ()
    # For each pass, where each secret was and where its mask is.
    _moves: tuple[list[tuple[Span, Span]], ...] = ()

    def span(self, start: int, end: int) -> Span:
        """Where a span of the original is now. One that held part of a secret holds all of its mask."""
        for moves in self._moves:
            start, end = _moved(moves, start, side=0), _moved(moves, end, side=1)
        return start, end


def mask(text: str, tagger: Tagger | None = None) -> Masked:
    secrets: list[str] = []
    passes: list[list[tuple[Span, Span]]] = []
    while spans := secrets_in(text):
        if passes:  # A mask has uncovered one that was glued to it. Taking whole words ends a chain of those at once.
            spans = _whole_words(text, spans)
        secrets += [text[start:end] for start, end in spans]
        text, moves = _replaced(text, spans, tagger)
        passes.append(moves)
    return Masked(text, tuple(secrets), tuple(passes))


def masked(text: str) -> str:
    return mask(text).text


def mask_for(secret: str, tagger: Tagger | None = None) -> str:
    masks = [f"[secret-{tagger(secret)}]", MASK] if tagger else [MASK]
    return next((each for each in masks if len(each) <= len(secret)), "*" * len(secret))


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with every string in it changed, keys too."""
    if isinstance(value, dict):
        return {each_text(key, change): each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [each_text(item, change) for item in value]
    if isinstance(value, str) and (changed := change(value)) != value:
        return changed
    return value


def _replaced(text: str, spans: Sequence[Span], tagger: Tagger | None) -> tuple[str, list[tuple[Span, Span]]]:
    pieces, moves, at, shift = [], [], 0, 0
    for start, end in spans:
        pieces += [text[at:start], cover := mask_for(text[start:end], tagger)]
        moves.append(((start, end), (start + shift, start + shift + len(cover))))
        at, shift = end, shift + len(cover) - (end - start)
    return "".join([*pieces, text[at:]]), moves


def _moved(moves: Sequence[tuple[Span, Span]], offset: int, side: int) -> int:
    index = bisect_right(moves, offset - 1, key=lambda move: move[0][0]) - 1
    if index < 0:
        return offset
    (_, end), now = moves[index]
    return now[side] if offset < end else offset + now[1] - end


def _whole_words(text: str, spans: Sequence[Span]) -> list[Span]:
    words = [word.span() for word in _WORD.finditer(text)]

    def word_at(offset: int) -> Span:
        return words[max(0, bisect_right(words, offset, key=lambda word: word[0]) - 1)]

    return merged((min(start, word_at(start)[0]), max(end, word_at(end - 1)[1])) for start, end in spans)
