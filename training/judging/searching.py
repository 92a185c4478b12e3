"""Searching a folder as the server does: each claim among those before it."""

from collections.abc import Iterator
from dataclasses import dataclass

from language.engine.placed import vectors_of
from language.engine.protocols import Embedder, Search
from language.judging.searches import CANDIDATES, SEARCHED, rarities
from memory.search.index import Index
from training.examples import Example, dice, some
from training.judging import pairs
from training.judging.folders import Placed, Read, Said

POOLS = (1,) * 500 + (4,) * 100 + (25,) * 16 + (150,) * 3
MARKS = {"update": "u", "conflict": "d", "same": "="}


@dataclass(frozen=True)
class Found:
    claim: int
    others: list[int]
    search: Search


def searched(read: Read, embedder: Embedder) -> Iterator[Found]:
    statements = [each.statement for each in read.claims]
    index = Index()
    vectors = vectors_of(embedder, statements)
    for at, (statement, vector) in enumerate(zip(statements, vectors, strict=True)):
        nearest = index.nearest(statement.text, vector, ["alive"], SEARCHED)
        others = [other for other, _ in nearest if not read.stand_together(at, other)][:CANDIDATES]
        if others:
            found, rarity = tuple(statements[each] for each in others), rarities(statement, index.frequency, len(index))
            similarities = tuple(index.similarities(vector, others))
            are_own = tuple(read.claims[each].file == read.claims[at].file for each in others)
            yield Found(at, others, Search(statement, found, similarities, (False,) * len(others), are_own, rarity))
        index.put(at, statement.text, vector, "alive", around=statement.surroundings.words)


def pools() -> Iterator[Read]:
    """Datasets of plain statements, from two to hundreds, so that the screen also knows what those look like."""
    written = list(pairs.written())
    for_validation = {each.group for each in written if Example("", "", "", each.group, "").for_validation}
    sides = {side: [each for each in written if (each.group in for_validation) == side] for side in (False, True)}
    for number, size in enumerate(POOLS):
        read = Read(f"pool {number}", "written")
        chosen = some(sides[read.is_held_aside], size, dice(read.name))
        stated = [*(each.earlier for each in chosen), *(each.later for each in chosen)]
        is_one_document = number % 4 == 0
        read.claims = [Said(each, "" if is_one_document else str(at), 10 * at) for at, each in enumerate(stated)]
        read.marks = [
            Placed(MARKS[each.label], (at,), (size + at,), False)
            for at, each in enumerate(chosen)
            if each.label in MARKS
        ]
        yield read
