"""Lay out cells that span several rows or columns."""

from collections.abc import Iterable
from typing import NamedTuple

from language.limits import MAX_CELLS, check_characters, check_columns, check_count


class Span(NamedTuple):
    text: str
    row: int
    column: int
    height: int = 1
    width: int = 1


def lay_out(spans: Iterable[Span]) -> list[list[str]]:
    """A grid in which a merged cell's text is in every place that it covers, unless it is a title."""
    filled = [span for span in spans if span.text.strip()]
    check_count(sum(span.height * span.width for span in filled), MAX_CELLS, "cells")
    by_row: dict[int, list[Span]] = {}
    for span in filled:
        for row in range(span.row, span.row + span.height):
            by_row.setdefault(row, []).append(span)
    # A column or a row in which no cell starts would only repeat its neighbour.
    columns = {column: index for index, column in enumerate(sorted({span.column for span in filled}))}
    check_columns(len(columns))
    check_count(len(by_row) * len(columns), MAX_CELLS, "cells")
    grid: list[list[str]] = []
    for row, members in sorted(by_row.items()):
        if all(span.row != row for span in members):
            continue
        if row - 1 not in by_row:
            grid.append([])
        grid.append([""] * len(columns))
        for span in members:
            for column in range(span.column, span.column + (span.width if len(members) > 1 else 1)):
                if column in columns:
                    grid[-1][columns[column]] = span.text
    check_characters(sum(len(cell) for row in grid for cell in row))
    return grid
