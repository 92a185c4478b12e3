"""Excel workbooks."""

import re
import warnings
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from language.limits import MAX_CELLS, MAX_ELEMENTS, check_characters, check_count
from language.reading.contents import Contents, Part
from language.reading.number_formats import display
from language.reading.packages import markup_in, open_package
from language.reading.spans import Span, lay_out
from language.reading.tables import render_grid
from language.reading.text import one_line

_DEFAULT_NAME = re.compile(r"(?:(?:work)?sheet|table|tabelle|feuil|hoja|foglio|blad|planilha|ark|лист|data) ?\d*", re.I)
_CELL = re.compile(rb"<(?:\w+:)?c[ >]")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_RANGE = re.compile(rb"<(?:\w+:)?(?:mergeCell|hyperlink) [^<>]*?\bref=[\"']([A-Z]+\d+:[A-Z]+\d+)")


def read(data: bytes) -> Contents:
    with open_package(data, ".xlsx") as package:
        has_formulas = _survey(package)
    # openpyxl warns about each feature that it would lose on saving.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        values = load_workbook(BytesIO(data), data_only=True, keep_links=False)
        formulas = load_workbook(BytesIO(data), keep_links=False) if has_formulas else values
    unread: list[str] = []
    blocks = []
    cells = 0
    for sheet in values.worksheets:
        if sheet.sheet_state != "visible":
            unread.append(f'The sheet "{sheet.title}" is hidden, and was left out.')
            continue
        spans = _spans(sheet, formulas[sheet.title], unread)
        cells += len(spans)
        check_count(cells, MAX_CELLS, "cells")
        named = not _DEFAULT_NAME.fullmatch(sheet.title.strip())
        if text := render_grid(lay_out(spans), unread, level=1 + named):
            blocks.append(f"# {one_line(sheet.title)}\n\n{text}" if named else text)
        check_characters(sum(map(len, blocks)))
    # Sheets with no heading go first, lest they fall under another sheet's.
    blocks.sort(key=lambda block: block.startswith("#"))
    return Contents([Part("\n\n".join(blocks))], unread)


def _survey(package: ZipFile) -> bool:
    """Refuse a workbook with too many cells before openpyxl builds them all. Says whether it has formulas."""
    cells, filled, has_formulas = 0, 0, False
    for name, xml in markup_in(package):
        if "worksheets/" in name:
            has_formulas |= bool(_FORMULA.search(xml))
            cells += len(_CELL.findall(xml))
            for reference in _RANGE.findall(xml):
                left, top, right, bottom = range_boundaries(reference.decode())
                cells += abs((right - left + 1) * (bottom - top + 1))
            # Formatting or merging a region stores its empty cells too. They cost less than filled ones do later.
            check_count(cells, MAX_ELEMENTS, "elements of markup, counting formatted and merged cells")
            filled += xml.count(b"</v>") + xml.count(b"</is>")
            check_count(filled, MAX_CELLS, "cells")
    return has_formulas


def _spans(sheet: Any, formulas: Any, unread: list[str]) -> list[Span]:
    merged = {(area.min_row, area.min_col): area.size for area in sheet.merged_cells.ranges}
    spans, errors, uncomputed, characters = [], [], [], 0
    # `iter_rows` would create every cell up to the farthest stray one.
    for (row, column), cell in sheet._cells.items():
        if cell.data_type == "e":
            errors.append(cell.coordinate)
        elif cell.value is not None:
            size = merged.get((row, column), {"rows": 1, "columns": 1})
            text = unescape(display(cell.value, cell.number_format))
            characters += len(text)  # Any number of cells can share one long string.
            check_characters(characters)
            spans.append(Span(text, row, column, size["rows"], size["columns"]))
        elif cell.data_type == "n" and formulas.cell(row, column).data_type == "f":
            uncomputed.append(cell.coordinate)
    if errors:
        unread.append(f'In the sheet "{sheet.title}", {_some(errors)} an error instead of a value.')
    if uncomputed:
        unread.append(
            f'In the sheet "{sheet.title}", {_some(uncomputed)} a formula with no saved result. '
            "Open the file in a spreadsheet program and save it again."
        )
    return spans


def _some(cells: list[str]) -> str:
    return f"cell {cells[0]} has" if len(cells) == 1 else f"{len(cells)} cells, from {cells[0]} on, have"
