"""What the rows of a table are about, where its first column alone does not say: it holds codes, or it repeats."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from language.extracting import tables
from language.extracting.layout import Block
from language.extracting.triples import Triple
from language.extracting.values import values_in

LONGEST_NAME = 8
# In order of preference.
_NAMING = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:(?:full|product|item|service|staff|employee)[ _])?name",
        r"product|service|item|plan|course|equipment|employee|person",
        r"description|title|model",
    )
)
_CODE_COLUMN = re.compile(r"(?:\w+ )?code|sku|article(?: no\.?)?", re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand |sub-?)?total\b", re.IGNORECASE)
_VARIANT = re.compile(r"pack|size|variant|type|colou?r|grade|format|class|tier|season", re.IGNORECASE)

Cells = list[tuple[str, str]]


@dataclass(frozen=True)
class RowNames:
    name_columns: tuple[str, ...] = ()
    period_column: str = ""
    repeats: bool = False

    def naming(self, cells: Cells) -> Cells:
        return [(column, cell) for column, cell in cells if column in self.name_columns]

    def sentences(self, label: str, cells: Cells, topic: str) -> Iterator[tuple[str, Triple]]:
        naming = self.naming(cells)
        word = tables.one_of_several if self.repeats else tables.worded
        yield from (word(column, label, cell) for column, cell in naming)
        when = [(column, cell) for column, cell in cells if self.period_column and column == self.period_column]
        others = [each for each in cells if each not in naming + when]
        about = f"{', '.join(cell for _, cell in naming)} ({label})" if naming else label
        yield from tables.cell_sentences(about, others, topic, when[0][1] if when else "")


def names_of_rows(blocks: Iterable[Block]) -> dict[int, RowNames]:
    """By where each row starts."""
    names: dict[int, RowNames] = {}
    for columns, run in groupby(blocks, lambda block: block.columns):
        if columns:
            rows = list(run)
            names |= dict.fromkeys((row.start for row in rows), _of_table(columns, [row.cells for row in rows]))
    return names


def _of_table(columns: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> RowNames:
    rows = [cells for cells in rows if not _TOTAL.match(cells[0])]
    labelled = [tables.labelled_cells(columns, cells) for cells in rows]
    labels, cells = [label for label, _, _ in labelled], [dict(rest) for _, _, rest in labelled]
    if len(columns) < 3 or not any(cells):
        return RowNames()

    def held_by(column: str) -> list[str]:
        return [row.get(column, "") for row in cells]

    def tells_apart(*keys: list[str]) -> bool:
        return len(set(zip(*keys, strict=True))) == len(rows)

    repeats = not tells_apart(labels)
    named = [column for pattern in _NAMING for column in columns[1:] if pattern.fullmatch(column)]
    if repeats:
        second = next(column for column in columns if any(held_by(column)))
        if all(map(tables.is_period, held_by(second))) and tells_apart(labels, held_by(second)):
            return RowNames(period_column=second, repeats=True)
        # Rows that differ only in the values that they give are in dispute.
        named = [column for column in (*named, second) if tells_apart(labels, held_by(column))]
    elif not all(re.search(r"\d|[A-Z]-[A-Z]", label) and not tables.is_period(label) for label in labels if label):
        return RowNames()
    elif not named and _CODE_COLUMN.fullmatch(labelled[0][1]):
        # A bare code says nothing, so the columns of words that follow it do.
        worded = list(takewhile(lambda column: all(map(_is_name, held_by(column))), columns[1:-1]))[:2]
        return RowNames(tuple(worded[:1] if worded and tells_apart(held_by(worded[0])) else worded))
    if not (name := next((column for column in named if all(map(_is_name, held_by(column)))), "")):
        return RowNames()
    variants = [] if repeats or tells_apart(held_by(name)) else list(filter(_VARIANT.fullmatch, columns))
    return RowNames((name, *variants[:1]), repeats=repeats)


def _is_name(cell: str) -> bool:
    is_value = any(len(value.text) >= len(cell) - 1 for value in values_in(cell))
    return len(cell.split()) <= LONGEST_NAME and not is_value
