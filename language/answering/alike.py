"""Whether two short answers are one."""

from language.extracting.values import Agreement, compare_values
from language.words import terms


def same_value(a: str, b: str) -> bool:
    """Equal, or one a more precise form of the other."""
    agreement = compare_values(a, b).agreement
    if agreement == Agreement.DIFFERENT:
        return False
    first, second = set(terms(a)), set(terms(b))
    have_values = all(compare_values(text, "").agreement != Agreement.ABSENT for text in (a, b))
    return first <= second or second <= first or (agreement != Agreement.ABSENT and have_values)
