"""A document's claims as they are aligned, and the pairs that are made of them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from language.blocks import Kind
from language.engine.protocols import Statement
from language.extracting.values import Value, values_in
from language.words import terms

_TOKEN = re.compile(r"\w+|[^\w\s.,;:()'’\"]")
_NUMBERING = re.compile(r"^\d{1,2}(?:\.\d{1,2})*[.)]? ")


@dataclass(frozen=True)
class Entry:
    text: str  # Of a cell, its value alone.
    kind: Kind = Kind.PARAGRAPH
    headings: tuple[str, ...] = ()
    header: str = ""
    row: str = ""

    @classmethod
    def of(cls, statement: Statement, kind: Kind, passage: str) -> "Entry":
        around = statement.surroundings
        return cls(passage if around.row else statement.text, kind, around.headings, around.header, around.row)


class Relation(Enum):
    SAME = auto()
    VALUE = auto()  # The same cell, or the same words, with another value.
    WORDING = auto()  # The same place in other words, which only a judge can compare.
    STAMP = auto()  # Each edition's own date, in a column of its own. Both are true.
    APART = auto()  # Two different places. No link has this.


@dataclass(frozen=True)
class Link:
    earlier: int  # Places among the entries.
    later: int
    relation: Relation


def tokens(text: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(text.casefold()))


def unnumbered(text: str) -> str:
    """Clauses and sections are renumbered whenever one is put in."""
    return _NUMBERING.sub("", text)


def without(values: Iterable[Value], text: str, mark: str = " ") -> str:
    pieces, at = [], 0
    for value in values:
        pieces.append(text[at : value.start])
        at = value.end
    return mark.join([*pieces, text[at:]])


def undated(label: str) -> tuple[str, ...]:
    """Equal for "Fees 2024" and "Fees 2025"."""
    return tokens(without((value for value in values_in(label) if value.days), label))


def sections_of(entries: Sequence[Entry]) -> list[Hashable]:
    """Without the title, which editions often change, and which the judge reads."""
    titles = {entry.headings[0] for entry in entries if entry.headings}

    @cache
    def section(headings: tuple[str, ...]) -> Hashable:
        return tuple(tuple(terms(unnumbered(each))) for each in headings[len(titles) == 1 :])

    return [section(entry.headings) for entry in entries]


Key = Callable[[int], Hashable | None]


class Pairing:
    """Pairs things of two lists, by one key after another. Each is paired once."""

    def __init__(self, earlier: Iterable[int], later: Iterable[int]) -> None:
        self._all = list(earlier), list(later)
        self.earlier, self.later = (dict.fromkeys(side) for side in self._all)  # Those that are left, in order.

    def pair(self, earlier: int, later: int) -> None:
        del self.earlier[earlier], self.later[later]

    def in_turn(self, earlier: Key, later: Key) -> list[tuple[int, int]]:
        """The first that is left with a key goes with the other list's first, and so on."""
        ours, theirs = _grouped(self.earlier, earlier), _grouped(self.later, later)
        return self._paired(pair for key in ours for pair in zip(ours[key], theirs.get(key, ()), strict=False))

    def alone(self, earlier: Key, later: Key) -> list[tuple[int, int]]:
        """Only where nothing else in either list, paired or not, has the key."""
        if not (self.earlier and self.later):
            return []
        ours, theirs = _grouped(self._all[0], earlier), _grouped(self._all[1], later)
        lone = ((ours[key][0], theirs[key][0]) for key in ours if len(ours[key]) == len(theirs.get(key, ())) == 1)
        return self._paired((old, new) for old, new in lone if old in self.earlier and new in self.later)

    def _paired(self, found: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        pairs = list(found)
        for pair in pairs:
            self.pair(*pair)
        return pairs


def _grouped(places: Iterable[int], key: Key) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for at in places:
        if (found := key(at)) is not None:
            groups[found].append(at)
    return groups
