"""What a text or a file may hold, however it arrives. docs/settings.md repeats these, and a test holds it to them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from language.errors import TooLargeError

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 50 * MEGABYTE
MAX_TEXT_CHARACTERS = 1_000_000

MAX_COLUMNS = 1_000
MAX_ROW_CHARACTERS = 50_000
MAX_CELLS = 200_000
# A claim repeats its cell's label and header, so a small text can state far more than it holds.
MAX_CLAIMED_CHARACTERS = 20_000_000

MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_ELEMENTS = 1_000_000
MAX_PAGES = 500
MAX_MESSAGES = 20_000
MAX_MAIL_PARTS = 1_000
MAX_ATTACHMENTS = 50
MAX_ATTACHMENT_DEPTH = 3
# For the shapes that no count foresees.
MAX_READING_BYTES = 1024 * MEGABYTE
MAX_READING_SECONDS = 300

_LINE_END = re.compile(r"\r\n|[\r\n\f\u2028\u2029]")
_TABLE_RULE = re.compile(r"[-|: ]+")
_CELL_END = re.compile(r"(?<!\\)\|")


def check_count(count: int, limit: int, things: str, field: str = "file") -> None:
    if count > limit:
        raise TooLargeError(field, f"The {field} has more than {limit:,} {things}. Split it.")


def check_size(size: int, limit: int = MAX_FILE_BYTES, what: str = "The file") -> None:
    if size > limit:
        raise TooLargeError("file", f"{what} is larger than {limit // MEGABYTE} MB. Split it.")


def check_characters(count: int, field: str = "file") -> None:
    check_count(count, MAX_TEXT_CHARACTERS, "characters in one document", field)


def check_columns(count: int, field: str = "file") -> None:
    check_count(count, MAX_COLUMNS, "columns in one table", field)


def check_text(text: str, field: str = "text") -> None:
    """Whether it may be one document. Takes time in step with its length, whatever its shape."""
    check_characters(len(text), field)
    cells = claimed = 0
    for header, row in _table_rows(text) if "|" in text else ():
        check_columns(width := max(len(header), len(row)), field)
        check_count(sum(map(len, row)), MAX_ROW_CHARACTERS, "characters in one row of a table", field)
        cells += width
        claimed += sum(map(len, (*header, *row))) + len(row) * len(next(filter(None, row), ""))
        check_count(cells, MAX_CELLS, "cells", field)
        check_count(claimed, MAX_CLAIMED_CHARACTERS, "characters once each cell has its label and header", field)


def _table_rows(text: str) -> Iterator[tuple[list[str], list[str]]]:
    """The cells of each row of the Markdown tables, after those of its header."""
    header: list[str] = []
    for line, following in pairwise([*map(str.strip, _LINE_END.split(text)), ""]):
        if not line:
            header = []
        elif "|" in line and not _is_rule(line):
            row = [cell.strip() for cell in _CELL_END.split(line.removeprefix("|").removesuffix("|"))]
            if _is_rule(following) or (not header and line[0] == following[:1] == "|"):
                header = row
            if header:
                yield header, row


def _is_rule(line: str) -> bool:
    return "|" in line and "-" in line and bool(_TABLE_RULE.fullmatch(line))
