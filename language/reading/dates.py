"""Cells that hold a date and nothing else."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from dateutil.parser import parserinfo

# Not the calendar module's names, which follow the machine's locale.
MONTHS = tuple(names[-1] for names in parserinfo.MONTHS)
_NAMES = parserinfo()
_CENTURY_PIVOT = 69

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
_CLOCK = (
    r"(?:(?:T|,? | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?)?"
)
_SPELLINGS = [
    re.compile(_WEEKDAY + pattern + _CLOCK, re.IGNORECASE)
    for pattern in (
        r"(?P<year>[12]\d{3})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<day>\d\d?)(?P<mark>[-/]|\. ?)(?P<either>\d\d?)(?P=mark){_YEAR}",
        rf"{_DAY}(?: of |[-/ ])?{_MONTH},?[-/ ]?{_YEAR}",
        rf"{_MONTH}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        r"(?P<year>[12]\d{3})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
    )
]
# These can be read with no help from their column, so they stay as written.
_PLAIN = re.compile(r"\d{4}-\d\d-\d\d(?![ T]00:00)|[a-z]{3}[. ,\w]{0,14} \d{4}\b", re.IGNORECASE)
_COMPACT = re.compile(r"(?P<year>19\d\d|20\d\d)(?P<month>\d\d)(?P<day>\d\d)")
_DATE_HEADER = re.compile(r"(?:\b|_)(?:dates?|day|due|deadline|born|dob|since|until|expir[a-z]+|on|at)(?:\b|_)", re.I)


# Spreadsheets count days from here. The pattern covers the years 1954 to 2064.
_SERIAL_ZERO = date(1899, 12, 30)
_SERIAL = re.compile(r"[2-5]\d{4}")
_SERIAL_HEADER = re.compile(r"(?<!to )(?<![a-z])(?:date|deadline|dob)$|^date\b", re.IGNORECASE)


class Readings(NamedTuple):
    """What a cell means if the day comes first, and if the month does. None where that gives no date."""

    day_first: str | None
    month_first: str | None


def spell(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def spell_clock(clock: time) -> str:
    return clock.isoformat("seconds" if clock.second else "minutes")


def spell_moment(moment: datetime) -> str:
    # Spreadsheets and databases write a bare date as its midnight.
    return spell(moment) if moment.time() == time() else f"{spell(moment)} {spell_clock(moment.time())}"


def readings(cell: str, *, expected: bool = False) -> Readings | None:
    """`expected` admits the spellings that could as well be a code or a version: 20250303, 1.2.10."""
    spellings = [*_SPELLINGS, _COMPACT] if expected else _SPELLINGS
    found = next(filter(None, (spelling.fullmatch(cell) for spelling in spellings)), None)
    if not found:
        return None
    fields = found.groupdict()
    day = int(fields["day"])
    if either := fields.get("either"):
        if len(fields["year"]) == 2 and fields["mark"] != "/" and not expected:
            return None
        both = Readings(_spelled(fields, int(either), day), _spelled(fields, day, int(either)))
        # Wherever dates are written with dots, the day comes first.
        if both.day_first and "." in fields["mark"]:
            return Readings(both.day_first, None)
    else:
        month = int(fields["month"]) if fields["month"].isdecimal() else _NAMES.month(fields["month"]) or 0
        both = Readings(*[_spelled(fields, month, day)] * 2)
    return both if any(both) else None


def _spelled(fields: dict[str, str], month: int, day: int) -> str | None:
    year = int(fields["year"])
    if year < 100:
        year += 1900 if year >= _CENTURY_PIVOT else 2000
    hour, minute, second = (int(fields.get(name) or 0) for name in ("hour", "minute", "second"))
    if half := fields.get("half"):
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    with suppress(ValueError):
        moment = datetime.combine(date(year, month, day), time(hour, minute, second))
        zone = (fields.get("zone") or "").upper()
        if not zone or moment.time() == time():
            return spell_moment(moment)
        return f"{spell_moment(moment)} UTC{zone if zone.strip('ZUTCGM+-:0') else ''}"
    return None


def respell_dates(header: str, cells: list[str], unread: list[str]) -> list[str]:
    """The column with the months of its dates named. The cells that have one reading settle those that have two."""
    if _SERIAL_HEADER.search(header):
        cells = [spell(_SERIAL_ZERO + timedelta(int(cell))) if _SERIAL.fullmatch(cell) else cell for cell in cells]
    expected = bool(_DATE_HEADER.search(header))
    found = [readings(cell, expected=expected) for cell in cells]
    orders = {both.index(None) for both in found if both and None in both}
    respelled, unclear = [], []
    for cell, both in zip(cells, found, strict=True):
        meanings = {meaning for meaning in both or () if meaning}
        if both and len(meanings) == 2 and len(orders) == 1:
            meanings.discard(both[min(orders)])
        elif len(meanings) == 2:
            unclear.append(cell)
        respelled.append(meanings.pop() if len(meanings) == 1 and not _PLAIN.search(cell) else cell)
    if unclear:
        unread.append(
            f'In the column "{header}", {unclear[0]} could be day/month or month/day, so such dates are kept as typed. '
            "Write them as 2025-03-31 or 31 March 2025."
        )
    return respelled
