"""What a search hands to the screen."""

import math
from collections.abc import Callable

from language.engine.protocols import Statement
from language.words import terms

CANDIDATES = 20
SEARCHED = CANDIDATES + 8
"""A few are passed over, such as the other cells of a claim's row."""


def words_of(statement: Statement) -> list[str]:
    around = statement.surroundings
    return terms(f"{statement.text} {around.words} {around.speaker}")


def rarities(statement: Statement, frequency: Callable[[str], int], among: int) -> dict[str, float]:
    """For each word of the statement and its surroundings, from 0 to 1, whatever the size of the dataset."""
    rarest = math.log(1 + (among + 1) / 1.5)
    return {term: min(math.log(1 + (among + 1) / (frequency(term) + 0.5)) / rarest, 1) for term in words_of(statement)}
