"""Saying, from the real difference between two statements, why they clash."""

import re
from difflib import SequenceMatcher

from language.engine.protocols import Statement
from language.extracting.names import name_key
from language.extracting.values import Agreement, Kind, compare_values, values_in
from language.extracting.wordlist import any_of, wordlist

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
CHANGE_CUES = wordlist(
    """now no_longer any_more anymore these_days nowadays from_now_on instead correction corrected actually outdated
    took_over taken_over takes_over replaced replaces succeeded succeeds stepped_down resigned retired left quit
    moved switched changed renamed reassigned rescheduled postponed extended raised increased reduced cut lowered
    revised updated cancelled canceled stopped gave_up given_up appointed promoted sold"""
)

CHANGE_CUE = re.compile(rf"\b{any_of(CHANGE_CUES)}\b", re.IGNORECASE)
NEGATION = re.compile(r"\b(?:not|never|no|cannot|none|neither)\b|n['’]t\b", re.IGNORECASE)


def for_conflict(earlier: Statement, later: Statement) -> str:
    return _difference(earlier, later) or "They cannot both be true as stated."


def for_update(earlier: Statement, later: Statement) -> str:
    cue = CHANGE_CUE.search(later.text)
    change = "The later statement reports a change" + (f" (“{cue[0].lower()}”)." if cue else ".")
    return f"{change} {_difference(earlier, later)}".strip()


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


def unshared_names(statement: Statement, other: Statement) -> list[str]:
    """The entities of `statement` that `other` does not mention, in full or by a part of the name."""
    words = set(re.findall(r"\w+", other.text.casefold()))
    keys = [set(name_key(name).split()) for name in other.entities]
    return [
        name
        for name in statement.entities
        if not (mine := set(name_key(name).split())) <= words and not any(mine <= key or key <= mine for key in keys)
    ]


def _different_words(a: str, b: str) -> str:
    first, second = ([word.strip(".,;:!?") for word in text.split()[:MOST_COMPARED_WORDS]] for text in (a, b))
    matcher = SequenceMatcher(None, [word.casefold() for word in first], [word.casefold() for word in second])
    swaps = [(first[i:j], second[k:m]) for change, i, j, k, m in matcher.get_opcodes() if change == "replace"]
    if len(swaps) != 1 or matcher.ratio() < LEAST_SHARED_WORDING or max(map(len, swaps[0])) > MOST_QUOTED_WORDS:
        return ""
    return f"One says “{' '.join(swaps[0][0])}” where the other says “{' '.join(swaps[0][1])}”."
