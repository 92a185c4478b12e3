"""The dates in a line that say when its document was written, as against those that are a fact's value."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from language.reading.moments import CLOCK, WEEKDAY, Found, dates_in, months_in

WORDS_OF_A_DATELINE = 16


class Sign(IntEnum):
    """The surest first."""

    STAMP = 0  # "Last updated 4 May 2025"
    DATELINE = 1  # "Board meeting, 4 May 2025"
    EFFECTIVE = 2  # "Effective 4 May 2025"


class Dateline(NamedTuple):
    sign: Sign
    date: Found
    weekday: str = ""
    says_no_more: bool = False


_DONE = (
    r"(?:(?:this )?(?:pages?|document|article|policy|FAQ|list|sheet|version) (?:was )?)?(?:last )?"
    r"(?:updated?|revised|revision|rev|reviewed|edit|edited|modified|changed|touched|checked|issued?|published|posted"
    r"|printed|written|typed(?: up)?|prepared|compiled|released|approved|adopted|generated|exported|created|signed"
    r"|dated|version)"
)
# What stands between such a word and its date: "by Noor on", "4,", "date:".
_BETWEEN = (
    r"(?: date| \d[\d.]{0,5}| [A-Z]\b)?:?(?:(?: by|(?<=:)) (?:[^\s,]+ ){0,3}?[^\s,]+)?(?: on| of| in| at)?[\s,:–—-]*"
)
_STAMP = re.compile(rf"(?:(?:^|[,(:–—-] ?){_DONE}\b{_BETWEEN}|\b(?:last updated?|as (?:at|of))(?: on)?:? )$", re.I)
_LABEL = re.compile(r"(?:(?:meeting|report) )?(?:date|held)(?: on)?:? ?", re.IGNORECASE)
_EFFECTIVE = re.compile(r"\b(?:effective|valid|in force)(?: from| date| as of)?:? $", re.IGNORECASE)
_HELD = re.compile(r"\b(?:held on|(?:minutes|meeting|visit|week|wk) of) $", re.IGNORECASE)
# After one of these, a date is what a sentence is about.
_OF_A_FACT = re.compile(
    r"\b(?:is|are|was|were|will|be|has|have|due|deadline|next|born|expir\w+|starts|begins|ends|opens|closes)\b"
    r"|\b(?:to|by|on|in|for|from|until|till|before|after|since|between|and) $",
    re.IGNORECASE,
)
_FRAGMENT = re.compile(r"(?<=[a-z\d)])(?<!\b[A-Z][a-z])(?<!\bMrs)[.!] (?=[^\W\d])| [|·•] ")
_WEEKDAY = re.compile(rf"\b({WEEKDAY}),? (?:the )?$", re.IGNORECASE)
_NO_MORE = re.compile(rf"\W*(?:(?:at )?{CLOCK})?\W*", re.IGNORECASE)
_ONLY_STAMP = re.compile(rf"\W*(?:{_DONE}|date|as (?:at|of))?(?: on)?\W*", re.IGNORECASE)
_SET_OFF = (", ", " - ", " – ", " — ", "(")


def datelines_in(line: str, *, is_title: bool) -> Iterator[Dateline]:
    fragments = _FRAGMENT.split(line)
    for fragment in fragments:
        dates = list(dates_in(fragment)) or list(months_in(fragment))
        for date in dates:
            before, after = fragment[: date.start], fragment[date.end :]
            weekday = _WEEKDAY.search(before)
            before = before[: weekday.start()] if weekday else before
            ends_there = bool(_NO_MORE.fullmatch(after))
            sign = _sign(before, after, is_title=is_title, is_only=len(dates) == 1, ends_there=ends_there)
            if sign is not None:
                says_no_more = len(fragments) == 1 and ends_there and bool(_ONLY_STAMP.fullmatch(before))
                yield Dateline(sign, date, weekday[1] if weekday else "", says_no_more)


def _sign(before: str, after: str, *, is_title: bool, is_only: bool, ends_there: bool) -> Sign | None:
    is_closed = ends_there or after.startswith((",", ";", ")", " (", " - ", " – ", " — ", " by "))
    if effective := _EFFECTIVE.search(before):
        return Sign.EFFECTIVE if is_closed and not _OF_A_FACT.search(before[: effective.start()]) else None
    if stamp := _STAMP.search(before):
        # "As of 4 May 2025, the fee is £3" dates only its own sentence.
        leads_in = stamp[0].lower().startswith("as ") and not ends_there
        return None if leads_in or _OF_A_FACT.search(before[: stamp.start()]) else Sign.STAMP
    if not is_only or len(f"{before} {after}".split()) > WORDS_OF_A_DATELINE:
        return None
    if _LABEL.fullmatch(before) or (_HELD.search(before) and not _OF_A_FACT.search(_HELD.sub("", before))):
        return Sign.DATELINE
    if _OF_A_FACT.search(before) or (_OF_A_FACT.search(after) and not is_title):
        return None
    # "4 May 2025, Alder Farm" may be where and when something is to happen.
    is_set_off = (before.endswith(_SET_OFF) and is_closed and ":" not in before) or (
        ends_there and not before.strip("(")
    )
    return Sign.DATELINE if is_title or is_set_off else None
