"""What the screen knows of a pair: the search's scores, and what code can count."""

import math
from dataclasses import dataclass

import numpy as np

from language.engine.protocols import Search, Statement, Vectors
from language.extracting.values import values_in
from language.words import terms


@dataclass(frozen=True)
class Profile:
    """What is worked out once for each statement."""

    own: frozenset[str]
    around: frozenset[str]  # Those that only its surroundings hold.
    labels: frozenset[str]
    header: frozenset[str]
    row: frozenset[str]
    names: frozenset[str]
    values: frozenset[tuple[object, ...]]
    kinds: frozenset[object]
    speaker: str

    @classmethod
    def of(cls, statement: Statement) -> "Profile":
        text, around = statement.text, statement.surroundings
        names = " ".join(word for word in text.split()[1:] if not word.islower())
        worded = (text, f"{around.words} {around.speaker}", " ".join(around.labels), around.header, around.row, names)
        own, near, *parts = (frozenset(terms(each)) for each in worded)
        values = frozenset((each.kind, round(each.amount, 3), each.unit, each.days) for each in values_in(text))
        kinds = frozenset(each[0] for each in values)
        return cls(own, near - own, parts[0], parts[1], parts[2], parts[3], values, kinds, around.speaker)


def features(search: Search, new: Profile, found: list[Profile], changes: list[float]) -> Vectors:
    """A row for each statement found. `changes` is the chance that the later of each pair words a change."""
    rarity, similarity = search.rarity, np.array(search.similarities)
    total = sum(rarity[term] for term in new.own) or 1

    def weight(one: frozenset[str], other: frozenset[str]) -> float:
        return sum(rarity[term] for term in one & other)

    shared = np.array([weight(new.own, each.own) for each in found])
    lent = np.array([weight(new.own, each.around) for each in found])
    borrowed = np.array([weight(new.around - new.labels, each.own) for each in found])
    closeness = similarity + (shared + lent / 2) / total
    change = np.clip(changes, 1e-4, 1 - 1e-4)
    relative = [
        *(similarity, shared / total, lent / total, *np.log1p([shared, lent, borrowed]), np.log(change / (1 - change))),
        *(column for score in (similarity, closeness) for column in _standing(score)),
        np.full(len(found), math.log(len(found))),
        np.array(search.are_own) & (not new.speaker),
    ]
    counted = [(max((rarity[term] for term in new.own & each.own), default=0), *_counted(new, each)) for each in found]
    return np.hstack([np.array(relative).T, counted]).astype(np.float32)


def _standing(scores: Vectors) -> list[Vectors]:
    """Each score's rank, and its distance from the best and from the usual."""
    return [np.log1p((scores[:, None] < scores).sum(1)), scores.max() - scores, scores - scores.mean()]


def _counted(a: Profile, b: Profile) -> tuple[float, ...]:
    differing = {each[0] for each in a.values - b.values} & {each[0] for each in b.values - a.values}
    return (
        *(len(a.own & b.own) / (len(each.own) or 1) for each in (a, b)),
        *(math.log1p(len(each.own)) for each in (a, b)),
        *(_alike(getattr(a, part), getattr(b, part)) for part in ("labels", "header", "row", "names", "kinds")),
        *(bool(getattr(each, part)) for part in ("header", "values", "speaker") for each in (a, b)),
        bool(a.header and b.header),
        bool(a.row) and a.row <= b.own,
        bool(b.row) and b.row <= a.own,
        bool(differing),
        bool(a.values & b.values),
        bool(a.names - b.own) and bool(b.names - a.own),
        bool(a.speaker) and a.speaker == b.speaker,
    )


def _alike(one: frozenset[object], other: frozenset[object]) -> float:
    return len(one & other) / (len(one | other) or 1)
