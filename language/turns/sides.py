"""Which of the sides on offer a reply names: by a value, by its own words or its source, or by its place."""

from collections.abc import Sequence

from language.extracting.values import Agreement, Kind, compare_values, values_in
from language.turns.protocol import Act, Part, Side
from language.words import terms

PLACES = {"former": slice(1), "latter": slice(-1, None), "last": slice(-1, None), "both": slice(2), "all": slice(None)}
PLACES |= {"earlier": slice(1), "older": slice(1), "later": slice(-1, None), "newer": slice(-1, None)}
# Where the sides hold counts as small as this, "2" may be a third value as well as the second side.
SMALL_COUNT = 50


def sides_named(part: Part, sides: Sequence[Side]) -> list[int]:
    """Their indexes. Empty if it names none, or can be read in two ways."""
    readings = [found for found in (_by_words(part, sides), _by_place(part, sides)) if found]
    return readings[0] if readings and readings[0] == readings[-1] else []


def restates(part: Part, sides: Sequence[Side]) -> bool:
    """Whether it says one side in full, the point as well as the value, and so is a statement in its own right."""
    point = set.intersection(*(set(terms(side.text)) for side in sides)) - set(terms(part.target))
    point -= {term for side in sides for value in values_in(side.text) for term in terms(value.text)}
    return bool(point & set(terms(part.text))) and bool(_by_words(part, [Side(side.text, "") for side in sides]))


def is_another_value(part: Part, sides: Sequence[Side]) -> bool:
    """Whether it gives something that could stand where the sides differ, and is no failed try at naming one."""
    values = [value for value in values_in(part.target) if value.kind != Kind.ORDINAL]
    if not any(compare_values(sides[0].text, side.text).agreement == Agreement.DIFFERENT for side in sides[1:]):
        return part.act == Act.CORRECT and not values and part.target[:1].isupper()
    is_bare = any(value.text == part.target and len(value.text) > 1 for value in values)
    return is_bare or (part.act == Act.CORRECT and bool(values))


def _by_words(part: Part, sides: Sequence[Side]) -> list[int]:
    values = values_in(part.target)
    said = set(terms(part.target)) - set(terms(" ".join(value.text for value in values)))
    held = [set(terms(f"{side.text} {side.source}")) for side in sides]
    common = set.intersection(*held) if len(held) > 1 else set()
    scores = []
    for side, words in zip(sides, held, strict=True):
        has_values = all(_has_value(side, value.text) for value in values)
        # A correction may be a new name that shares a word with a side.
        fits = has_values and (said <= words or part.act != Act.CORRECT)
        scores.append(fits * (len(values) + len((said & words) - common)))
    best = [at for at, score in enumerate(scores) if score and score == max(scores)]
    return best if len(best) == 1 else []


def _has_value(side: Side, value: str) -> bool:
    comparison = compare_values(value, side.text)
    is_equal = comparison.agreement != Agreement.ABSENT and not comparison.only_a
    return is_equal or any(set(terms(value)) <= set(terms(text)) for text in (side.text, side.source))


def _by_place(part: Part, sides: Sequence[Side]) -> list[int]:
    places, words = list(range(len(sides))), part.target.lower().split()
    if named := next((PLACES[word] for word in words if word in PLACES), None):
        return places[named] if part.act != Act.CORRECT or len(words) <= 3 else []
    counts = (value for side in sides for value in values_in(side.text) if value.kind == Kind.NUMBER)
    has_counts = any(value.amount < SMALL_COUNT for value in counts)
    is_terse = part.act != Act.CORRECT or len(part.text.split()) <= 2
    for value in values_in(part.target)[:1]:
        is_place = value.kind == Kind.ORDINAL or (value.kind == Kind.NUMBER and not has_counts and is_terse)
        if is_place and value.amount - 1 in places:
            return [int(value.amount) - 1]
    return []
