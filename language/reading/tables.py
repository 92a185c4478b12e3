"""Find the titles, headers and rows in a grid of cells, and write them as Markdown."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from language.limits import MAX_CELLS, check_characters, check_columns, check_count
from language.reading.dates import readings, respell_dates
from language.reading.numbers import is_amount, respell_numbers
from language.reading.text import one_line

Row = list[str]

_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT = re.compile(r"[(\[]?[^\d\s]{1,8}[23]?[)\]]?")
_MEASURE = re.compile(r"[$€£¥₹%]|\d[.,]\d")
_NAMING = re.compile(r"\b(?:name|title|project|product|item|company|customer|id|version|release|section)\b", re.I)
_VAGUE_GROUP = re.compile(r"details?|values?|info(?:rmation)?|general|other|data", re.IGNORECASE)
# When an export was made says nothing of its subject, and would clash with the next export.
_STAMP = re.compile(r"(?:exported|generated|printed)(?: on| at)?:? \d", re.IGNORECASE)
_NOTE_WORDS = 5


@dataclass
class _Table:
    preamble: list[Row] = field(default_factory=list)
    header: Row = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


def render_grid(
    grid: list[Row], unread: list[str], *, level: int = 6, headed: bool = False, foreign: bool = False
) -> str:
    """The grid as Markdown, with titles as headings of `level`.

    `headed` says that the source marks the first row as the header, `foreign` that it may use decimal commas.
    """
    check_characters(sum(len(cell) for row in grid for cell in row))
    rows = [[cell and one_line(cell) for cell in row] for row in grid]
    used = sorted({index for row in rows for index, cell in enumerate(row) if cell})
    check_columns(len(used))
    check_count(len(used) * sum(map(any, rows)), MAX_CELLS, "cells")
    rows = [[row[index] if index < len(row) else "" for index in used] if any(row) else [] for row in rows]
    if len(used) <= 1:
        return "\n\n".join(row[0] for row in rows if row)
    blocks = []
    for run in _runs(rows):
        table = _arrange(run, unread, headed=headed)
        blocks += _preamble(table.preamble, level) + _body(table, unread, foreign=foreign)
    return "\n\n".join(blocks)


def render_pairs(rows: list[Row]) -> str:
    """Rows of a label and its value, as on a form."""
    return "\n".join(f"- {_sentence(row)}" for row in rows if any(row))


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell]


def _sentence(row: Row) -> str:
    label, *values = _filled(row)
    return f"{label.rstrip(': ')}: {', '.join(values)}" if values else label


def _is_quantity(cell: str) -> bool:
    """Years and dates do not count: they often head columns."""
    return is_amount(cell) and not _YEAR.fullmatch(cell) and not readings(cell)


def _is_value(cell: str) -> bool:
    return is_amount(cell) or bool(readings(cell))


def _runs(rows: list[Row]) -> list[list[Row]]:
    """The rows of each table. An empty row alone is only spacing: a new table needs a header of its own."""
    runs: list[list[Row]] = [[]]
    solid = [(row, index > 0 and not rows[index - 1]) for index, row in enumerate(rows) if row]
    width = 0
    for index, (row, after_gap) in enumerate(solid):
        if after_gap and width and _starts_table([ahead for ahead, _ in solid[index : index + 3]], width):
            runs.append([])
            width = 0
        runs[-1].append(row)
        if len(_filled(row)) > 1 and not row[0].endswith(":"):
            width = max(width, len(_filled(row)))
    return runs


def _starts_table(ahead: list[Row], width: int) -> bool:
    titled = len(_filled(ahead[0])) == 1
    if len(ahead) < 2 + titled:
        return False
    header, first = ahead[titled], ahead[titled + 1]
    if len(_filled(header)) < 2 or any(map(_is_value, header)):
        return False
    heads_values = any(name and _is_value(cell) for name, cell in zip(header, first, strict=True))
    reshaped = len(_filled(header)) == len(_filled(first)) != width
    return titled + heads_values + reshaped >= 2


def _arrange(rows: list[Row], unread: list[str], *, headed: bool) -> _Table:
    start = 0 if headed and len(_filled(rows[0])) > 1 else _header_index(rows)
    preamble, rows = rows[:start], rows[start:]
    if not rows:
        return _Table(preamble)
    used = [index for index, column in enumerate(zip(*rows, strict=True)) if any(column)]
    header, *rows = [[row[index] for index in used] for row in rows]
    if not headed and _is_pair(header):
        return _Table(preamble, [], [header, *rows])
    if not headed and _is_data(header, rows):
        unread.append(
            f'The table that starts with "{_filled(header)[0]}" has no header row, so its columns have no names.'
        )
        return _Table(preamble, [""] * len(header), [header, *rows])
    rows = [row for row in rows if row != header]
    if len(rows) > 1 and _groups_columns(header, rows[0], rows[1]):
        header = _grouped(header, rows.pop(0))
    if len(rows) > 1 and _gives_units(rows[0], rows[1]):
        units = [unit.strip("()[]-") for unit in rows.pop(0)]
        header = [f"{name} ({unit})" if unit else name for name, unit in zip(header, units, strict=True)]
    label = _label_index(header, rows)
    header, *rows = [[row[label], *row[:label], *row[label + 1 :]] for row in (header, *rows)]
    return _Table(preamble, header, rows)


def _header_index(rows: list[Row]) -> int:
    """The first row that is about as wide as the table."""
    widths = Counter(width for row in rows if (width := len(_filled(row))) > 1)
    if not widths:
        return len(rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    for index, row in enumerate(rows):
        cells = _filled(row)
        if len(cells) == 1 or len(cells) < usual:
            below = rows[index + 1] if index + 1 < len(rows) else []
            # A header may leave the corner above the row labels empty.
            cornered = len(cells) == usual - 1 and not row[0] and any(map(_is_value, below))
            labelled = cells[0].endswith(":") or (len(cells) == 2 and _is_value(cells[1]))
            grouping = not labelled and len(rows) > index + 2 and _groups_columns(*rows[index : index + 3])
            if not cornered and not grouping and (len(cells) <= max(1, usual / 2) or labelled):
                continue
        return index
    return len(rows)


def _is_data(first: Row, rows: list[Row]) -> bool:
    """Whether the first row has a quantity wherever the second has one."""
    above = [cell for cell, below in zip(first, rows[0], strict=True) if _is_quantity(below)] if rows else []
    return bool(above) and all(map(_is_quantity, above))


def _is_pair(row: Row) -> bool:
    return len(row) == 2 and (row[0].endswith(":") or (_is_value(row[1]) and not _YEAR.fullmatch(row[1])))


def _groups_columns(top: Row, names: Row, first: Row) -> bool:
    """Whether `top` names groups of the columns below: over merged cells, or with gaps where those were."""
    spans = [index for index, (left, right) in enumerate(pairwise(top)) if left and right in (left, "")]
    if len(_filled(top)) < 2 or not spans or any(map(_is_quantity, names)):
        return False
    if not all(names[index] and names[index + 1] not in ("", names[index]) for index in spans):
        return False
    if names[0] in ("", top[0]):
        return True
    # Two fields side by side, with empty cells after them, are a note above the table.
    spread = any(top[index + 1] for index in spans) or any(top[2:])
    return spread and not any(map(readings, names)) and any(map(_is_value, first))


def _grouped(top: Row, names: Row) -> Row:
    groups = [(_filled(top[: index + 1]) or [""])[-1] for index in range(len(top))]
    header = [
        " ".join(dict.fromkeys(_filled(["" if name and _VAGUE_GROUP.fullmatch(group) else group, name])))
        for group, name in zip(groups, names, strict=True)
    ]
    return [names[0] or top[0], *header[1:]]


def _gives_units(row: Row, first: Row) -> bool:
    units = [(cell, below) for cell, below in zip(row, first, strict=True) if cell]
    return not row[0] and all(_UNIT.fullmatch(cell) and is_amount(below) for cell, below in units)


def _label_index(header: Row, rows: list[Row]) -> int:
    """The column that names the rows. It is the first, unless that holds measurements, which name nothing."""
    if not any(_MEASURE.search(row[0]) and is_amount(row[0]) and not readings(row[0]) for row in rows):
        return 0
    if _NAMING.search(header[0]):
        return 0
    columns = enumerate(zip(*rows, strict=True))
    unique = [index for index, cells in columns if len(set(cells)) == len(cells) and not any(map(_is_value, cells))]
    return next((index for index in unique if _NAMING.search(header[index])), 0)


def _preamble(rows: list[Row], level: int) -> list[str]:
    rows = [row for row in rows if not _STAMP.match(_sentence(row).lstrip("# "))]
    blocks = [_sentence(row).lstrip("# ") for row in rows]
    if (
        blocks
        and len(_filled(rows[0])) == 1
        and not blocks[0].endswith(".")
        and not blocks[0].lower().startswith("source:")
    ):
        blocks[0] = f"{'#' * level} {blocks[0]}"
    return blocks


def _body(table: _Table, unread: list[str], *, foreign: bool) -> list[str]:
    if not table.header:
        pairs = [[label, *respell_dates(label, [value], unread)] for label, value in table.rows]
        return [render_pairs(pairs)] if pairs else []
    if not table.rows:
        return [_sentence(table.header)] if len(table.header) == 2 else [", ".join(_filled(table.header))]
    rows, notes = [], []
    for row in table.rows:
        # A sentence alone in its row is a note, and would be lost as the label of an empty row.
        if len(_filled(row)) == 1 and len(row[0].split()) >= _NOTE_WORDS:
            notes.append(row[0])
        else:
            rows.append(row)
    header = [name or (f"Column {index + 1}" if index else "") for index, name in enumerate(table.header)]
    columns = [
        respell_numbers(name, respell_dates(name, list(cells), unread), unread, foreign=foreign)
        for name, cells in zip(header, zip(*rows, strict=True), strict=False)
    ]
    lines = [header, ["---"] * len(header), *zip(*columns, strict=True)]
    return ["\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines), *notes]
