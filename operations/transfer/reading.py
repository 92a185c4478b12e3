"""Reading an export, and checking all of it. Nothing here touches the database."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, TypeVar

import networkx as nx
from django.contrib.auth.models import User
from pydantic import ValidationError

from language.limits import MAX_TEXT_CHARACTERS
from memory.api.common import refusal_of
from memory.errors import RefusalError, TooLargeError
from operations.transfer.format import version_1, version_2
from operations.transfer.format.checksum import Checksum
from operations.transfer.format.parts import FORMAT, End, Header, Part, Record, Records
from operations.transfer.format.upgrading import from_1_to_2
from operations.transfer.tables import TABLES

Shape = TypeVar("Shape", bound=Part)

VERSIONS = {1: version_1.RECORDS, 2: version_2.RECORDS}
NOT_AN_EXPORT = "This is not a Revisor export. One starts with a line of JSON whose type is 'revisor-export'."
# Files that are given by mistake, by their first bytes.
MISTAKEN = {
    b"\x1f\x8b": "The file is compressed. Unpack it first.",
    b"PK\x03\x04": "The file is a zip archive. Unpack it, or if it is a backup, use `revisor restore`.",
    b"SQLite format 3": "The file is a backup of a whole store. Use `revisor restore`.",
    b"\xff\xfe": "The file is in UTF-16. Save it as UTF-8.",
    b"\xfe\xff": "The file is in UTF-16. Save it as UTF-8.",
}
# The fields that hold a revision's number.
NUMBERED = {
    "belief": ("revision", "state_revision"),
    "conflict": ("decided_in",),
    "revision": ("number", "undoes", "undone_by"),
    "answer": ("revision",),
}


class DamagedError(RefusalError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__("file", f"Line {line}: {cause}")


@dataclass
class Export:
    header: Header
    records: Records

    def of(self, kind: str) -> list[Any]:
        """By id, which is also their order in time."""
        return [record for _, record in sorted(self.records[kind].items())]


class _Written(Export):
    """The records of the file's own version, with the number of each one's line."""

    def __init__(self, header: Header) -> None:
        self.shapes: dict[str, type[Record]] = VERSIONS[header.version]
        self.lines: dict[tuple[str, int], int] = {}
        super().__init__(header, {kind: {} for kind in self.shapes})


def read_export(file: IO[bytes]) -> Export:
    """Its records are of today's version, whichever the file has."""
    written = _read(file)
    return Export(written.header, from_1_to_2(written.records) if written.header.version == 1 else written.records)


def _read(file: IO[bytes]) -> _Written:
    checksum = Checksum()
    lines = _lines(file)
    number, line = next(lines, (1, ""))
    export = _Written(_header(number, line))
    _count_in(checksum, number, line)
    first = number
    for number, line in lines:
        kind, fields = _parsed(number, line)
        if kind == "end":
            end = _shaped(End, number, "the end", fields)
            break
        _count_in(checksum, number, line)
        _add(export, number, kind, fields)
    else:
        raise DamagedError(number, "The file stops here, before its end line. It has been cut short.")
    if further := next(lines, None):
        raise DamagedError(further[0], "There is more after the end line. A file holds one dataset.")
    if end.records != len(export.lines):
        raise DamagedError(number, f"It counts {end.records} records, but the file has {len(export.lines)}.")
    if len(export.records["dataset"]) != 1 or export.header.exported_by not in export.records["user"]:
        raise DamagedError(first, "The file must hold one dataset, and the user who exported it.")
    for check in (_check_references, _check_uniqueness, _check_numbers, _check_merges, _check_widths):
        for key, cause in check(export):
            raise DamagedError(export.lines[key], cause)
    if end.sha256 not in (None, str(checksum)):
        cause = "The checksum does not match: an earlier line has changed. If you edited it, remove `sha256` here."
        raise DamagedError(number, cause)
    return export


def _lines(file: IO[bytes]) -> Iterator[tuple[int, str]]:
    data = file.read()
    for start, cause in MISTAKEN.items():
        if data.startswith(start):
            raise RefusalError("file", cause)
    # Bytes that are not UTF-8 become surrogates, and are refused with the number of their line.
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="surrogateescape")
    return ((number, line) for number, line in enumerate(text, 1) if line.strip())


def _header(number: int, line: str) -> Header:
    try:
        kind, fields = _parsed(number, line)
    except DamagedError:
        kind, fields = None, {}
    if kind != FORMAT:
        raise DamagedError(number, NOT_AN_EXPORT if line else "The file is empty.")
    version = fields.get("version")
    if isinstance(version, int) and version not in VERSIONS:
        cause = f"The file has format {version}, and this Revisor reads 1 to {max(VERSIONS)}."
        raise DamagedError(number, f"{cause} Upgrade Revisor to import it.")
    return _shaped(Header, number, "the header", fields)


def _parsed(number: int, line: str) -> tuple[Any, dict[str, Any]]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        if not line.endswith("\n"):
            raise DamagedError(number, "The file stops in the middle of this line. It has been cut short.") from None
        where = f" ({error.msg}, column {error.pos + 1})" if isinstance(error, json.JSONDecodeError) else ""
        raise DamagedError(number, f"It is not valid JSON{where}.") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("type"), str):
        raise DamagedError(number, "It is not a JSON object with a `type`.")
    return fields.pop("type"), fields


def _count_in(checksum: Checksum, number: int, line: str) -> None:
    try:
        checksum.add(line)
    except UnicodeError:
        raise DamagedError(number, "It holds text that is not valid UTF-8.") from None
    except ValueError:
        raise DamagedError(number, "It holds a number that is not finite.") from None


def _add(export: _Written, number: int, kind: str, fields: dict[str, Any]) -> None:
    if kind not in export.shapes:
        raise DamagedError(number, f"The format has no type {kind[:40]!r}.")
    record = _shaped(export.shapes[kind], number, f"this {kind}", fields)
    # Only one that is still to be read costs anything, and what a store holds must be able to move.
    if kind == "document" and not fields.get("read") and len(fields["text"]) > MAX_TEXT_CHARACTERS:
        raise TooLargeError("file", f"Line {number}: The document has more than {MAX_TEXT_CHARACTERS:,} characters.")
    if earlier := export.lines.get((kind, record.id)):
        raise DamagedError(number, f"Line {earlier} already has {kind} {record.id}.")
    export.records[kind][record.id], export.lines[kind, record.id] = record, number


def _shaped(shape: type[Shape], number: int, noun: str, fields: dict[str, Any]) -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        path = ".".join(map(str, first["loc"]))[:100]
        raise refusal_of(first, "file", f"Line {number}: In {f'{path!r} of ' if path else ''}{noun}: ") from None


Faults = Iterator[tuple[tuple[str, int], str]]


def _check_references(export: _Written) -> Faults:
    missing: list[str] = []

    def present(kind: str, pk: int) -> int:
        if pk not in export.records[kind]:
            missing.append(f"{kind} {pk}")
        return pk

    for kind, pk in export.lines:
        export.records[kind][pk].renumbered(present, lambda _, pk: pk)
        if missing:
            yield (kind, pk), f"This {kind} refers to {missing[0]}, which is not in the file."


def _check_uniqueness(export: _Written) -> Faults:
    seen: dict[tuple[object, ...], int] = {}
    for (kind, pk), number in export.lines.items():
        if names := export.shapes[kind].unique:
            earlier = seen.setdefault((kind, *(getattr(export.records[kind][pk], name) for name in names)), number)
            if earlier != number:
                yield (kind, pk), f"This {kind} has the same {' and '.join(names)} as that of line {earlier}."


def _check_numbers(export: _Written) -> Faults:
    latest = len(export.records["revision"])
    for kind, names in NUMBERED.items():
        for record in export.of(kind):
            for name in names:
                if (number := getattr(record, name) or 0) > latest:
                    yield (kind, record.id), f"Its {name} is {number}, but the file has {latest} revisions."
    for each in export.of("revision"):
        if each.number == 0 or (each.undoes is not None and not 0 < each.undoes < each.number):
            yield ("revision", each.id), "Revisions are numbered from 1, and can undo only earlier ones."


def _check_merges(export: _Written) -> Faults:
    merges = nx.DiGraph((each.id, each.merged_into_id) for each in export.of("entity") if each.merged_into_id)
    for loop in nx.simple_cycles(merges):
        yield ("entity", min(loop)), "This entity has been merged into itself."


def _check_widths(export: _Written) -> Faults:
    """The format sets no lengths. The columns do, and SQLite would not say so."""
    for kind in export.shapes:
        table = User if kind == "user" else TABLES[kind][0]
        widths = {column.name: column.max_length for column in table._meta.fields if column.max_length}
        widths = {"name": widths["username"]} if kind == "user" else widths
        for record in export.of(kind):
            for name, width in widths.items():
                if len(getattr(record, name, "")) > width:
                    yield (kind, record.id), f"Its {name} is longer than the {width} characters that a store holds."
