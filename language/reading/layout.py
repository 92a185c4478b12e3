"""Writing a document's text and its blocks together, so that every span is exact."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from language.blocks import Block, Kind
from language.limits import MAX_CELLS, check_characters, check_columns, check_count
from language.reading.contents import Part
from language.reading.rows import name_rows
from language.reading.text import one_line, tidy

TITLE = 0  # The level above every heading.
# Each block repeats its labels, so only a bound on them keeps the cost in step with the text.
LONGEST_LABEL = 200
DEEPEST_LEVEL = 9


class Cell(NamedTuple):
    text: str
    start: int
    end: int


def label(text: str) -> str:
    """As one line, cut at a word if it is too long."""
    words = " ".join(text[: 2 * LONGEST_LABEL].split())
    return words if len(words) <= LONGEST_LABEL else words[:LONGEST_LABEL].rsplit(" ", 1)[0]


class Outline:
    """The headings above the place that a reader has come to."""

    def __init__(self, title: str = "") -> None:
        self._open = {TITLE: label(title)} if title else {}
        self.headings = tuple(self._open.values())

    def close(self, level: int) -> None:
        """Ends the sections at this level and below."""
        self._open = {at: heading for at, heading in self._open.items() if at < level}
        self.headings = tuple(self._open.values())

    def open(self, text: str, level: int) -> tuple[str, ...]:
        """Returns the headings above the new one."""
        self.close(level := min(level, DEEPEST_LEVEL))
        above = self.headings
        if (label(text),) != above:  # A note's first heading repeats the title in its properties.
            self._open[level] = label(text)
        self.headings = tuple(self._open.values())
        return above


def cells_of(rows: Sequence[Sequence[Cell]], has_header: bool | None, headings: tuple[str, ...]) -> Iterator[Block]:
    """A table's blocks. The cells of its key columns have no `row`: they are what the others' `row` names."""
    width = max(map(len, rows), default=0)
    check_columns(width)
    check_count(width * len(rows), MAX_CELLS, "cells")
    table = name_rows([[cell.text for cell in row] + [""] * (width - len(row)) for row in rows], has_header)
    headers = dict(enumerate(map(label, table.headers)))
    for number, row in enumerate(rows):
        name = label(", ".join(row[at].text for at in table.key_columns if at < len(row) and row[at].text))
        for column, (text, start, end) in enumerate(row):
            if text and number < table.first_body_row:
                yield Block(Kind.HEADING, start, end, headings)
            elif text:
                about = "" if column in table.key_columns else name
                yield Block(Kind.CELL, start, end, headings, header=headers.get(column, ""), row=about)


class Layout:
    """A reader appends what it finds, in order and as plain words. Whatever is blank is skipped."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.outline = Outline()
        self._pieces: list[str] = []
        self._length = 0
        self._cells = 0
        self._quoting: tuple[str, datetime | None] | None = None

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def part(self, speaker: str = "", observed_at: datetime | None = None, key: str = "") -> Part:
        return Part(self.text, speaker, observed_at, key, tuple(self.blocks))

    def title(self, text: str) -> None:
        """Stands above everything that follows, until the next title."""
        self.heading(text, TITLE)

    def heading(self, text: str, level: int = 1) -> None:
        if text := one_line(text):
            above = self.outline.open(text, level)
            self._part_from(Kind.HEADING, "#" * min(max(level, 1), 6) + " ")
            self._add(Block(Kind.HEADING, *self._write(text), above))

    def paragraph(self, text: str) -> None:
        self._append(Kind.PARAGRAPH, "", one_line(text))

    def item(self, text: str, depth: int = 0, marker: str = "-") -> None:
        self._append(Kind.ITEM, f"{'  ' * min(depth, DEEPEST_LEVEL)}{marker} ", one_line(text))

    def code(self, text: str) -> None:
        if (text := tidy(text).strip("\n")).strip():
            self._append(Kind.CODE, "```\n", text)
            self._write("\n```")

    def message(self, text: str, speaker: str = "", observed_at: datetime | None = None) -> None:
        if text := tidy(text).strip():
            self.announce(speaker, observed_at)
            self._add(Block(Kind.MESSAGE, *self._write(text), self.outline.headings, label(speaker), observed_at))

    def announce(self, speaker: str, observed_at: datetime | None) -> None:
        """Begins a message's line with its time and speaker."""
        stamp = f"[{observed_at:%Y-%m-%d %H:%M}] " if observed_at else ""
        self._part_from(Kind.MESSAGE, f"{stamp}{label(speaker)}: " if speaker else stamp)

    def table(self, rows: Sequence[Sequence[str]], has_header: bool | None = None) -> None:
        """`has_header` is None where the format does not say."""
        filled = [row for row in ([one_line(cell) for cell in row] for row in rows) if any(row)]
        self._cells += sum(map(len, filled))
        check_count(self._cells, MAX_CELLS, "cells")
        placed: list[list[Cell]] = []
        for row in filled:
            self._write("\n|" if placed else "\n\n|" if self._length else "|")
            placed.append([])
            for text in row:
                start, end = self._write(f" {text} |")
                placed[-1].append(Cell(text, start + 1, end - 2))
        for block in cells_of(placed, has_header, self.outline.headings) if placed else ():
            self._add(block)

    def include(self, text: str, blocks: Sequence[Block], *, runs_on: bool = False) -> None:
        """A text that already has its blocks, which go under the open headings."""
        if not text.strip():
            return
        if self._length and not runs_on:
            self._write("\n\n")
        shift, _ = self._write(text)
        above = self.outline.headings
        for block in blocks:
            self._add(replace(block, start=block.start + shift, end=block.end + shift, headings=above + block.headings))

    @contextmanager
    def quoting(self, speaker: str = "", observed_at: datetime | None = None) -> Iterator[None]:
        """What is appended inside is quoted or forwarded."""
        outer, self._quoting = self._quoting, (label(speaker), observed_at)
        try:
            yield
        finally:
            self._quoting = outer

    def _append(self, kind: Kind, prefix: str, text: str) -> None:
        if text:
            self._part_from(kind, prefix)
            self._add(Block(kind, *self._write(text), self.outline.headings))

    def _part_from(self, kind: Kind, prefix: str) -> None:
        """Parts a block from the one before it."""
        is_in_a_run = kind in (Kind.ITEM, Kind.MESSAGE) and bool(self.blocks) and self.blocks[-1].kind == kind
        self._write(("" if not self._length else "\n" if is_in_a_run else "\n\n") + prefix)

    def _write(self, text: str) -> tuple[int, int]:
        start, self._length = self._length, self._length + len(text)
        check_characters(self._length)
        self._pieces.append(text)
        return start, self._length

    def _add(self, block: Block) -> None:
        if self._quoting and not block.is_quoted:
            speaker, observed_at = self._quoting
            block = replace(
                block, is_quoted=True, speaker=block.speaker or speaker, observed_at=block.observed_at or observed_at
            )
        self.blocks.append(block)
