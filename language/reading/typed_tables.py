"""Tables that are typed: with pipes, with tabs, or in columns of spaces."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from language.reading.inline import words_of
from language.reading.layout import Cell
from language.reading.lines import Line

# With no pipes, fewer than this read as well as plain lines.
FEWEST_ROWS = FEWEST_COLUMNS = 3

_PIPED = re.compile(r"((?:\[\[[^\[\]]{1,200}\]\]|\\.|[^|])*)(?:\||$)")
_SPACED = re.compile(r"\S+(?: \S+)*")
_TABBED = re.compile(r"([^\t]*)(?:\t|$)")
_RULE = re.compile(r"[-=+|: \t]*")


class Grid(NamedTuple):
    rows: list[list[Cell]]
    has_header: bool | None


def grids_in(lines: list[Line]) -> Iterator[Grid | list[Line]]:
    """Lines with no blank one among them, as tables and what lies between."""
    between: list[Line] = []
    for shape, group in groupby(lines, _shape):
        run = list(group)
        if shape and (grid := _piped(run) if shape == "|" else _tabbed(run) if shape == "\t" else _spaced(run)):
            yield from (between, grid)
            between = []
        else:
            between += run
    yield between


def _shape(line: Line) -> str:
    text = line.text.strip()
    return "|" if "|" in text or text.startswith("+-") else "\t" if "\t" in line.text else " " if "  " in text else ""


def _is_rule(line: Line) -> bool:
    return bool(_RULE.fullmatch(line.text))


def _piped(lines: list[Line]) -> Grid | None:
    has_rule = len(lines) > 1 and _is_rule(lines[1]) and "-" in lines[1].text
    filled = [line.stripped() for line in lines if not _is_rule(line)]
    if not has_rule and (len(filled) < 2 or not all(line.text.startswith("|") for line in filled)):
        return None
    rows = [_cells(line.after(line.text.startswith("|")), _PIPED) for line in filled]
    # Markdown has no table without a header, so people leave its cells empty.
    return Grid(rows, not _is_rule(lines[0]) if has_rule else None) if rows else None


def _tabbed(lines: list[Line]) -> Grid | None:
    rows = [_cells(line, _TABBED) for line in lines if not _is_rule(line)]
    is_table = len(rows) >= FEWEST_ROWS and all(sum(bool(cell.text) for cell in row) > 1 for row in rows)
    is_list = any(re.fullmatch(r"\W|\w{1,2}[.)]", row[0].text) for row in rows)
    return Grid(rows, None) if is_table and not is_list and len(rows[0]) >= max(map(len, rows)) else None


def _spaced(lines: list[Line]) -> Grid | None:
    lines = [line for line in lines if not _is_rule(line)]
    found = [list(_SPACED.finditer(line.text)) for line in lines]
    if len(found) < FEWEST_ROWS or len(found[0]) < FEWEST_COLUMNS or len(set(map(len, found))) > 1:
        return None
    for row in found[1:]:
        if any(cell.start() >= top.end() or cell.end() <= top.start() for cell, top in zip(row, found[0], strict=True)):
            return None
    rows = [
        [Cell(cell[0], line.start + cell.start(), line.start + cell.end()) for cell in row]
        for line, row in zip(lines, found, strict=True)
    ]
    return Grid(rows, None)


def _cells(line: Line, pattern: re.Pattern[str]) -> list[Cell]:
    cells = [Line(found[1].rstrip(), line.start + found.start()).stripped() for found in pattern.finditer(line.text)]
    return [Cell(words_of(cell.text), cell.start, cell.end) for cell in cells[:-1]]
