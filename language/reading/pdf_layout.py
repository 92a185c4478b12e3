"""Turn the positioned lines of a PDF into headings, paragraphs, lists and tables."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from language.reading.grids import write_grid
from language.reading.layout import Layout
from language.reading.margins import without_page_number, write_margins
from language.reading.rows import Row

_LEADER = re.compile(r" ?(?:\. ?){5,}")
_PAGE = re.compile(r"[\divx]{1,5}")
_BULLET = re.compile(r"[•◦▪■●○‣·\uf0a7\uf0b7] ?|[-*] ")
_NUMBERED = re.compile(r"\d{1,2}[.)] ")
_WORD = re.compile(r"\w+(?:-\w+)*")
# First halves that are words with a hyphen of their own far more often than they are syllables.
_COMPOUND = re.compile(
    r"self|non|well|ill|half|full|long|short|high|low|cross|third|so|one|two|three|four|five|six|seven|eight|nine"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty",
    re.IGNORECASE,
)
_COMPOUND_END = re.compile(r"based|term|time|year|month|week|day|free|owned|related|scale|up|off")
_HEADING_SIZE = 1.12
_HEADING_WORDS = 16
_TABLE_ROWS = 3
_CELL_WORDS = 4


@dataclass
class Line:
    """`cells` are its runs of words, parted by wide gaps: left edge, right edge, text."""

    cells: tuple[tuple[float, float, str], ...]
    page: int
    top: float
    size: float
    bold: bool
    marginal: bool

    @cached_property
    def text(self) -> str:
        return " ".join(text for _, _, text in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0][0]

    @property
    def right(self) -> float:
        return self.cells[-1][1]


@dataclass
class Table:
    rows: list[Row]
    page: int
    has_header: bool | None = None


def compose(pages: list[list[Line | Table]], unread: list[str]) -> Layout:
    body, furniture = _part_furniture(pages)
    items = _gather_tables(_with_leaders_read(body))
    lines = [item for item in items if isinstance(item, Line)]
    flow = _Flow(lines)
    groups: list[list[Line] | Table] = []
    for item in items:
        last = groups[-1] if groups else None
        if isinstance(item, Line) and isinstance(last, list) and flow.continues(last, item):
            last.append(item)
        else:
            groups.append([item] if isinstance(item, Line) else item)
    layout = Layout()
    for group in groups:
        if isinstance(group, Table):
            rows = [[flow.join(cell.split("\n")) for cell in row] for row in group.rows]
            write_grid(layout, rows, unread, has_header=group.has_header)
            continue
        text = flow.join([line.text for line in group])
        if bullet := _BULLET.match(text):
            layout.item(text[bullet.end() :])
        elif level := flow.heading_level(group[0], text):
            layout.heading(text, level)
        elif number := _NUMBERED.match(text):
            layout.item(text[number.end() :], marker=number[0].strip())
        else:
            layout.paragraph(text)
    write_margins(layout, furniture)
    return layout


def _part_furniture(pages: list[list[Line | Table]]) -> tuple[list[Line | Table], list[str]]:
    """The body, and the words of the lines that recur at one height in the margins of many pages."""

    def stamp(line: Line) -> tuple[str, int, float]:
        # Only a number that keeps step with the page may vary: "Kiln 14 is hot" is not "Kiln 15 is hot".
        text = re.sub(
            r"(?i)(?:^|(?<=page ))\d{1,4}\b|\b\d{1,4}(?=$| of \d| ?/ ?\d)",
            lambda number: f"#{int(number[0]) - line.page}",
            line.text,
        )
        return text, round(line.top / 4), line.size

    seen: defaultdict[tuple[str, int, float], set[int]] = defaultdict(set)
    margins = [item for page in pages for item in page if isinstance(item, Line) and item.marginal]
    for line in margins:
        seen[stamp(line)].add(line.page)
        seen[line.text, *stamp(line)[1:]].add(line.page)
    # Odd and even pages may have different headers.
    often = max(2, len(pages) / 3)
    dropped = {
        id(line)
        for line in margins
        if not without_page_number(line.text)
        or max(len(seen[stamp(line)]), len(seen[line.text, *stamp(line)[1:]])) >= often
    }
    dropped -= {id(line) for page in pages for line, below in pairwise(page) if _heads_table(line, below)}
    furniture = {stamp(line)[0]: line for line in margins if id(line) in dropped}.values()
    words = (without_page_number(text) for line in furniture for _, _, text in line.cells)
    return [item for page in pages for item in page if id(item) not in dropped], list(dict.fromkeys(words))


def _with_leaders_read(items: list[Line | Table]) -> list[Line | Table]:
    """A row of dots leads from a label to its value, as on a menu. A table of contents only repeats other lines."""
    lines = {item.text.casefold() for item in items if isinstance(item, Line)}
    read: list[Line | Table] = []
    for item in items:
        if isinstance(item, Table) or len(ends := _LEADER.split(item.text)) != 2 or not all(ends):
            read.append(item)
        elif not (_PAGE.fullmatch(ends[1]) and ends[0].casefold() in lines):
            if read and isinstance(last := read[-1], Table) and last.has_header is False:
                last.rows.append(ends)
            else:
                read.append(Table([ends], item.page, has_header=False))
    return read


def _heads_table(line: Line | Table, below: Line | Table) -> bool:
    return isinstance(line, Line) and isinstance(below, Line) and _is_row(line) and _aligned(line, line, below)


def _is_row(line: Line) -> bool:
    marked = _BULLET.match(line.text) or re.fullmatch(r"[\d.]+[.)]|\(?[a-z]\)", line.cells[0][2])
    return len(line.cells) > 1 and not marked


def _places(header: Line, line: Line) -> list[int]:
    """For each cell of the line, the header cell that it overlaps, or -1."""
    return [
        next((index for index, (start, end, _) in enumerate(header.cells) if left < end and right > start), -1)
        for left, right, _ in line.cells
    ]


def _aligned(header: Line, last: Line, line: Line) -> bool:
    places = _places(header, line)
    near = line.page != last.page or 0 < line.top - last.top < 3 * line.size
    return near and _is_row(line) and -1 not in places and len(set(places)) == len(places)


def _gather_tables(items: list[Line | Table]) -> list[Line | Table]:
    """Make tables of lines whose gaps align, and join a table that runs on to the next page."""
    gathered: list[Line | Table] = []
    index = 0
    while index < len(items):
        item = items[index]
        if isinstance(item, Line) and (rows := _unruled_rows(item, items, index + 1)):
            item, index = Table(rows, item.page), index + len(rows) - 1
        last = gathered[-1] if gathered else None
        if isinstance(item, Table) and isinstance(last, Table) and _runs_on(last, item):
            last.rows += item.rows
            last.page = item.page
        else:
            gathered.append(item)
        index += 1
    return gathered


def _runs_on(last: Table, table: Table) -> bool:
    is_alike = table.has_header == last.has_header and len(table.rows[0]) == len(last.rows[0])
    return table.page == last.page + 1 and is_alike


def _unruled_rows(header: Line, items: list[Line | Table], start: int) -> list[Row]:
    if not _is_row(header) or any(len(text.split()) > _CELL_WORDS for _, _, text in header.cells):
        return []
    lines = [header]
    for index in range(start, len(items)):
        line = items[index]
        if not isinstance(line, Line) or not _aligned(header, lines[-1], line):
            break
        lines.append(line)
    placed = [dict(zip(_places(header, line), (text for _, _, text in line.cells), strict=True)) for line in lines]
    rows = [[cells.get(place, "") for place in range(len(header.cells))] for cells in placed]
    return rows if len(rows) >= _TABLE_ROWS else []


class _Flow:
    """The habits of one document: its type sizes, line spacing, margins and words."""

    def __init__(self, lines: list[Line]) -> None:
        sizes: Counter[float] = Counter()
        self.edges: defaultdict[tuple[int, int], float] = defaultdict(float)
        for line in lines:
            sizes[line.size] += len(line.text)
            self.edges[self._column(line)] = max(self.edges[self._column(line)], line.right)
        self.body = max(sizes, key=sizes.__getitem__, default=0)
        self.large = sorted((size for size in sizes if size >= _HEADING_SIZE * self.body), reverse=True)
        self.words = {word for line in lines for word in _WORD.findall(line.text.lower())}
        steps = [below.top - line.top for line, below in pairwise(lines) if below.text[:1].islower()]
        steps = sorted(step for step in steps if 0 < step < 3 * self.body)
        self.spacing = steps[len(steps) // 2] / self.body if steps else 1.25

    @staticmethod
    def _column(line: Line) -> tuple[int, int]:
        return line.page, round(line.left / 100)

    def continues(self, group: list[Line], line: Line) -> bool:
        last = group[-1]
        if last.size != line.size or _BULLET.match(line.text):
            return False
        same_column = line.page == last.page and line.top > last.top
        if same_column and line.top - last.top > 1.25 * self.spacing * line.size:
            return False
        ended = last.text.rstrip("\"')”’").endswith((".", "!", "?", ":"))
        if line.text[:1].islower() and not ended:
            return True
        if last.bold != line.bold or (ended and not same_column):
            return False
        if _NUMBERED.match(line.text) and (ended or _NUMBERED.match(group[0].text)):
            return False
        if line.size in self.large:
            return same_column
        # A line was wrapped only if the next word would not have fitted on it.
        next_word = (len(line.text.partition(" ")[0]) + 3) * line.size * 0.6
        full = last.right + next_word > self.edges[self._column(last)]
        labelled = re.match(r"[\w' -]{1,30}: ", line.text)
        return full and last.right - last.left > 14 * line.size and not labelled

    def heading_level(self, line: Line, text: str) -> int:
        if len(text.split()) > _HEADING_WORDS or text.endswith((".", ",", ";")):
            return 0
        if line.size in self.large:
            return min(self.large.index(line.size) + 1, 5)
        is_label = line.bold and line.size == self.body and len(text.split()) <= _CELL_WORDS + 2 and ": " not in text
        return min(len(self.large) + 1, 6) if is_label else 0

    def join(self, lines: list[str]) -> str:
        pieces = []
        for line, below in pairwise([*lines, ""]):
            head, tail = re.search(r"(\w+(?:-\w+)*)[-‐]$", line), _WORD.match(below)
            if head and tail and tail[0] not in ("and", "or"):
                pieces.append(line if self._is_compound(head[1], tail[0]) else line[:-1])
            else:
                pieces.append(f"{line} ")
        return "".join(pieces).strip()

    def _is_compound(self, head: str, tail: str) -> bool:
        """Whether a hyphen at the end of a line belongs to the word. The document's own spelling decides first."""
        if f"{head}-{tail}".lower() in self.words:
            return True
        if (head + tail).lower() in self.words:
            return False
        if not (head + tail).isalpha() or tail[0].isupper() or head.isupper():
            return True
        return bool(_COMPOUND.fullmatch(head) or _COMPOUND_END.fullmatch(tail))
