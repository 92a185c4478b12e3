"""The day on which a document says that it was written."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice, takewhile

from language.extracting.layout import Shape, plain, read_layout
from language.extracting.values import values_in
from language.extracting.wordlist import any_of, wordlist

OPENING_LINES, LONGEST_PART = 5, 16
ROWS_READ = 200
# An agenda or an invitation is dated for a day to come, so neither is here.
RECORDS = wordlist(
    """minutes meeting report memo memorandum notes newsletter bulletin update interview inspection committee sync
    standup stand-up review audit stocktake summary briefing results log"""
)
ATTENDANCE = wordlist("present participants attendees attending in_attendance apologies")
DONE = wordlist("dated posted published issued written prepared approved updated revised edited reviewed signed")
STAMPS = DONE | wordlist("date last on as at of")

_ATTENDANCE = re.compile(rf"(?:^|\. ){any_of(ATTENDANCE)}:", re.IGNORECASE)
_STAMP = re.compile(rf"(?:last )?{any_of(DONE)}\b|(?:meeting )?held\b", re.IGNORECASE)
_AS_OF = re.compile(r"\bas (?:at|of) $", re.IGNORECASE)
_WEEKDAY = re.compile(r"\b(?:Mon|Tues?|Weds?|Thu(?:rs?)?|Fri|Sat|Sun|[A-Z][a-z]+day),? $")
_PART_END = re.compile(r"(?<=[a-z\d)]{2})\. (?!\d\d?(?:st|nd|rd|th)?,)| [|·] ")  # Not in "Apr. 6, 2026".
_DATING_COLUMN = re.compile(r"(?:valid|effective)(?: from| date)?|as (?:at|of)|(?:\w+ )?(?:checked|updated)", re.I)


def dateline_of(text: str) -> date | None:
    """A full date that opens a text: in the title of minutes or a report, or in a line that says when it was written.
    A table with no such line is as new as its latest "Valid from" or "Last checked"."""
    filled = filter(None, map(plain, text[:2000].splitlines()))
    lines = [line.lstrip("# ") for line in takewhile(lambda line: line[0] != "|", islice(filled, OPENING_LINES))]
    is_record = any(map(_ATTENDANCE.search, lines))
    for at, line in enumerate(lines):
        for part in _PART_END.split(line):
            if len(part.split()) > LONGEST_PART:
                return None
            is_record |= not RECORDS.isdisjoint(_words(part))
            if (found := _only_day(part)) and _dates_it(*found[1:], is_title=not at, in_record=is_record):
                return found[0]
    return max(_days_in_table(text), default=None) if len(lines) < OPENING_LINES else None


def _dates_it(before: str, after: str, *, is_title: bool, in_record: bool) -> bool:
    if _STAMP.match(before) or (_AS_OF.search(before) and not after):
        return True
    if set(_words(before)) <= STAMPS - {"on", "as", "at", "of"}:
        return not _words(after) or (in_record and after[0] in ", " and not after.endswith("."))
    if is_title or not RECORDS.isdisjoint(_words(before)):
        return in_record and not after.endswith((".", "!", "?"))
    return before.endswith((", ", " - ", " – ")) and not _words(after) and ":" not in before


def _days_in_table(text: str) -> Iterator[date]:
    for row in read_layout("\n".join(text.split("\n", ROWS_READ)[:ROWS_READ])).blocks:
        if row.shape is Shape.ROW:
            cells = (
                cell for column, cell in zip(row.columns, row.cells, strict=False) if _DATING_COLUMN.fullmatch(column)
            )
            yield from (found[0] for found in map(_only_day, cells) if found)
            headers = filter(None, map(_only_day, (column.rstrip(")") for column in row.columns)))
            yield from (day for day, before, _ in headers if _AS_OF.search(before))


def written_on(text: str) -> date | None:
    """A file's day. Any title's will do: the notice of a fair that is past is nearer that day than to its upload."""
    title = plain(text[:300].lstrip().partition("\n")[0]).lstrip("# ")
    if (day := dateline_of(text)) or not (found := _only_day(title)) or title[0] == "|":
        return day
    before, after = found[1:]
    stands_apart = (not after and before.endswith((", ", " - ", " – "))) or (not before and after[1:2] in "-–")
    return found[0] if stands_apart and len(title.split()) <= LONGEST_PART else None


def day_in_file_name(name: str) -> date | None:
    found = _only_day(re.sub(r"_|(?<=[^\W\d])-|-(?=[^\W\d])", " ", name.rpartition(".")[0]))
    return found[0] if found else None


def only_dates(line: str, *, in_record: bool) -> bool:
    """Whether a line says no more than when, and perhaps where, its document was written."""
    if not (found := _only_day(line)):
        return False
    before, after = map(_words, found[1:])
    return set(before) <= STAMPS - {"approved", "signed"} and (in_record or not after)


def _only_day(line: str) -> tuple[date, str, str] | None:
    """With the text before it, less a weekday, and the text after it. 03/04/2025 is two days, and so none."""
    days = [(day, value) for value in values_in(line) for day in value.days if day.day or day.year]
    if len(days) == 2 and re.fullmatch(r"\d+\.\d+\.\d+", days[0][1].text):
        days = [each for each in days if each[0].day == int(each[1].text.partition(".")[0])]  # Dots put the day first.
    match days:
        case [(day, value)] if day.year and day.day:
            with suppress(ValueError):
                return date(day.year, day.month, day.day), _WEEKDAY.sub("", line[: value.start]), line[value.end :]
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d]+", text.lower())
