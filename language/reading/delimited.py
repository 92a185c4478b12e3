"""CSV and TSV."""

import csv
import re
from collections import Counter
from contextlib import suppress
from io import StringIO
from itertools import islice

from language.errors import RefusalError
from language.limits import MAX_CELLS, check_columns, check_count
from language.reading.contents import Contents
from language.reading.grids import write_grid
from language.reading.layout import Layout
from language.reading.rows import Row
from language.reading.text import decode_document

# In order of preference: a comma is the likeliest to be part of the text.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'\s*"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
# As copied from an assistant's reply.
_FENCED = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([-+=@\d][^\']*)')
_SAMPLE_ROWS = 200


def read(data: bytes) -> Contents:
    unread: list[str] = []
    # Before the cells are parted, or its semicolon could part two.
    text = decode_document(data, unread).replace("&nbsp;", " ")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    declared = _DECLARED.match(text)
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda separator: _fit(text, separator))
    skipped = declared[0].count("\n") if declared else 0
    grid = _rows(text[declared.end() if declared else 0 :], separator, skipped)
    write_grid(layout := Layout(), grid, unread, level=1, foreign=separator == ";")
    return Contents([layout.part()], unread)


def _fit(text: str, separator: str) -> float:
    """How well the separator gives rows of one width. `csv.Sniffer` is misled by titles and ragged rows."""
    widths: list[int] = []
    with suppress(csv.Error):
        for row in islice(csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True), _SAMPLE_ROWS):
            if any(cell.strip(_SEPARATORS + " ") for cell in row):
                widths.append(len(row))
    split = Counter(width for width in widths if width > 1)
    if not split:
        # A single column is best left to the comma, under which its quoting was written.
        return 0.01 if separator == "," else 0
    return (split.total() + max(split.values())) / len(widths)


def _rows(text: str, separator: str, skipped: int) -> list[Row]:
    # The extra line shows whether a quote was left open, since it then ends up inside that cell.
    reader = csv.reader(StringIO(text + "\n\0"), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    cells, line = 0, 1
    with suppress(csv.Error):
        for row in reader:
            if row == ["\0"]:
                return rows
            if row and row[-1].endswith("\0"):
                break
            check_columns(filled := sum(map(bool, row)))
            cells += filled
            check_count(cells, MAX_CELLS, "cells")
            rows.append([_unguarded(cell.strip()) for cell in row])
            line = reader.line_num + 1
    raise RefusalError(
        "file", f"Line {line + skipped} has a quotation mark that is never closed, or a huge cell. Mend that line."
    )


def _unguarded(cell: str) -> str:
    """The cell without the ="007" or '007 that stops a spreadsheet from converting it."""
    guarded = _KEPT_AS_TEXT.fullmatch(cell)
    return (guarded[1] or guarded[2] or "") if guarded else cell
