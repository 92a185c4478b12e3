"""Turning "yesterday" and "next month" into dates that stay true."""

import re
from datetime import date

from dateutil.relativedelta import relativedelta

from language.extracting.dates import MONTHS, WEEKDAYS
from language.extracting.values import NUMBER_WORDS, values_in
from language.extracting.wordlist import any_of, wordlist

DAY_OFFSETS = {
    **{"the day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0},
    **{"this morning": 0, "this afternoon": 0, "this evening": 0, "tomorrow": 1, "the day after tomorrow": 2},
}
STEPS = {"last": -1, "this": 0, "next": 1}
# After these the date needs no "on" or "in" of its own.
PREPOSITIONS = wordlist("since until till by from of before after for on in to than through during between early late")
# "The last year" and "her next week" are not counted from now.
DETERMINERS = wordlist("the a his her its their our my your every each that 's")

_RELATIVE = re.compile(
    rf"""\b(?:(?:earlier|later)[ ](?=t))?(?:(?P<day>{any_of(DAY_OFFSETS)})(?:[ ](?:morning|afternoon|evening|night))?
    |(?P<step>last|this|next)[ ](?P<period>week|month|quarter|year|{any_of(WEEKDAYS)}|(?-i:{any_of(MONTHS)}))
    |(?P<count>\d{{1,2}}|an?|{any_of(NUMBER_WORDS)})[ ](?P<unit>day|week|month|year)s?[ ]ago
    )(?P<owns>['’]s)?(?![\w-])(?![ ]of\b)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_VAGUE_COUNT = re.compile(r"(?:about|around|over|than|nearly|almost|some|half|or|to|and|\wty|hundred|\d)\W?$", re.I)
_SPELLED_OUT = re.compile(rf"(?:, | \()(?:\d\w* )?(?:{'|'.join(MONTHS)})\b")  # "today, 15 April"
_NOWADAYS = re.compile(r"\b(?:still|remains?|known|nowadays)\b|^today,? (?!.*\b(?:was|were|will|\w+ed)\b)", re.I)


def with_absolute_dates(text: str, said_on: date) -> str:
    def resolve(match: re.Match[str]) -> str:
        before = text[: match.start()]
        previous = re.split(r"\s|(?='s)", before.rstrip().lower().replace("’", "'"))[-1]
        is_name = bool(before) and match[0][0].isupper()
        is_quoted = before.count('"') % 2 or before.count("“") > before.count("”")
        if is_name or is_quoted or previous in DETERMINERS or (match["count"] and _VAGUE_COUNT.search(before)):
            return match[0]
        if match["day"] and _SPELLED_OUT.match(text, match.end()):
            return match[0]
        if match[0].lower() == "today" and _NOWADAYS.search(text):
            return match[0]
        try:
            preposition, when = _when(match, said_on)
        except (OverflowError, ValueError):
            return match[0]
        if match["owns"]:
            words = f"the {when.removeprefix('the ')}"
        else:
            is_subject = not before and re.match(r" (?:is|was|will)\b", text[match.end() :])
            words = when if previous in PREPOSITIONS or is_subject else f"{preposition} {when}"
        return words[0].upper() + words[1:] if match[0][0].isupper() else words

    return _RELATIVE.sub(resolve, text)


def _when(match: re.Match[str], today: date) -> tuple[str, str]:
    """The preposition and the date, as precise as the words were."""
    if match["day"]:
        return _counted(today, DAY_OFFSETS[match["day"].lower()], "day")
    if match["count"]:
        count = 1 if match["count"].lower() in ("a", "an") else int(values_in(match["count"])[0].amount)
        return _counted(today, -count, match["unit"].lower())
    step, period = STEPS[match["step"].lower()], match["period"].title()
    if period in WEEKDAYS:
        return _counted(today, _distance(WEEKDAYS.index(period) - today.weekday(), step, 7), "day")
    if period in MONTHS:
        return _counted(today, _distance(MONTHS.index(period) + 1 - today.month, step, 12), "month")
    return _counted(today, step, period.lower())


def _distance(ahead: int, step: int, cycle: int) -> int:
    """How far off the last, this or the next Friday is, when this week's is `ahead` days away."""
    return step * (step * ahead % cycle or cycle) if step else ahead


def _counted(today: date, count: int, unit: str) -> tuple[str, str]:
    if unit == "year":
        return "in", str(today.year + count)
    if unit in ("month", "quarter"):
        day = today + relativedelta(months=count * (3 if unit == "quarter" else 1))
        return (
            "in",
            f"Q{(day.month + 2) // 3} {day.year}" if unit == "quarter" else f"{MONTHS[day.month - 1]} {day.year}",
        )
    day = today + relativedelta(days=count if unit == "day" else 7 * count - today.weekday())
    written = f"{day.day} {MONTHS[day.month - 1]} {day.year}"
    return ("on", written) if unit == "day" else ("in", f"the week of {written}")
