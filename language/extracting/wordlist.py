"""A compact way to write word lists."""

import re
from collections.abc import Iterable


def wordlist(text: str) -> frozenset[str]:
    """The words of the text. An underscore stands for the space inside a phrase."""
    return frozenset(word.replace("_", " ") for word in text.split())


def any_of(words: Iterable[str]) -> str:
    """A regular expression for any one of the words, trying the longest first."""
    return "(?:" + "|".join(re.escape(word) for word in sorted(words, key=lambda word: (-len(word), word))) + ")"
