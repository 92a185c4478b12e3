"""Finding the tables in a grid of cells, with the titles above them and the notes below."""

import re
from collections import Counter
from itertools import pairwise

from language.limits import MAX_CELLS, check_characters, check_columns, check_count
from language.reading.cells import is_error, plain
from language.reading.dates import respell_dates
from language.reading.layout import DEEPEST_LEVEL, Layout
from language.reading.numbers import respell_numbers
from language.reading.rows import Row, Shape, filled, groups_columns, is_value, name_rows, shape_of

_NOTE_WORDS = 5
_TITLE_WORDS = 16
_LABELLED = re.compile(r"[^:]{1,30}: ")


def write_grid(
    layout: Layout,
    grid: list[Row],
    unread: list[str],
    *,
    level: int = DEEPEST_LEVEL,
    has_header: bool | None = None,
    foreign: bool = False,
) -> None:
    """Titles become headings of `level`, which end with their table.

    `has_header` is what the source says of its first row, and `foreign` that it may use decimal commas.
    """
    check_characters(sum(len(cell) for row in grid for cell in row))
    rows = [[cell and plain(cell) for cell in row] for row in grid]
    used = sorted({at for row in rows for at, cell in enumerate(row) if cell})
    check_columns(len(used))
    check_count(len(used) * sum(map(any, rows)), MAX_CELLS, "cells")
    rows = [[row[at] if at < len(row) else "" for at in used] if any(row) else [] for row in rows]
    writer = _Writer(layout, unread, level, foreign)
    if len(used) == 1:
        writer.column([row[0] for row in rows if row])
    elif used:
        for run in _runs(rows):
            writer.run(run, has_header)
            has_header = None
    layout.outline.close(level)
    if errors := writer.errors:
        cells = "One cell has" if errors.total() == 1 else f"{errors.total():,} cells have"
        unread.append(f"{cells} an error instead of a value: {', '.join(list(errors)[:5])}")


class _Writer:
    def __init__(self, layout: Layout, unread: list[str], level: int, foreign: bool) -> None:
        self.layout, self.unread, self.level, self.foreign = layout, unread, level, foreign
        self.errors: Counter[str] = Counter()

    def column(self, cells: Row) -> None:
        cells = filled(self._valid(cells))
        if cells and _is_title(cells[0]):
            self.layout.heading(cells.pop(0), self.level)
        for cell in cells:
            (self.layout.paragraph if shape_of(cell) == Shape.PROSE else self.layout.item)(cell)

    def run(self, rows: list[Row], has_header: bool | None) -> None:
        self.layout.outline.close(self.level)
        start = 0 if has_header is not None and len(filled(rows[0])) > 1 else _header_index(rows)
        for number, row in enumerate(rows[:start]):
            if not number and len(filled(row)) == 1 and _is_title(title := filled(row)[0].lstrip("# ")):
                self.layout.heading(title, self.level)
            else:
                self._note(row)
        if rows[start:]:
            self._table(rows[start:], has_header)

    def _valid(self, row: Row) -> Row:
        self.errors.update(filter(is_error, row))
        return ["" if is_error(cell) else cell for cell in row]

    def _note(self, row: Row) -> None:
        cells = filled(self._valid(row))
        for label, *values in _pairs(cells) if _is_form([cells]) else filter(None, [cells]):
            self.layout.paragraph(f"{label.rstrip(': ')}: {', '.join(values)}" if values else label.lstrip("# "))

    def _table(self, rows: list[Row], has_header: bool | None) -> None:
        used = [at for at, column in enumerate(zip(*rows, strict=True)) if any(column)]
        rows = [[row[at] for at in used] for row in rows]
        notes = [row for row in rows[1:] if _is_note(row)]
        rows = [rows[0], *(row for row in rows[1:] if not _is_note(row))]
        if not has_header and _is_form(rows):
            rows, has_header = [pair for row in rows for pair in _pairs(row)], False
        table = name_rows(rows, has_header)
        head, body = rows[: table.first_body_row], rows[table.first_body_row :]
        # A header comes again on each printed page.
        body = [self._valid(row) for row in body if row not in head]
        if head or len(rows[0]) > 2:
            self._records(head, table.headers, body)
        else:
            pairs = [[label.rstrip(": "), *respell_dates(label, [value], self.unread)] for label, value in body]
            self.layout.table(pairs, has_header=False)
        for note in notes:
            self._note(note)

    def _records(self, head: list[Row], headers: Row, body: list[Row]) -> None:
        if not head and (first := next((cell for row in body for cell in row if cell), "")):
            self.unread.append(f'The table that starts with "{first}" has no header row, so its columns have no names.')
        columns = [
            respell_numbers(name, respell_dates(name, list(cells), self.unread), self.unread, foreign=self.foreign)
            for name, cells in zip(headers, zip(*body, strict=True), strict=False)
        ]
        body = _filled_down([list(row) for row in zip(*columns, strict=True) if any(row)])
        sections = _sections(body)
        if len(sections) == 1:
            self.layout.heading(body.pop(0)[0], min(self.level + 1, DEEPEST_LEVEL))
        elif sections:
            # A section is part of what its rows are about: a large coffee is not a large tea.
            ends = pairwise([*sections, len(body)])
            body = [[body[start][0], *row] for start, end in ends for row in body[start + 1 : end]]
            headers = ["", *headers]
        self.layout.table([headers, *body] if head else body, has_header=bool(head))


def _is_title(cell: str) -> bool:
    is_sentence = cell.endswith((".", "!")) or len(cell.split()) > _TITLE_WORDS or bool(_LABELLED.match(cell))
    return bool(cell) and not is_sentence and shape_of(cell) not in (Shape.COUNT, Shape.MEASURE)


def _is_note(row: Row) -> bool:
    """A sentence alone in its row, which would be lost as the name of an empty one."""
    text, *others = filled(row)
    is_sentence = len(text.split()) >= _NOTE_WORDS or text[0] in "*†" or bool(_LABELLED.match(text))
    return not others and text == row[0] and (is_sentence or (text.endswith(".") and " " in text))


def _is_form(rows: list[Row]) -> bool:
    """Labels and their values, several pairs to a line."""
    width = len(rows[0])
    labels = (label for row in rows for label in row[::2] if label)
    return width > 2 and width % 2 == 0 and all(rows[0][::2]) and all(label.endswith(":") for label in labels)


def _pairs(row: Row) -> list[Row]:
    return [row[at : at + 2] for at in range(0, len(row), 2)]


def _sections(body: list[Row]) -> list[int]:
    """The rows that only name the rows below them. A table that has any opens with one."""
    lone = [at for at, row in enumerate(body) if row[0] and len(filled(row)) == 1]
    if not lone or lone[0] or any(end - start < 2 for start, end in pairwise([*lone, len(body)])):
        return []
    # One alone may be a row that is not filled in yet, unless it is in capitals or ends in a colon.
    return lone if len(lone) > 1 or body[0][0].isupper() or body[0][0].endswith(":") else []


def _filled_down(body: list[Row]) -> list[Row]:
    """As in a pivot table, which names a group only in its first row. Its rows cannot be told apart without it."""
    if not body or len(body[0]) < 3 or not body[0][0] or not all(row[1] for row in body if not row[0]):
        return body
    whole, group = [], ""
    for first, *rest in body:
        whole.append([group := first or group, *rest])
    seconds = {row[1] for row in body}
    is_needed = len(seconds) <= len(body) * 2 / 3 and len({(row[0], row[1]) for row in whole}) == len(body)
    return whole if is_needed else body


def _runs(rows: list[Row]) -> list[list[Row]]:
    """The rows of each table. An empty row alone is only spacing: a new table needs a header of its own."""
    runs: list[list[Row]] = [[]]
    solid = [(row, at > 0 and not rows[at - 1]) for at, row in enumerate(rows) if row]
    width = 0
    for at, (row, after_gap) in enumerate(solid):
        if after_gap and width and _starts_table([ahead for ahead, _ in solid[at : at + 3]], width):
            runs.append([])
            width = 0
        runs[-1].append(row)
        if len(filled(row)) > 1 and not row[0].endswith(":"):
            width = max(width, len(filled(row)))
    return runs


def _starts_table(ahead: list[Row], width: int) -> bool:
    titled = len(filled(ahead[0])) == 1
    if len(ahead) < 2 + titled:
        return False
    header, first = ahead[titled], ahead[titled + 1]
    if len(filled(header)) < 2 or any(map(is_value, header)):
        return False
    heads_values = any(name and is_value(cell) for name, cell in zip(header, first, strict=True))
    reshaped = len(filled(header)) == len(filled(first)) != width
    return titled + heads_values + reshaped >= 2


def _header_index(rows: list[Row]) -> int:
    """The first row that is about as wide as the table."""
    widths = Counter(width for row in rows if (width := len(filled(row))) > 1)
    if not widths:
        return len(rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    for at, row in enumerate(rows):
        cells = filled(row)
        if len(cells) == 1 or len(cells) < usual:
            below = rows[at + 1] if at + 1 < len(rows) else []
            # A header may leave the corner above the row labels empty.
            cornered = len(cells) == usual - 1 and not row[0] and any(map(is_value, below))
            labelled = cells[0].endswith(":") or (len(cells) == 2 and is_value(cells[1]))
            grouping = not labelled and len(rows) > at + 2 and groups_columns(*rows[at : at + 3])
            if not cornered and not grouping and (len(cells) <= max(1, usual / 2) or labelled):
                continue
        return at
    return len(rows)
