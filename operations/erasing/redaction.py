"""Finding erased words in text that has no link to their document: a question, a reason, a title."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from language.extracting.wordlist import wordlist
from language.words import STOP_WORDS
from memory.models import ERASED, Claim, Document

SHORTEST_WORD = 3
# Text with this many of the erased words repeats the document, even if each of them is an everyday word.
WORDS_THAT_QUOTE = 3
# In JSON only these hold people's words. A date or a state must stay readable even if it matches an erased word.
WORDED_KEYS = wordlist(
    "text quote subject relation object source sources speaker external_id reason cause error content"
)
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")


@dataclass(frozen=True)
class Redaction:
    words: frozenset[str]  # Those that only the erased documents held.
    telling: frozenset[str]  # Of these, the names, figures and values. One is enough to give a text away.

    @classmethod
    def of(cls, erased: QuerySet[Document], kept: QuerySet[Document]) -> "Redaction":
        said = erased.values_list("text", "source", "speaker", "external_id")
        words = {word for row in said for word in _words(row) if len(word) >= SHORTEST_WORD}
        words -= STOP_WORDS | _words([ERASED])
        for row in kept.values_list("text", "source", "speaker", "external_id").iterator(50):
            words -= _words(row)
        telling = {word for word in words if not word.isalpha()} | _words(erased.values_list("speaker", flat=True))
        for names, value in Claim.objects.filter(document__in=erased).values_list("names", "object"):
            telling |= _words([*names, value])
        return cls(frozenset(words), frozenset(telling & words))

    def touches(self, text: str) -> bool:
        found = _words([text]) & self.words
        return len(found) >= WORDS_THAT_QUOTE or not found.isdisjoint(self.telling)

    def apply(self, value: Any, key: object = "text") -> Any:
        """Text, or JSON that holds text."""
        if isinstance(value, list):
            return [self.apply(each, key) for each in value]
        if isinstance(value, dict):
            return {key: self.apply(each, key) for key, each in value.items()}
        if isinstance(value, str) and key in WORDED_KEYS and self.touches(value):
            return _WORD.sub(lambda word: ERASED if word[0].casefold() in self.words else word[0], value)
        return value

    def apply_to(self, rows: QuerySet[Any], *fields: str) -> None:
        limits = [rows.model._meta.get_field(name).max_length for name in fields]
        for pk, *values in list(rows.values_list("pk", *fields)):
            if (redacted := self.apply(values)) != values:
                fitted = [value[:limit] if limit else value for value, limit in zip(redacted, limits, strict=True)]
                rows.model._default_manager.filter(pk=pk).update(**dict(zip(fields, fitted, strict=True)))


def _words(texts: Iterable[str]) -> set[str]:
    return {word.casefold() for text in texts for word in _WORD.findall(text)}
