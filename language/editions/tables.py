"""Aligning two documents' tables: first their rows, then the cells of each row."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from statistics import fmean

from language.editions.entries import Entry, Link, Pairing, Relation, sections_of, tokens, undated, without
from language.editions.succession import Dated, date_in
from language.extracting.values import Agreement, Value, compare_values, values_in

# A column whose cells are longer on average holds remarks, and a new remark need not make the old one false.
WORDS_OF_A_VALUE = 3.5
MOST_WORDS_COMPARED = 30

Column = tuple[Hashable, str]  # Its section and its header.


@dataclass
class Row:
    section: Hashable
    name: str
    cells: list[int] = field(default_factory=list)

    @property
    def parts(self) -> list[tuple[str, ...]]:
        """One for each column that names it."""
        return [tokens(part) for part in self.name.split(", ")]


class Tables:
    """One document's."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries, self.sections = entries, sections_of(entries)
        rows: dict[tuple[Hashable, str], Row] = {}
        columns: dict[Column, list[str]] = defaultdict(list)
        for at, (entry, section) in enumerate(zip(entries, self.sections, strict=True)):
            if entry.row:
                rows.setdefault((section, entry.row), Row(section, entry.row)).cells.append(at)
                columns[section, entry.header].append(entry.text)
        self.rows = list(rows.values())
        self.headers = {header for _, header in columns}
        self.remarks = {column for column, cells in columns.items() if column[1] and _are_remarks(cells)}
        alike = {column: cells[0] for column, cells in columns.items() if len(cells) > 1 and len(set(cells)) == 1}
        self.dated = {column: dated for column, cell in alike.items() if (dated := date_in(cell)).year}

    def column_of(self, at: int) -> Column:
        return self.sections[at], self.entries[at].header


@dataclass(frozen=True)
class AlignedTables:
    links: list[Link]
    rows: list[tuple[Row, Row]]
    dropped: list[Row]
    added: list[Row]
    stamps: tuple[Dated, Dated] | None  # Each edition's own date.


def align_tables(earlier: Sequence[Entry], later: Sequence[Entry]) -> AlignedTables:
    old, new = Tables(earlier), Tables(later)
    pairing = Pairing(range(len(old.rows)), range(len(new.rows)))
    paired = [(old.rows[a], new.rows[b], is_another) for a, b, is_another in _pair_rows(old, new, pairing)]
    rows = [(ours, theirs) for ours, theirs, _ in paired]
    columns = _Columns(old, new, rows)
    cells = [(a, b, is_another) for ours, theirs, is_another in paired for a, b in columns.pair(ours, theirs)]
    stamps = _stamps(old, new, {(old.column_of(a), new.column_of(b)) for a, b, _ in cells})
    links = []
    for a, b, is_another in cells:
        ours, theirs = old.column_of(a), new.column_of(b)
        relation = Relation.VALUE if is_another else _relation(earlier[a].text, later[b].text)
        if (ours, theirs) in stamps:
            relation = Relation.STAMP
        elif relation == Relation.VALUE and not is_another and (ours in old.remarks or theirs in new.remarks):
            relation = Relation.VALUE if differ_in_value(earlier[a].text, later[b].text) else Relation.WORDING
        links.append(Link(a, b, relation))
    dropped, added = [old.rows[at] for at in pairing.earlier], [new.rows[at] for at in pairing.later]
    return AlignedTables(links, rows, dropped, added, min(stamps.values(), default=None))


def frame_of(text: str) -> tuple[str, ...]:
    """Its words, with a gap for each value."""
    return tokens(without(values_in(text), text, " _ "))


def differ_in_value(earlier: str, later: str) -> bool:
    """Whether they are the same words around values that cannot both hold."""
    if frame_of(earlier) != frame_of(later):
        return False
    return any(map(_clash, values_in(earlier), values_in(later)))


def _clash(earlier: Value, later: Value) -> bool:
    """A limit that moves is a change, though some amounts are within both."""
    agreement = compare_values(earlier.text, later.text).agreement
    are_alike = (earlier.bound, earlier.unit) == (later.bound, later.unit) and not (earlier.days or later.days)
    return agreement == Agreement.DIFFERENT or (are_alike and agreement == Agreement.CONTAINED)


def _relation(earlier: str, later: str) -> Relation:
    if earlier.casefold().split() == later.casefold().split():
        return Relation.SAME
    ours, theirs = tokens(earlier), tokens(later)
    if max(len(ours), len(theirs)) > MOST_WORDS_COMPARED:
        return Relation.WORDING
    if differ_in_value(earlier, later):
        return Relation.VALUE
    agreement = compare_values(earlier, later).agreement
    if agreement == Agreement.EQUAL and frame_of(earlier) == frame_of(later):
        return Relation.SAME
    # "Dr Patel" may be "Dr Anita Patel", and "45" may be "45 min".
    words, others = set(frame_of(earlier)), set(frame_of(later))
    may_agree = agreement != Agreement.DIFFERENT and (words <= others or others <= words)
    return Relation.WORDING if may_agree else Relation.VALUE


def _pair_rows(old: Tables, new: Tables, pairing: Pairing) -> Iterator[tuple[int, int, bool]]:
    """With each pair, whether its id has passed to another holder, which changes all that the row says."""
    both = {row.section for row in old.rows} & {row.section for row in new.rows}

    def place(row: Row) -> Hashable:
        """Sections that only one document has may be one section, renamed."""
        return row.section if row.section in both else None

    def named(rows: list[Row], at: int) -> Hashable:
        return place(rows[at]), tokens(rows[at].name)

    def renumbered(rows: list[Row], at: int) -> Hashable:
        first, *rest = rows[at].parts
        return (place(rows[at]), *rest) if rest and "".join(first).isdecimal() else None

    def led(rows: list[Row], at: int) -> Hashable:
        return place(rows[at]), rows[at].parts[0]

    pairs = pairing.alone(partial(named, old.rows), partial(named, new.rows))
    pairs += pairing.in_turn(
        *(lambda at, rows=rows: (rows[at].section, rows[at].name) for rows in (old.rows, new.rows))
    )
    moved = pairing.alone(partial(renumbered, old.rows), partial(renumbered, new.rows))
    yield from ((a, b, False) for a, b in (*pairs, *moved))
    for a, b in pairing.alone(partial(led, old.rows), partial(led, new.rows)):
        ours, theirs = set(tokens(old.rows[a].name)), set(tokens(new.rows[b].name))
        lead = "".join(old.rows[a].parts[0])
        if ours <= theirs or theirs <= ours:
            yield a, b, False
        elif any(map(str.isdecimal, lead)) and not lead.isdecimal():  # A bare number may only count the lines.
            yield a, b, True
        else:
            pairing.earlier[a] = pairing.later[b] = None


class _Columns:
    def __init__(self, old: Tables, new: Tables, rows: list[tuple[Row, Row]]) -> None:
        self.old, self.new = old, new
        self._tokens, self._undated = cache(tokens), cache(lambda header: undated(header) or None)
        self._renamed = self._renamings(rows)

    def pair(self, ours: Row, theirs: Row) -> list[tuple[int, int]]:
        pairing, old, new = Pairing(ours.cells, theirs.cells), self.old.entries, self.new.entries

        def former(at: int) -> tuple[str, ...]:
            return self._tokens(self._renamed.get(new[at].header, new[at].header))

        pairs = pairing.in_turn(
            lambda at: (self._tokens(old[at].header), old[at].text), lambda at: (former(at), new[at].text)
        )
        pairs += pairing.alone(lambda at: self._tokens(old[at].header), former)
        return pairs + pairing.alone(lambda at: self._undated(old[at].header), lambda at: self._undated(new[at].header))

    def _renamings(self, rows: list[tuple[Row, Row]]) -> dict[str, str]:
        """A new header's former name: that of a column which is gone, and had the same value in most rows."""
        old, new = self.old.entries, self.new.entries
        votes: Counter[tuple[str, str]] = Counter()
        for ours, theirs in rows:
            gone = (at for at in ours.cells if old[at].header not in self.new.headers)
            come = (at for at in theirs.cells if new[at].header not in self.old.headers)
            alike = Pairing(gone, come).alone(lambda at: old[at].text, lambda at: new[at].text)
            votes.update((new[b].header, old[a].header) for a, b in alike)
        return {header: former for (header, former), count in votes.items() if count > max(len(rows) / 2, 1)}


def _stamps(
    old: Tables, new: Tables, columns: set[tuple[Column, Column]]
) -> dict[tuple[Column, Column], tuple[Dated, Dated]]:
    """Of the columns that give every row one date, the earliest dates the table. A later one is a deadline."""
    dated = {(a, b): (old.dated[a], new.dated[b]) for a, b in columns if a in old.dated and b in new.dated}
    moved = {pair: days for pair, days in dated.items() if days[0] != days[1]}
    return {pair: days for pair, days in moved.items() if days == min(moved.values())}


def _are_remarks(cells: list[str]) -> bool:
    return fmean(len(cell.split()) for cell in cells) > WORDS_OF_A_VALUE
