"""The records of a JSON or JSON Lines file. Damage costs a line, or in a list the records from there on."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from language.limits import MAX_MESSAGES, check_count

_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s,]*")


class Record(NamedTuple):
    place: str
    value: Any


def records_in(text: str, unread: list[str]) -> Iterator[Record]:
    """Those of the list that fills the file, or else its one value, or else that of each line."""
    text = text.rstrip()
    try:
        whole = _DECODER.decode(text)
    except ValueError:
        first = text.lstrip().partition("\n")[0]
        is_one_list = first.startswith("[") and not (first.endswith("]") and "\n" in text.lstrip())
        yield from _listed(text, unread) if is_one_list else _lines(text, unread)
        return
    if isinstance(whole, list):
        yield from (Record(f"Entry {number}", value) for number, value in enumerate(whole, 1))
    else:
        yield Record("The file" if "\n" in text.lstrip() else "Line 1", whole)


def _listed(text: str, unread: list[str]) -> Iterator[Record]:
    at, number = text.index("[") + 1, 1
    while (at := _after_gap(text, at)) != len(text) - 1 or text[at] != "]":
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno:,}, column {error.colno:,}"
            unread.append(f"From entry {number} on, the file was not read: it is cut short or damaged at {place}.")
            return
        yield Record(f"Entry {number}", value)
        number += 1


def _after_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _lines(text: str, unread: list[str]) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), 1):
        check_count(len(unread), MAX_MESSAGES, "lines that are not JSON")
        if line.strip():
            try:
                yield Record(f"Line {number}", _DECODER.decode(line.strip().removesuffix(",")))
            except ValueError:
                unread.append(f"Line {number} is not valid JSON.")
