"""Excel workbooks."""

import re
import warnings
from io import BytesIO
from itertools import groupby
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape

from language.limits import MAX_CELLS, MAX_ELEMENTS, check_characters, check_count
from language.reading.contents import Contents
from language.reading.grids import write_grid
from language.reading.layout import Layout
from language.reading.number_formats import counts_days, display
from language.reading.omissions import COMMENTS, HIDDEN, STRUCK, Omissions
from language.reading.packages import markup_in, open_package
from language.reading.raised import raised
from language.reading.spans import Span, lay_out

_DEFAULT_NAME = re.compile(r"(?:(?:work)?sheet|table|tabelle|feuil|hoja|foglio|blad|planilha|ark|лист|data) ?\d*", re.I)
_CELL = re.compile(rb"<(?:\w+:)?c[ >]")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_RANGE = re.compile(rb"<(?:\w+:)?(?:mergeCell|hyperlink) [^<>]*?\bref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_PICTURE = re.compile(r"xl/(?:media/.|charts/chart)")
# Dates and times that a Chinese, Japanese, Korean or Thai Excel saves by number alone. openpyxl knows none of them.
_EASTERN_FORMATS = {*range(27, 37), *range(50, 59), *range(71, 82)}
_SHOWS_NOTHING = ";;;"
_LAST_COLUMN, _LAST_DAY = 16_384, 2_958_466


def read(data: bytes) -> Contents:
    with open_package(data, ".xlsx") as package:
        has_formulas = _survey(package)
        pictures = sum(bool(_PICTURE.match(name)) for name in package.namelist())
    # openpyxl warns about each feature that it would lose on saving.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        values = load_workbook(BytesIO(data), data_only=True, keep_links=False, rich_text=True)
        formulas = load_workbook(BytesIO(data), keep_links=False) if has_formulas else values
    layout = Layout()
    unread: list[str] = []
    cells = 0
    for sheet in values.worksheets:
        if sheet.sheet_state != "visible":
            unread.append(f'The sheet "{sheet.title}" is hidden, and was left out.')
            continue
        spans = _Sheet(sheet, formulas[sheet.title]).spans(unread)
        cells += len(spans)
        check_count(cells, MAX_CELLS, "cells")
        layout.outline.close(1)
        if spans and not _DEFAULT_NAME.fullmatch(sheet.title.strip()):
            layout.heading(sheet.title)
        write_grid(layout, lay_out(spans), unread, level=2)
    if pictures:
        unread.append(f"Charts and pictures are not read, and the workbook has {pictures}.")
    return Contents([layout.part()], unread)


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


class _Sheet:
    """The cells that a person who opens the sheet would see, and believe."""

    def __init__(self, sheet: Any, formulas: Any) -> None:
        self.sheet, self.formulas = sheet, formulas
        self.merged = {(area.min_row, area.min_col): area.size for area in sheet.merged_cells.ranges}
        self.hidden_rows = {at for at, row in sheet.row_dimensions.items() if row.hidden or row.ht == 0}
        # One entry stands for a run of columns.
        runs = [(each.min, each.max) for each in sheet.column_dimensions.values() if each.hidden and each.min]
        self.hidden_columns = {at for first, last in runs for at in range(first, min(last, _LAST_COLUMN) + 1)}
        self.omissions = Omissions()
        self.errors: list[str] = []
        self.uncomputed: list[str] = []
        self.characters = 0

    def spans(self, unread: list[str]) -> list[Span]:
        # `iter_rows` would create every cell up to the farthest stray one.
        rows = groupby(sorted(self.sheet._cells.items()), lambda each: each[0][0])
        spans = [span for _, cells in rows for span in self._row([cell for _, cell in cells])]
        notes = [sentence[0].lower() + sentence[1:] for sentence in self.omissions.sentences()]
        if self.errors:
            notes.append(f"{_some(self.errors)} an error instead of a value.")
        if self.uncomputed:
            notes.append(
                f"{_some(self.uncomputed)} a formula with no saved result. "
                "Open the file in a spreadsheet program and save it again."
            )
        unread += [f'In the sheet "{self.sheet.title}", {note}' for note in notes]
        return spans

    def _row(self, cells: list[Any]) -> list[Span]:
        spans: list[Span] = []
        hidden: list[str] = []
        struck: list[str] = []
        is_struck = False
        for cell in cells:
            if not (text := self._text(cell)).strip():
                continue
            size = self.merged.get((cell.row, cell.column), {"rows": 1, "columns": 1})
            rows = [at for at in range(cell.row, cell.row + size["rows"]) if at not in self.hidden_rows]
            columns = [at for at in range(cell.column, cell.column + size["columns"]) if at not in self.hidden_columns]
            if not rows or not columns or cell.number_format == _SHOWS_NOTHING:
                hidden.append(text)
            elif is_struck or (cell.font.strike and not isinstance(cell.value, CellRichText)):
                # To strike out what a row is about is to strike out the row.
                is_struck = not spans
                struck.append(text)
            else:
                spans.append(Span(text, rows[0], columns[0], rows[-1] - rows[0] + 1, columns[-1] - columns[0] + 1))
        # A row's number is often left as it was.
        if len(struck) > 1 and len(spans) == 1 and spans[0].height == 1:
            struck.insert(0, spans.pop().text)
        self.omissions.add(HIDDEN, ", ".join(hidden))
        self.omissions.add(STRUCK, ", ".join(struck))
        return spans

    def _text(self, cell: Any) -> str:
        if cell.comment:
            self.omissions.add(COMMENTS, cell.comment.text)
        if cell.data_type == "e":
            self.errors.append(cell.coordinate)
            return ""
        if cell.value is None:
            if cell.data_type == "n" and self.formulas.cell(cell.row, cell.column).data_type == "f":
                self.uncomputed.append(cell.coordinate)
            return ""
        text = unescape(self._runs(cell) if isinstance(cell.value, CellRichText) else self._shown(cell))
        self.characters += len(text)  # Any number of cells can share one long string.
        check_characters(self.characters)
        return text

    def _runs(self, cell: Any) -> str:
        pieces = []
        for run in cell.value:
            font = getattr(run, "font", None) or cell.font
            if font.strike:
                self.omissions.add(STRUCK, str(run))
            else:
                pieces.append(raised(str(run)) if font.vertAlign == "superscript" else str(run))
        return "".join(pieces)

    def _shown(self, cell: Any) -> str:
        value, code = cell.value, cell.number_format
        if cell.data_type == "n" and 0 <= value < _LAST_DAY:
            built_in = cell._style.numFmtId if cell.has_style else 0
            if built_in in _EASTERN_FORMATS:
                code = "yyyy m d h"
            if built_in in _EASTERN_FORMATS or counts_days(code):
                value = from_excel(value, self.sheet.parent.epoch)
        return display(value, code)


def _some(cells: list[str]) -> str:
    return f"cell {cells[0]} has" if len(cells) == 1 else f"{len(cells)} cells, from {cells[0]} on, have"
