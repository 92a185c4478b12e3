"""The day on which a document says that it was written."""

import re
from contextlib import suppress
from datetime import date
from itertools import islice

from memory.extracting.layout import plain
from memory.extracting.values import values_in
from memory.extracting.wordlist import wordlist

OPENING_LINES, LONGEST_LINE = 4, 16
# An agenda or an invitation is dated for a day to come, so neither is here.
RECORDS = wordlist("minutes meeting report memo memorandum notes newsletter bulletin update interview inspection")
STAMPS = wordlist("date dated posted published issued written approved updated revised last on")


def dateline_of(text: str) -> date | None:
    """A full date that opens a text: in the title of minutes or a report, or on a line of its own."""
    is_record = False
    for line in islice(filter(None, map(plain, text[:2000].splitlines())), OPENING_LINES):
        if len(line.split()) > LONGEST_LINE or line.endswith((".", "!", "?")) or line.startswith("|"):
            break
        names_a_record = not RECORDS.isdisjoint(_words(line))
        is_record |= names_a_record
        if found := _only_day(line):
            day, before, after = found
            if names_a_record or (set(_words(before)) <= STAMPS and (is_record or not _words(after))):
                return day
    return None


def only_dates(line: str, *, in_record: bool) -> bool:
    """Whether a line says no more than when, and perhaps where, its document was written."""
    if not (found := _only_day(line)):
        return False
    before, after = map(_words, found[1:])
    return set(before) <= STAMPS - {"approved"} and (in_record or (bool(before) and not after))


def _only_day(line: str) -> tuple[date, str, str] | None:
    """With the text before it and after it. 03/04/2025 is two days, and so none."""
    match [(day, value) for value in values_in(line) for day in value.days]:
        case [(day, value)] if day.year and day.day:
            with suppress(ValueError):
                return date(day.year, day.month, day.day), line[: value.start], line[value.end :]
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d]+", text.lower())
