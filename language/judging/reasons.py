"""Saying, from the real difference between two statements, why they clash."""

import re
from difflib import SequenceMatcher

from language.engine.protocols import Statement
from language.extracting.values import Agreement, Kind, compare_values, values_in
from language.judging.sameness import unshared_names

MOST_QUOTED_WORDS = 8
MOST_COMPARED_WORDS = 120
LEAST_SHARED_WORDING = 0.5

KIND_NAMES = {
    Kind.MONEY: "amounts",
    Kind.PERCENTAGE: "percentages",
    Kind.MEASURE: "measurements",
    Kind.DURATION: "lengths of time",
    Kind.DATE: "dates",
    Kind.TIME: "times",
}
NEGATION = re.compile(r"\b(?:not|never|no|cannot|none|neither)\b|n['’]t\b", re.IGNORECASE)


def for_conflict(earlier: Statement, later: Statement) -> str:
    return _difference(earlier, later) or "They cannot both be true as stated."


def for_update(earlier: Statement, later: Statement) -> str:
    return f"The later statement reports a change. {_difference(earlier, later)}".strip()


def _difference(earlier: Statement, later: Statement) -> str:
    a, b = earlier.text, later.text
    values = compare_values(a, b)
    if values.agreement is Agreement.DIFFERENT:
        theirs = [value for value in values_in(b) if value.text in values.only_b]
        for mine in values_in(a):
            for other in theirs:
                if mine.text in values.only_a and mine.kind is other.kind:
                    return f"They give different {KIND_NAMES.get(mine.kind, 'numbers')}: {mine.text} and {other.text}."
        return f"They give different values: {values.only_a[0]} and {values.only_b[0]}."
    if bool(NEGATION.search(a)) != bool(NEGATION.search(b)):
        return "One denies what the other states."
    only_a, only_b = unshared_names(earlier, later), unshared_names(later, earlier)
    if only_a and only_b:
        return f"One names {only_a[0]} where the other names {only_b[0]}."
    return _different_words(a, b)


def _different_words(a: str, b: str) -> str:
    first, second = ([word.strip(".,;:!?") for word in text.split()[:MOST_COMPARED_WORDS]] for text in (a, b))
    matcher = SequenceMatcher(None, [word.casefold() for word in first], [word.casefold() for word in second])
    swaps = [(first[i:j], second[k:m]) for change, i, j, k, m in matcher.get_opcodes() if change == "replace"]
    if len(swaps) != 1 or matcher.ratio() < LEAST_SHARED_WORDING or max(map(len, swaps[0])) > MOST_QUOTED_WORDS:
        return ""
    return f"One says “{' '.join(swaps[0][0])}” where the other says “{' '.join(swaps[0][1])}”."
