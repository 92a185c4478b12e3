"""A text's lines, each with its place in the text, and the runs of them that one voice speaks."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from language.blocks import Block, Kind

ASSISTANT, USER = "assistant", "user"

_LINE = re.compile(r"([^\n\r\v\f\x85\u2028\u2029]*)(?:\r\n|.|\Z)", re.DOTALL)
_FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,4}(?!~))(.*)")
_WORD = re.compile(r"[^\W_]")
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)\]*_]{0,4}$")


class Line(NamedTuple):
    """With no white space at its end."""

    text: str
    start: int
    is_fenced: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def has_words(self) -> bool:
        return bool(_WORD.search(self.text))

    @property
    def ends_sentence(self) -> bool:
        return bool(_SENTENCE_END.search(self.text[-5:]))

    def after(self, count: int) -> "Line":
        return Line(self.text[count:], self.start + count, self.is_fenced)

    def until(self, count: int) -> "Line":
        return Line(self.text[:count].rstrip(), self.start, self.is_fenced)

    def stripped(self) -> "Line":
        return self.after(len(self.text) - len(self.text.lstrip()))


@dataclass
class Voice:
    lines: list[Line] = field(default_factory=list)
    speaker: str = ""
    observed_at: datetime | None = None
    is_quoted: bool = False
    is_message: bool = False
    is_frame: bool = False  # The lines only frame what is said: an email's headers, or a chat program's notice.
    subject: str = ""

    def block(self, kind: Kind, start: int, end: int, headings: tuple[str, ...]) -> Block:
        kind = Kind.MESSAGE if self.is_message and kind == Kind.PARAGRAPH else kind
        return Block(
            kind, start, end, headings, self.speaker, self.observed_at, self.is_quoted, is_markdown=kind != Kind.CODE
        )


def lines_of(text: str) -> list[Line]:
    lines = [Line(found[1].rstrip(), found.start()) for found in _LINE.finditer(text)]
    opened, mark = 0, ""
    for at, line in enumerate(lines):
        if not (fence := _FENCE.match(line.text)):
            continue
        if not mark:
            opened, mark = at, fence[1]
        elif fence[1].startswith(mark) and not fence[2]:
            lines[opened : at + 1] = [each._replace(is_fenced=True) for each in lines[opened : at + 1]]
            mark = ""
    return lines
