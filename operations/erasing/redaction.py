"""Finding erased words in text that stays: a question, a reason, a conclusion.

Text that is linked to something erased loses the words that only the erased documents held. Text with no such link
is left alone, however many words it shares, unless it quotes them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from language.extracting.wordlist import wordlist
from language.words import STOP_WORDS
from memory.models import ERASED

SHORTEST_WORD = 3
# Linked text with this many of the erased words repeats them, even if each is an everyday word.
WORDS_THAT_REPEAT = 3
# A quotation is a whole claim, or this many words in a row. Stop words are not counted.
WORDS_THAT_QUOTE = 6
# In JSON only these hold people's words. A date or a state must stay readable even if it matches an erased word.
WORDED_KEYS = wordlist(
    "text quote subject relation object source sources speaker external_id reason cause error content note"
)
# Chinese and Japanese have no spaces, so each character counts as a word.
_UNSPACED = "぀-ヿ㐀-鿿"
_WORD = re.compile(rf"{re.escape(ERASED)}|[{_UNSPACED}]|\d+(?:[.,]\d+)+|[^\W_{_UNSPACED}]+")
_UNCOUNTED = STOP_WORDS | {ERASED}

Phrase = tuple[str, ...]
Rewrite = Callable[[str], str]


def phrase_of(text: str) -> Phrase:
    return tuple(word for word in map(str.casefold, _WORD.findall(text)) if word not in _UNCOUNTED)


@dataclass(frozen=True)
class Redaction:
    words: frozenset[Phrase] = frozenset()
    telling: frozenset[Phrase] = frozenset()  # The words of names, figures and values. One gives linked text away.
    names: frozenset[Phrase] = frozenset()
    quotations: frozenset[Phrase] = frozenset()

    @classmethod
    def of(
        cls, texts: Iterable[str], claims: Iterable[str], names: Iterable[str], values: Iterable[str]
    ) -> "Redaction":
        written, stated, named = ({*map(phrase_of, each)} for each in (texts, claims, names))
        words = {(word,) for phrase in written | named for word in phrase if len(word) >= SHORTEST_WORD}
        telling = {(word,) for phrase in named | {*map(phrase_of, values)} for word in phrase}
        telling |= {word for word in words if not word[0].isalpha()}
        quotations = {run for phrase in written | stated for run in _runs(phrase)}
        quotations |= {phrase for phrase in written | stated if 1 < len(phrase) < WORDS_THAT_QUOTE}
        named = {phrase for phrase in named if len(phrase) > 1 or phrase in words}
        return cls(frozenset(words), frozenset(telling & words), frozenset(named), frozenset(quotations))

    def __bool__(self) -> bool:
        return bool(self._sought)

    def held_by(self, texts: Iterable[str]) -> set[Phrase]:
        phrases = map(phrase_of, texts if self else ())
        return {phrase[start:end] for phrase in phrases for start, end in self._spans(phrase)}

    def without(self, held: set[Phrase]) -> "Redaction":
        """What another document also says is not the erased ones' alone."""
        parts = ("words", "telling", "names", "quotations")
        return replace(self, **{part: getattr(self, part) - held for part in parts})

    def has_word_of(self, text: str) -> bool:
        return bool(self.held_by([text]))

    def if_linked(self, text: str) -> str:
        found = self.held_by([text])
        repeats = len(found & self.words) >= WORDS_THAT_REPEAT or found & self.telling or found - self.words
        return self._blanked(text) if repeats else text

    def if_named(self, text: str) -> str:
        """For what people said in passing, where a whole name that only the erased documents held is a quotation."""
        found = self.held_by([text])
        return self._blanked(text) if found & self.quotations or found & self.names else text

    def if_quoted(self, text: str) -> str:
        return self._blanked(text) if self.held_by([text]) & self.quotations else text

    @cached_property
    def _sought(self) -> frozenset[Phrase]:
        return self.words | self.names | self.quotations

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        lengths = defaultdict(set)
        for phrase in self._sought:
            lengths[phrase[0]].add(len(phrase))
        return lengths

    def _spans(self, words: Phrase) -> Iterator[tuple[int, int]]:
        for start, word in enumerate(words):
            ends = (start + length for length in self._lengths.get(word, ()))
            yield from ((start, end) for end in ends if end <= len(words) and words[start:end] in self._sought)

    def _blanked(self, text: str) -> str:
        """Neighbouring words go as one, with the stop words between them."""
        words = [word for word in _WORD.finditer(text) if word[0].casefold() not in _UNCOUNTED]
        spans = self._spans(tuple(word[0].casefold() for word in words))
        gone = {at for start, end in spans for at in range(start, end)}
        pieces, done = [], 0
        for at in sorted(gone):
            if at - 1 not in gone:
                pieces += [text[done : words[at].start()], ERASED]
            done = words[at].end()
        return "".join([*pieces, text[done:]])


def rewritten(value: Any, rewrite: Rewrite, key: object = "text") -> Any:
    """Text, or JSON that holds text."""
    if isinstance(value, list):
        return [rewritten(each, rewrite, key) for each in value]
    if isinstance(value, dict):
        return {key: rewritten(each, rewrite, key) for key, each in value.items()}
    return rewrite(value) if isinstance(value, str) and key in WORDED_KEYS else value


def rewrite_rows(rows: QuerySet[Any], rewrite: Rewrite, *fields: str) -> None:
    limits = [rows.model._meta.get_field(name).max_length for name in fields]
    changed = [
        (pk, new)
        for pk, *old in rows.values_list("pk", *fields).iterator(200)
        if (new := rewritten(old, rewrite)) != old
    ]
    for pk, values in changed:
        fitted = [value[:limit] if limit else value for value, limit in zip(values, limits, strict=True)]
        rows.model._default_manager.filter(pk=pk).update(**dict(zip(fields, fitted, strict=True)))


def _runs(phrase: Phrase) -> Iterator[Phrase]:
    return (phrase[at : at + WORDS_THAT_QUOTE] for at in range(len(phrase) - WORDS_THAT_QUOTE + 1))
