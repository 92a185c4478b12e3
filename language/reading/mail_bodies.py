"""The blocks of an email's body, in plain text or HTML, with the speaker and date of whatever it quotes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import MIMEPart
from typing import NamedTuple

from language.blocks import Block, Kind
from language.limits import check_characters
from language.reading import mime
from language.reading.layout import Layout
from language.reading.lines import Line, Voice
from language.reading.markup import blocks_of
from language.reading.quotations import voices_in

# Two renderings of one message differ in a few words, such as a picture's description.
SAME_SHARE = 0.9

_WORD = re.compile(r"https?://\S+|([^\W_]+)")


class Body(NamedTuple):
    text: str
    blocks: list[Block]


def body_of(part: MIMEPart, unread: list[str]) -> Body:
    text = mime.text_of(part, unread)
    if part.get_content_subtype() == "html":
        from language.reading.html import write_html

        write_html(layout := Layout(), text, unread)
        return Body(layout.text, list(_attributed(layout.text, layout.blocks)))
    check_characters(len(text))
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    text = text.strip("\n").rstrip()
    return Body(text, blocks_of(text, is_whole=False))


def fullest(alternatives: list[list[Body]]) -> Iterator[Body]:
    """The first, unless a later one has a table that it lacks. One that says something else is kept as well."""
    ranked = sorted(alternatives, key=lambda bodies: not any(map(_has_table, bodies)))
    worded = [(_words(bodies), bodies) for bodies in ranked]
    most = max((words for words, _ in worded), key=len, default=set())
    first = next((each for each in worded if _covers(each[0], most)), (most, []))
    said = set(first[0])
    yield from first[1]
    for words, bodies in worded:
        if not _covers(said, words):
            said |= words
            yield from bodies


def _has_table(body: Body) -> bool:
    return any(block.kind == Kind.CELL for block in body.blocks)


def _words(bodies: list[Body]) -> set[str]:
    return {word for body in bodies for word in _WORD.findall(body.text.lower()) if word}


def _covers(said: set[str], words: set[str]) -> bool:
    return len(said & words) >= SAME_SHARE * len(words)


def _unflowed(text: str, *, deletes_space: bool) -> str:
    """A line that ends in a space runs on into the next at its depth of quotation (RFC 3676)."""
    pieces, flowing = [], None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, words = len(line) - len(words), words.removeprefix(" ")
        if depth != flowing:
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        flowing = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if deletes_space and flowing is not None else words)
    return "".join(pieces)


def _attributed(text: str, blocks: list[Block]) -> Iterator[Block]:
    """HTML marks a quotation, but only the words above it say whose it is. So each block is read as a typed line."""
    lines = []
    for block in blocks:
        mark = "> " if block.is_quoted else ""
        lines.append(Line(mark + text[block.start : block.end].partition("\n")[0], block.start - len(mark)))
    voices = {line.start: voice for voice in voices_in(Voice(lines), opens_text=False) for line in voice.lines}
    for block in blocks:
        voice = voices.get(block.start, Voice())
        yield replace(
            block,
            kind=Kind.HEADING if voice.is_frame else block.kind,
            speaker=voice.speaker,
            observed_at=voice.observed_at,
            is_quoted=voice.is_quoted or block.is_quoted,
        )
