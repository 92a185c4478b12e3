"""Reads and checks marked folders and chats, whose format training/data/marked/README.md gives.

Run `python -m training.marks FILE...` for each file's counts, or its first fault.
"""

import argparse
import calendar
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

VERDICTS = {
    "u": "update",
    "d": "conflict",
    "s": "same",
    "o": "compatible",
    "t": "compatible",
    "a": "compatible",
    "c": "compatible",
    "x": "discredits",
}
ONE_ENDED = {"c", "x"}
RESERVED = ("key", "claims", "questions")
CHAT_FILE = "chat.txt"
UNRESOLVED = "?"

BRACKETS = re.compile(r"\[\[(?:(?P<name>[a-z]\d+)(?P<side>[<>]))?|\]\]")
PERIOD = re.compile(r'(?P<start>\S*?)\.\.(?P<until>\S*) "(?P<words>.+)"')
PARTIAL_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
MESSAGE = re.compile(r"\[[^\]]+\] (?P<speaker>[^:]+): .+")

Line = tuple[int, str]
"""A line's number in the marked file, and its text."""


class MarkError(ValueError):
    """A fault in a marked file."""


@dataclass(frozen=True)
class Span:
    """Words in a file. The offsets are into the file's text without its marks."""

    file: str
    start: int
    end: int
    words: str


@dataclass(frozen=True)
class Mark:
    name: str
    earlier: Span | None
    later: Span

    @property
    def kind(self) -> str:
        return self.name[0]

    @property
    def verdict(self) -> str:
        return VERDICTS[self.kind]


@dataclass(frozen=True)
class Key:
    discredits: dict[str, str]
    """The file that each `x` mark discredits, by the mark's name."""
    editions: list[tuple[str, str]]
    lookalikes: list[tuple[str, str]]


@dataclass(frozen=True)
class Period:
    """Each end is None where it is open, UNRESOLVED, or a date as precise as it was given."""

    start: str | None
    until: str | None
    words: str


@dataclass(frozen=True)
class Claim:
    text: str
    period: Period | None = None


@dataclass(frozen=True)
class Passage:
    """A sentence or message, where it first occurs in its file, and what it states."""

    span: Span
    claims: list[Claim]


@dataclass(frozen=True)
class Question:
    kind: str
    """`update`, `conflict`, `ordinary` or `absent`."""
    text: str
    mark: str | None = None
    answer: str | None = None


@dataclass(frozen=True)
class Folder:
    name: str
    files: dict[str, str]
    """Each file's text without its marks, in order of arrival."""
    marks: dict[str, Mark]
    key: Key
    passages: list[Passage]
    questions: list[Question]


def load(path: Path) -> list[Folder]:
    """The folder in a file, or each of its chats."""
    return parse(path.read_text(encoding="utf-8"), path.stem)


def parse(text: str, name: str) -> list[Folder]:
    """The folder in a text, which takes the given name, or each of its chats or small folders, which have their own."""
    lines = list(enumerate(text.removesuffix("\n").split("\n"), 1))
    if not text.lstrip().startswith("##### "):
        return [_folder(name, lines)]
    return [_chat(title, body) for title, body in _split(lines, "##### ").items()]


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except MarkError as fault:
        raise MarkError(f"{place}: {fault}") from None


def _split(lines: list[Line], prefix: str) -> dict[str, list[Line]]:
    """The lines under each heading that begins with the prefix."""
    parts: dict[str, list[Line]] = {}
    body = None
    for number, line in lines:
        if line.startswith(prefix):
            name = line.removeprefix(prefix).strip()
            if not name or name in parts:
                raise MarkError(f"line {number}: the name {name!r} is empty or used twice")
            body = parts[name] = []
        elif body is not None:
            body.append((number, line))
        elif line.strip():
            raise MarkError(f"line {number}: text comes before the first `{prefix}NAME`")
    return parts


def _filled(lines: list[Line]) -> list[Line]:
    return [(number, line.strip()) for number, line in lines if line.strip()]


def _chat(name: str, lines: list[Line]) -> Folder:
    with _within(name):
        chat = _folder(name, lines)
        if len(chat.files) > 1 and CHAT_FILE not in chat.files:  # A small folder.
            return chat
        if list(chat.files) != [CHAT_FILE]:
            raise MarkError(f"a chat has one file, {CHAT_FILE}")
        for number, line in _filled(_split(lines, "=== ")[CHAT_FILE]):
            message = MESSAGE.fullmatch(line)
            if not message:
                raise MarkError(f"line {number}: expected `[DATE TIME] SPEAKER: MESSAGE`")
            if message["speaker"] == "assistant" and BRACKETS.search(line):
                raise MarkError(f"line {number}: what an assistant says has no marks")
        return chat


def _folder(name: str, lines: list[Line]) -> Folder:
    sections = _split(lines, "=== ")
    key, claims, questions = (_filled(sections.pop(reserved, [])) for reserved in RESERVED)
    if not sections:
        raise MarkError("the folder has no files")
    files = {}
    ends: dict[str, dict[str, Span]] = {}
    for file, body in sections.items():
        if not _filled(body):
            raise MarkError(f"{file} is empty")
        files[file] = _unmark(file, body, ends)
    marks = {mark: _mark(mark, sides) for mark, sides in ends.items()}
    return Folder(
        name, files, marks, _key(key, files, marks), _passages(claims, files), _questions(questions, files, marks)
    )


def _unmark(file: str, lines: list[Line], ends: dict[str, dict[str, Span]]) -> str:
    """A file's text without its marks. Their ends are added to `ends`, by name and side, in the order they occur."""
    marked = "".join(f"{line}\n" for _, line in lines)

    def fault(bracket: re.Match[str], problem: str) -> MarkError:
        number, _ = lines[marked.count("\n", 0, bracket.start())]
        return MarkError(f"line {number}: {problem}")

    text, position = "", 0
    opening = None
    for bracket in BRACKETS.finditer(marked):
        words = marked[position : bracket.start()]
        text += words
        position = bracket.end()
        if bracket[0] == "]]":
            if not opening:
                raise fault(bracket, "`]]` closes no mark")
            if not words.strip():
                raise fault(opening, f"{opening['name']} encloses no words")
            sides = ends.setdefault(opening["name"], {})
            if opening["side"] in sides:
                raise fault(opening, f"{opening['name']}{opening['side']} is used twice")
            sides[opening["side"]] = Span(file, len(text) - len(words), len(text), words)
            opening = None
        elif opening:
            raise fault(opening, f"{opening['name']} is not closed before the next mark, and marks do not nest")
        elif not bracket["name"] or bracket["name"][0] not in VERDICTS:
            raise fault(bracket, f"a mark begins with a letter of {''.join(VERDICTS)}, a number, and < or >")
        else:
            opening = bracket
    if opening:
        raise fault(opening, f"{opening['name']} is not closed")
    return text + marked[position:]


def _mark(name: str, sides: dict[str, Span]) -> Mark:
    if name[0] in ONE_ENDED:
        if "<" in sides:
            raise MarkError(f"{name} may have only a `>` end")
    elif len(sides) == 1:
        raise MarkError(f"{name} is half a mark: it has only a `{next(iter(sides))}` end")
    elif list(sides) != ["<", ">"]:
        raise MarkError(f"{name} has its ends in the wrong order: `>` comes before `<`")
    return Mark(name, sides.get("<"), sides[">"])


def _key(lines: list[Line], files: dict[str, str], marks: dict[str, Mark]) -> Key:
    key = Key({}, [], [])
    for number, line in lines:
        with _within(f"line {number}"):
            _add_to_key(key, line, list(files), marks)
    for name, mark in marks.items():
        if mark.kind == "x" and name not in key.discredits:
            raise MarkError(f"the key does not say which file {name} discredits")
    return key


def _add_to_key(key: Key, line: str, order: list[str], marks: dict[str, Mark]) -> None:
    def arrival(file: str) -> int:
        if file not in order:
            raise MarkError(f"the key names {file}, which is no file")
        return order.index(file)

    match line.split():
        case ["discredits:", name, file]:
            if name not in marks or marks[name].kind != "x":
                raise MarkError(f"{name} is no `x` mark")
            if name in key.discredits:
                raise MarkError(f"the key names {name} twice")
            if arrival(file) >= arrival(marks[name].later.file):
                raise MarkError(f"{name} can discredit only an earlier file")
            key.discredits[name] = file
        case ["edition:", old, new]:
            if arrival(old) == arrival(new):
                raise MarkError(f"{old} is paired with itself")
            key.editions.append((old, new))
        case ["lookalike:", one, other]:
            if arrival(one) == arrival(other):
                raise MarkError(f"{one} is paired with itself")
            key.lookalikes.append((one, other))
        case _:
            raise MarkError("expected `discredits: MARK FILE`, `edition: OLD NEW` or `lookalike: ONE OTHER`")


def _passages(lines: list[Line], files: dict[str, str]) -> list[Passage]:
    passages: list[Passage] = []
    for number, line in lines:
        with _within(f"line {number}"):
            if not line.startswith("- "):
                passages.append(Passage(_quoted(line, files), []))
            elif passages:
                passages[-1].claims.append(_claim(line.removeprefix("- "), files[passages[-1].span.file]))
            else:
                raise MarkError("a claim comes before any passage")
    return passages


def _quoted(line: str, files: dict[str, str]) -> Span:
    file, _, words = line.partition(": ")
    if file not in files or not words:
        raise MarkError("expected `FILE: PASSAGE`, with one of the folder's files, or `- CLAIM`")
    start = files[file].find(words)
    if start < 0:
        raise MarkError(f"the passage is not in {file}: {words}")
    return Span(file, start, start + len(words), words)


def _claim(line: str, source: str) -> Claim:
    text, at, rest = line.rpartition(" @ ")
    if not at:
        return Claim(line)
    period = PERIOD.fullmatch(rest)
    if not period:
        raise MarkError('a period is written `@ FROM..UNTIL "WORDS"`')
    start, until, words = period.groups()
    if words not in source:
        raise MarkError(f"the period's words are not in the passage's file: {words}")
    if not start and not until:
        raise MarkError("a period needs at least one end")
    if _days(until)[1] < _days(start)[0]:
        raise MarkError(f"the period ends before it starts: {start}..{until}")
    return Claim(text, Period(start or None, until or None, words))


def _days(end: str) -> tuple[date, date]:
    """The first and last day that one end of a period could be."""
    if end in ("", UNRESOLVED):
        return date.min, date.max
    parts = PARTIAL_DATE.fullmatch(end)
    if not parts:
        raise MarkError(f"{end} is not a date such as 2025, 2025-04 or 2025-04-01")
    year, month, day = parts.groups()
    try:
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        raise MarkError(f"{end} is an impossible date") from None
    if day:
        return first, first
    last_month = int(month or 12)
    return first, date(first.year, last_month, calendar.monthrange(first.year, last_month)[1])


def _questions(lines: list[Line], files: dict[str, str], marks: dict[str, Mark]) -> list[Question]:
    questions = []
    for number, line in lines:
        with _within(f"line {number}"):
            questions.append(_question(line, files, marks))
    return questions


def _question(line: str, files: dict[str, str], marks: dict[str, Mark]) -> Question:
    label, _, text = line.partition(": ")
    if not text:
        raise MarkError("expected `MARK: QUESTION`, `ordinary: QUESTION = WORDS` or `absent: QUESTION`")
    if label == "absent":
        return Question(label, text)
    if label == "ordinary":
        text, _, answer = text.partition(" = ")
        if not answer:
            raise MarkError("an ordinary question ends in ` = WORDS`")
        if not any(answer in source for source in files.values()):
            raise MarkError(f"no file holds the answer: {answer}")
        return Question(label, text, answer=answer)
    if label not in marks or marks[label].kind not in ("u", "d"):
        raise MarkError(f"the question is on {label}, which is no `u` or `d` mark")
    return Question(marks[label].verdict, text, mark=label)


def counts(folders: Sequence[Folder]) -> str:
    kinds = Counter(mark.kind for folder in folders for mark in folder.marks.values())
    passages = [passage for folder in folders for passage in folder.passages]
    claims = [claim for passage in passages for claim in passage.claims]
    totals = {
        "folders": len(folders),
        "files": sum(len(folder.files) for folder in folders),
        "characters": sum(len(text) for folder in folders for text in folder.files.values()),
        **{kind: kinds[kind] for kind in VERDICTS},
        "editions": sum(len(folder.key.editions) for folder in folders),
        "lookalikes": sum(len(folder.key.lookalikes) for folder in folders),
        "passages": len(passages),
        "claims": len(claims),
        "periods": sum(claim.period is not None for claim in claims),
        "questions": sum(len(folder.questions) for folder in folders),
    }
    return ", ".join(f"{name} {total}" for name, total in totals.items())


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m training.marks", description="Check marked folders and chats.")
    parser.add_argument("paths", metavar="FILE", type=Path, nargs="+")
    paths = parser.parse_args(arguments).paths
    sound: list[Folder] = []
    status = 0
    for path in paths:
        try:
            folders = load(path)
        except (MarkError, OSError, UnicodeDecodeError) as fault:
            print(f"{path}: {fault}", file=sys.stderr)
            status = 1
        else:
            print(f"{path}: {counts(folders)}")
            sound += folders
    if len(paths) > 1:
        print(f"In all: {counts(sound)}")
    return status


if __name__ == "__main__":
    sys.exit(main())
