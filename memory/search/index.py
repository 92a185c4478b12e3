"""An in-memory index of vectors and words. It ranks alike on every database, by one dataset's own statistics."""

import copy
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from memory.engine.protocols import Vectors
from memory.search.words import terms, wording

BYTES_PER_ROW_OF_WORDS = 1000


class Index:
    def __init__(self) -> None:
        self.ids: list[int] = []
        self._rows: dict[int, int] = {}
        self._texts: list[str] = []
        self._vectors: Vectors = np.zeros((0, 0), np.float32)
        self._states: NDArray[np.str_] = np.zeros(0, "U12")
        self._postings: dict[str, set[int]] = defaultdict(set)
        self._wordings: dict[str, set[int]] = defaultdict(set)

    @property
    def size_in_bytes(self) -> int:
        return self._vectors.nbytes + len(self.ids) * BYTES_PER_ROW_OF_WORDS

    def put(self, pk: int, text: str, vector: Vectors, state: str) -> None:
        row = self._rows.setdefault(pk, len(self.ids))
        if row == len(self.ids):
            self._grow(len(vector))
            self.ids.append(pk)
            self._texts.append("")
        if text != self._texts[row]:
            for term in terms(self._texts[row]):
                _discard(self._postings, term, row)
            _discard(self._wordings, wording(self._texts[row]), pk)
            for term in terms(text):
                self._postings[term].add(row)
            self._wordings[wording(text)].add(pk)
            self._texts[row] = text
        self._vectors[row], self._states[row] = vector, state

    def with_states(self, states: Mapping[int, str]) -> "Index":
        """The same index, for reading only, with these texts in other states."""
        other = copy.copy(self)
        other._states = self._states.copy()
        for pk in states.keys() & self._rows.keys():
            other._states[self._rows[pk]] = states[pk]
        return other

    def in_states(self, ids: Iterable[int], states: Collection[str]) -> list[int]:
        return [pk for pk in ids if pk in self._rows and self._states[self._rows[pk]] in states]

    def closeness(self, text: str, vector: Vectors, ids: Collection[int]) -> list[float]:
        """As in `nearest`, for the ids given."""
        rows = [self._rows[pk] for pk in ids]
        return list(map(float, (self._vectors[rows] @ vector + self._overlap(terms(text))[rows]) / 2)) if rows else []

    def worded_as(self, text: str) -> set[int]:
        return set(self._wordings.get(wording(text), ()))

    def frequency(self, term: str) -> int:
        return len(self._postings.get(term, ()))

    def rarity(self, term: str) -> float:
        return math.log(1 + (len(self.ids) + 1) / (self.frequency(term) + 0.5))

    def with_all(self, words: Collection[str], states: Collection[str]) -> list[int]:
        """The ids of the texts that hold every one of these terms."""
        postings = sorted((self._postings.get(term, set()) for term in words), key=len)
        rows = set.intersection(*postings) if postings else set()
        return [self.ids[row] for row in sorted(rows) if self._states[row] in states]

    def nearest(self, text: str, vector: Vectors, states: Collection[str], count: int) -> list[tuple[int, float]]:
        """The best few as (id, closeness). Closeness is the mean of similarity and of the share of the text's words,
        weighted by rarity, that the other holds: so a shared name counts even where the meaning is far."""
        size = len(self.ids)
        if not size:
            return []
        closeness = (self._vectors[:size] @ vector + self._overlap(terms(text))) / 2
        rows = np.flatnonzero(np.isin(self._states[:size], list(states)))
        # Reversed, so that of two equal texts the later comes first.
        best = rows[np.argsort(closeness[rows], kind="stable")[::-1][:count]]
        return [(self.ids[row], float(closeness[row])) for row in best]

    def _overlap(self, words: Iterable[str]) -> Vectors:
        shared = np.zeros(len(self.ids), np.float32)
        # A word that nothing holds weighs as much as the rarest that something does.
        weights = {term: min(self.rarity(term), math.log(1 + (len(self.ids) + 1) / 1.5)) for term in words}
        for term, weight in weights.items():
            shared[list(self._postings.get(term, ()))] += weight
        return shared / np.float32(sum(weights.values()) or 1)

    def _grow(self, dimensions: int) -> None:
        size = len(self.ids)
        if size == len(self._vectors):
            vectors, states = np.zeros((2 * size + 8, dimensions), np.float32), np.zeros(2 * size + 8, "U12")
            if size:
                vectors[:size], states[:size] = self._vectors, self._states
            self._vectors, self._states = vectors, states


def _discard(sets: dict[str, set[int]], key: str, member: int) -> None:
    """The key goes with its last member, or the index would keep erased words."""
    sets[key].discard(member)
    if not sets[key]:
        del sets[key]
