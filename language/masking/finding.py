"""Where a text holds secrets. RE2 never backtracks, so the cost is linear whatever the text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import re2

from language.masking import rules

Span = tuple[int, int]

# No secret is without one of these, and most texts are.
_MAY_HOLD_ONE = re.compile(r"[A-Za-z0-9_+/=.-]{16}|://")
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_REST_OF_TOKEN = re.compile(rb"[\w-]*")
# A slug, an order number, YOUR_API_KEY_HERE or a strand of DNA can have a token's prefix and length.
_NOT_A_TOKEN = re.compile(rb"(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|\d{1,15})(?:[-_.]|\Z))++|(?!AKIA)[A-Z]+")
_COMMIT = re.compile(rb"[0-9a-f]+")
# A mask, or a variable that stands for the password.
_NOT_A_PASSWORD = re.compile(rb"\*+|\[secret(?:-[0-9a-f]{8})?\]|\$[A-Z_]+|\$\{\w+\}|\{\{?[\w.]+\}?\}|<[\w-]+>")


def secrets_in(text: str) -> list[Span]:
    """In order, and apart from each other."""
    if not _MAY_HOLD_ONE.search(text):
        return []
    data = _WIDE_SPACE.sub(" ", text).encode("ascii", "replace")  # A byte for each character, so offsets agree.
    passwords = (span for span in _spans(rules.PASSWORDS, data) if not _NOT_A_PASSWORD.fullmatch(data, *span))
    paired = (span for span in _spans(rules.AFTER_AWS_ID, data) if not _COMMIT.fullmatch(data, *span))
    return merged([*_spans(rules.PRIVATE_KEYS, data), *passwords, *paired, *_tokens(data)])


def merged(spans: Iterable[Span]) -> list[Span]:
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start <= apart[-1][1]:
            apart[-1] = (apart[-1][0], max(end, apart[-1][1]))
        else:
            apart.append((start, end))
    return apart


def _tokens(data: bytes) -> Iterator[Span]:
    formats = _formats()
    for index in formats.Match(data, potential=True) or ():
        pattern, at = formats.re(index), 0
        while found := pattern.search(data, at):
            start, end = found.span(1)
            at = _REST_OF_TOKEN.match(data, end).end()  # type: ignore[union-attr]
            if not _NOT_A_TOKEN.fullmatch(data, start, at):
                yield start, at


def _spans(patterns: tuple[str, ...], data: bytes) -> Iterator[Span]:
    return (found.span(1) for pattern in _compiled(patterns) for found in pattern.finditer(data))


@cache
def _compiled(patterns: tuple[str, ...]) -> list[re2._Regexp]:
    return [re2.compile(pattern.encode(), rules.OPTIONS) for pattern in patterns]


@cache
def _formats() -> re2.Filter:
    """One pass over a text tells which patterns' fixed parts it has. Only those are run."""
    formats = re2.Filter()
    for pattern in rules.token_patterns():
        formats.Add(pattern.encode(), rules.OPTIONS)
    formats.Compile()
    return formats
