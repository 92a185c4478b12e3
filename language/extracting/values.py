"""Numbers, amounts and dates in a text, compared by value and not by spelling."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from text_to_num import alpha2digit

from language.extracting.dates import Day, dates_in, times_in
from language.extracting.units import CURRENCIES, PERCENT, SCALES, UNITS, conversion
from language.extracting.wordlist import any_of, wordlist


class Kind(StrEnum):
    NUMBER = "number"
    ORDINAL = "ordinal"
    MONEY = "money"
    PERCENTAGE = "percentage"
    MEASURE = "measure"
    DURATION = "duration"
    DATE = "date"
    TIME = "time"


class Bound(StrEnum):
    EXACT = ""
    ABOUT = "about"
    MORE_THAN = "more than"
    AT_LEAST = "at least"
    LESS_THAN = "less than"
    AT_MOST = "at most"
    RANGE = "range"


@dataclass(frozen=True)
class Value:
    kind: Kind
    text: str  # The same as source[start:end], with the words of its bound.
    start: int
    end: int
    amount: float = 0  # In base units; a time is in minutes since midnight; a year alone is also a number.
    unit: str = ""  # A currency code, or a base unit such as "meter".
    bound: Bound = Bound.EXACT
    upper: float = 0  # Where a range ends.
    days: tuple[Day, ...] = ()  # The readings of a date.
    written_unit: str = ""


class Agreement(StrEnum):
    ABSENT = "absent"  # Neither text has a value.
    EQUAL = "equal"
    CONTAINED = "contained"  # One text has more values or more precise ones, and none disagrees.
    DIFFERENT = "different"


@dataclass(frozen=True)
class Comparison:
    """`only_a` and `only_b` are the values, as written, that nothing in the other text agrees with."""

    agreement: Agreement
    only_a: tuple[str, ...] = ()
    only_b: tuple[str, ...] = ()


BOUNDS = {
    **dict.fromkeys(wordlist("about around roughly approximately approx. circa nearly almost some ~"), Bound.ABOUT),
    **dict.fromkeys(wordlist("more_than over above greater_than in_excess_of upwards_of >"), Bound.MORE_THAN),
    **dict.fromkeys(wordlist("at_least no_less_than no_fewer_than not_less_than ≥"), Bound.AT_LEAST),
    **dict.fromkeys(wordlist("less_than fewer_than under below <"), Bound.LESS_THAN),
    **dict.fromkeys(wordlist("at_most up_to no_more_than not_more_than ≤"), Bound.AT_MOST),
}
NUMBER_WORDS = wordlist(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"""
)
ORDINAL_WORDS = wordlist(
    """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth"""
)
TIMES_OVER = {"twice": 2, "thrice": 3}
FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
ABOUT_MARGIN = 0.1
CONVERSION_MARGIN = 0.015  # People round when they convert: 5 miles is 8 km, and 3 months is 90 days.

_SMALL, _BIG = any_of(NUMBER_WORDS), "(?:hundred|thousand|million|billion)"
_TENS = rf"(?:[a-z]{{3,5}}ty[ -](?={_SMALL}\b))?{_SMALL}"
_SPELLED = rf"(?:{_TENS}|a(?= {_BIG}))(?: {_BIG}\b(?:(?: and)? {_TENS}\b)?){{0,6}}(?: point(?: {_SMALL}\b){{1,3}})?\b"
_DIGITS = (
    r"(?:\d{1,3}(?:,\d{2,3}){0,5},\d{3}(?!\d)(?:\.\d{1,9})?|\d{1,3}(?:\.\d{3}){2,5}(?:,\d\d?)?"
    r"|\d{1,3}(?:\.\d{3}),\d\d?|\d{1,3}(?:[ \u00a0\u202f]\d{3}){1,5}(?!\d)|\d{1,30}(?:\.\d{1,9}|,\d\d?(?!\d))?)"
)
_ARTICLE = r"(?:half an?|an?(?= (?:dozen|fortnight|decade)\b)|(?:(?<=for )|(?<=is )|(?<=in ))an?(?= (?:hour|year)\b))"
_QUANTITY = re.compile(
    rf"""(?<!\w)(?<![^\W\d]-)(?<!\d\.)(?:(?P<bound>{any_of(BOUNDS)})[ ]?)?
    (?P<minus>(?<![^\s(])[-−]|minus[ ])?(?:(?P<prefix>{any_of(CURRENCIES)})[ ]?)?
    (?:(?P<ordinal>\d{{1,9}}(?:st|nd|rd|th)|(?:[a-z]{{3,5}}ty-)?{any_of(ORDINAL_WORDS)})\b
    |(?P<number>(?>{_DIGITS})[½¼¾]?(?!\.?\d)|(?-x:{_SPELLED}|{_ARTICLE})|{any_of(TIMES_OVER)}\b)
    (?P<half>[ ]and[ ]a[ ]half)?(?:[ ]?(?P<scale>{any_of(SCALES)})(?![\w²]))?(?P<plus>\+)?
    (?:[ -]?(?P<unit>{any_of({*CURRENCIES, *PERCENT, *UNITS})}))?(?!\w))""",
    re.IGNORECASE | re.VERBOSE,
)
_PRONOUN_ONE = re.compile(r"\b(?:no|the|this|that|which|any|each|every|new|old) (one)\b|\b(one) (?:of|another)\b", re.I)
_WEIGHT = re.compile(r"\bweigh", re.IGNORECASE)
_RANGE_WORD = re.compile(r" ?[-–] ?| to | and ")


def values_in(text: str) -> list[Value]:
    """The values of a text, in order."""
    taken = bytearray(len(text))
    values = []
    for value in _dates_and_times(text):
        if not any(taken[value.start : value.end]):
            taken[value.start : value.end] = b"\1" * (value.end - value.start)
            values.append(value)
    for pronoun in _PRONOUN_ONE.finditer(text):
        start, end = pronoun.span(pronoun.lastindex or 0)
        taken[start:end] = b"\1" * (end - start)
    rest = "".join("\0" if used else character for character, used in zip(text, taken, strict=True))
    return sorted([*values, *_quantities(rest)], key=lambda value: value.start)


def compare_values(a_text: str, b_text: str) -> Comparison:
    a, b = values_in(a_text), values_in(b_text)
    if not a and not b:
        return Comparison(Agreement.ABSENT)
    if all(any(_equal(x, y) for y in theirs) for mine, theirs in ((a, b), (b, a)) for x in mine):
        return Comparison(Agreement.EQUAL)
    only_a, only_b = (
        tuple(x.text for x in mine if not any(_agree(x, y) for y in theirs)) for mine, theirs in ((a, b), (b, a))
    )
    return Comparison(Agreement.DIFFERENT if only_a and only_b else Agreement.CONTAINED, only_a, only_b)


def _dates_and_times(text: str) -> Iterator[Value]:
    for start, end, days in dates_in(text):
        yield Value(Kind.DATE, text[start:end], start, end, days=days)
    for start, end, minutes in times_in(text):
        yield Value(Kind.TIME, text[start:end], start, end, minutes)


def _quantities(text: str) -> list[Value]:
    values: list[Value] = []
    last: re.Match[str] | None = None
    of_weight = bool(_WEIGHT.search(text))
    for match in _QUANTITY.finditer(text):
        value = _quantity(match, of_weight)
        if value and last and (joined := _range(last, values[-1], match, value, of_weight)):
            values[-1], last = joined, None
        elif value:
            values.append(value)
            last = match
    return values


def _quantity(match: re.Match[str], of_weight: bool, borrowed: re.Match[str] | None = None) -> Value | None:
    """The value of one match. The first half of "5-7 km" borrows its scale and unit from the second."""
    amount = _amount(match["ordinal"] or match["number"])
    if amount is None:
        return None
    value = Value(Kind.NUMBER, match[0], match.start(), match.end(), amount)
    if match["ordinal"]:
        return replace(value, kind=Kind.ORDINAL)
    suffixes = borrowed or match
    scale, unit = suffixes["scale"] or "", (suffixes["unit"] or "").lower()
    currency = CURRENCIES.get((match["prefix"] or suffixes["prefix"] or unit).lower())
    if scale == "m" and not currency and not unit:
        scale, unit = "", "m"
    if of_weight and unit in ("pound", "pounds"):
        currency, unit = None, "lb"
    amount = (amount + 0.5 * bool(match["half"])) * SCALES.get(scale.lower(), 1) * (-1 if match["minus"] else 1)
    bound = Bound.AT_LEAST if match["plus"] else BOUNDS.get((match["bound"] or "").lower(), Bound.EXACT)
    value = replace(value, amount=amount, bound=bound)
    if currency:
        return replace(value, kind=Kind.MONEY, unit=currency)
    if unit in PERCENT:
        return replace(value, kind=Kind.PERCENTAGE, unit="%")
    if unit in UNITS:
        factor, offset, base = conversion(UNITS[unit])
        kind = Kind.DURATION if base == "second" else Kind.MEASURE
        return replace(value, kind=kind, amount=amount * factor + offset, unit=base, written_unit=UNITS[unit])
    if re.fullmatch(r"1\d{3}|2[01]\d\d", match[0]):
        return replace(value, kind=Kind.DATE, days=(Day(int(amount)),))
    return value


def _amount(written: str) -> float | None:
    written = written.lower()
    if written[0].isdigit():
        fraction = FRACTIONS.get(written[-1], 0)
        digits = re.sub(r"[^\d.,]", "", written)
        if digits.count(".") > 1 or re.search(r",\d\d?$", digits):
            digits = digits.replace(".", "").replace(",", ".")
        return float(digits.replace(",", "")) + fraction
    if written in ("a", "an", "half a", "half an"):
        return 0.5 if written.startswith("half") else 1
    if written in TIMES_OVER:
        return TIMES_OVER[written]
    number = re.fullmatch(r"([\d.]+)(?:st|nd|rd|th)?", alpha2digit(re.sub("^a ", "one ", written), "en", 0))
    return float(number[1]) if number else None


def _range(first: re.Match[str], low: Value, second: re.Match[str], high: Value, of_weight: bool) -> Value | None:
    """Two values as one range. "From 600 to 250" is a change, and stays two."""
    text = first.string
    gap, before = text[low.end : high.start], text[max(0, low.start - 8) : low.start].lower()
    if not _RANGE_WORD.fullmatch(gap) or high.kind in (Kind.DATE, Kind.ORDINAL) or low.kind is Kind.ORDINAL:
        return None
    if (gap == " and ") != before.endswith("between ") or (gap == " to " and before.endswith("from ")):
        return None
    if not first["unit"] and not first["scale"]:
        low = _quantity(first, of_weight, borrowed=second) or low
    if (low.unit and high.unit and low.unit != high.unit) or low.days or low.amount >= high.amount:
        return None
    whole = replace(low if low.unit else high, text=text[low.start : high.end], start=low.start, end=high.end)
    return replace(whole, amount=low.amount, upper=high.amount, bound=Bound.RANGE)


def _equal(a: Value, b: Value) -> bool:
    if a.days and b.days:
        return any(day in b.days for day in a.days)
    if not _comparable(a, b) or a.unit != b.unit or a.bound != b.bound:
        return False
    margin = 1e-9
    if a.written_unit != b.written_unit:
        margin = CONVERSION_MARGIN / 10 if a.unit == "kelvin" else CONVERSION_MARGIN
    return math.isclose(a.amount, b.amount, rel_tol=margin) and math.isclose(a.upper, b.upper, rel_tol=margin)


def _agree(a: Value, b: Value) -> bool:
    """Whether both can be true of one thing: 47 and more than 40, or 3 May 2021 and 2021."""
    if a.days and b.days:
        return any(x.agrees_with(y) for x in a.days for y in b.days)
    if not _comparable(a, b):
        return False
    if a.unit != b.unit:
        # A bare number may be the other value with its unit left out: "aged 40", "40 years old".
        bare, full = (a, b) if b.unit else (b, a)
        factor, offset, _ = conversion(full.written_unit) if full.written_unit else (1, 0, "")
        return not bare.unit and _agree(replace(bare, amount=bare.amount * factor + offset, unit=full.unit), full)
    (a_low, a_high), (b_low, b_high) = _interval(a), _interval(b)
    return _equal(a, b) or max(a_low, b_low) <= min(a_high, b_high)


def _comparable(a: Value, b: Value) -> bool:
    if any(value.days and not value.amount for value in (a, b)):
        return False
    return (a.kind is Kind.TIME) == (b.kind is Kind.TIME)


def _interval(value: Value) -> tuple[float, float]:
    amount = value.amount
    rounding, margin = abs(amount) * 1e-12, abs(amount) * (0.005 if value.unit == "kelvin" else ABOUT_MARGIN)
    return {
        Bound.EXACT: (amount - rounding, amount + rounding),
        Bound.ABOUT: (amount - margin, amount + margin),
        Bound.MORE_THAN: (amount + 3 * rounding + 1e-12, math.inf),
        Bound.AT_LEAST: (amount, math.inf),
        Bound.LESS_THAN: (-math.inf, amount - 3 * rounding - 1e-12),
        Bound.AT_MOST: (-math.inf, amount),
        Bound.RANGE: (amount, value.upper),
    }[value.bound]
