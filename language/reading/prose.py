"""The blocks of what one voice says. CommonMark finds what is marked up, and the rest is told by its shape."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt

from language.blocks import Block, Kind
from language.reading.layout import DEEPEST_LEVEL, LONGEST_LABEL, Outline, cells_of, label
from language.reading.lines import Line, Voice
from language.reading.pieces import Piece, find_frames
from language.reading.typed_tables import Grid, grids_in
from language.reading.wrapping import BULLET, margin_of, points_in

WORDS_OF_A_LEAD_IN = 15

_UNDERLINE = re.compile(r"\s*([-=~_*^])\1{2,}")
_DECORATED = re.compile(r"(?:[-=~*#]{2,9} +|[-=]{3,80})(?=\w)(.{1,100}?) ?[-=~*#]{2,80}")
_TASK = re.compile(r"\[([ xX])\]\s+(?=\S)")
_LANGUAGE = re.compile(r"[A-Za-z][A-Za-z+#-]{0,15}\d?")
_COMMENTS = {"%%": "%%", "<!--": "-->"}


@cache
def _parser() -> MarkdownIt:
    # Quotations are parted before, since mail nests them with no regard for Markdown. People indent prose far more
    # often than they mean it as code, and rule it off more often than they mean the lines above as a heading.
    parser = MarkdownIt("commonmark", {"maxNesting": 4 * DEEPEST_LEVEL + 2})
    return parser.disable(["inline", "blockquote", "code", "lheading", "reference", "html_block"])


def blocks_in(voice: Voice, outline: Outline, *, may_have_title: bool, leads_on: bool) -> Iterator[Block]:
    """`leads_on` is whether a message, or the text's own headers, come next."""
    filled = [line.stripped() for line in voice.lines if line.text]
    if voice.is_frame or (voice.is_message and len(filled) == 1):
        kind = Kind.HEADING if voice.is_frame else Kind.MESSAGE
        said = [line for line in filled if line.has_words or not voice.is_frame]
        yield from (voice.block(kind, line.start, line.end, outline.headings) for line in said)
        return
    pieces = list(_pieces(voice.lines)) if filled else []
    if not voice.is_message:
        find_frames(pieces, may_have_title=may_have_title, leads_on=leads_on)
    leads: dict[int, str] = {}  # What introduces the list at each depth.
    for piece in pieces:
        if isinstance(piece, Grid):
            for cell in cells_of(piece.rows, piece.has_header, (*outline.headings, *leads.values())):
                placed = voice.block(cell.kind, cell.start, cell.end, cell.headings)
                yield replace(placed, header=cell.header, row=cell.row)
            leads = {}
            continue
        depth = 0 if piece.opens else piece.level
        leads = {at: lead for at, lead in leads.items() if at < depth + (depth > 0 and piece.kind != Kind.ITEM)}
        headings = (*outline.headings, *leads.values())
        first = piece.lines[0] if piece.kind == Kind.CODE else piece.lines[0].stripped()
        if piece.opens:
            headings = outline.open(piece.words.rstrip(":"), piece.level)
        elif piece.kind == Kind.ITEM and (task := _TASK.match(first.text)):
            first, headings = first.after(task.end()), (*headings, "To do" if task[1] == " " else "Done")
        yield voice.block(Kind.HEADING if piece.is_mute else piece.kind, first.start, piece.lines[-1].end, headings)
        if not piece.opens and depth <= DEEPEST_LEVEL and depth not in leads and _may_lead_in(piece):
            leads[depth] = label(_TASK.sub("", piece.words).rstrip(":"))


def _may_lead_in(piece: Piece) -> bool:
    is_short = len(piece.lines) <= 2 and len(piece.words.split()) <= WORDS_OF_A_LEAD_IN
    return is_short and (piece.kind == Kind.ITEM or (piece.kind == Kind.PARAGRAPH and piece.is_open_ended))


def _pieces(lines: list[Line]) -> Iterator[Piece | Grid]:
    lines, comments = _without_comments(lines)
    margin, done, depth, starts_item = margin_of(lines), 0, 0, False
    # A rule is given as a line of its paragraph, where it may be an underline or part of a table.
    source = ("=" if _UNDERLINE.fullmatch(line.text) and not line.is_fenced else line.text for line in lines)
    tokens = _parser().parse("\n".join(source))
    found: list[Piece | Grid] = [*comments]
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.type.startswith("list_item"):
            depth, starts_item = depth + token.nesting, token.nesting > 0
        if not token.map or token.type not in ("heading_open", "paragraph_open", "fence"):
            continue
        found += _unmarked(lines[done : token.map[0]], margin)
        own, done = lines[token.map[0] : token.map[1]], token.map[1]
        content = following.content.partition("\n")[0].strip() if following else ""
        place = own[0].text.rfind(content)
        if token.type == "fence" and len(own) > 1 and set(own[-1].text.strip()) == set(token.markup):
            # One word after the fence names a language. Any more are the first line.
            first = own[0].after(own[0].text.rfind(token.info)).stripped()
            opening = [first] if token.info.strip() and not _LANGUAGE.fullmatch(first.text) else []
            if code := [*opening, *(line for line in own[1:-1] if line.text)]:
                found.append(Piece(Kind.CODE, code, depth))
        elif token.type == "fence" or place < 0:  # A fence that is never closed would take the rest of the text.
            found += _unmarked(own, margin)
        elif token.type == "heading_open" and content:
            found.append(
                Piece(Kind.HEADING, [own[0].until(place + len(content)).after(place)], len(token.markup), True)
            )
        elif content:
            # "1985. A good year" has no marker, and neither has "3. 6. 2024".
            is_number = re.search(r"\d{3}|\d\D+\d", own[0].text[: min(place, 20)])
            marker = place if starts_item and not is_number else 0
            pieces = list(_paragraph(own, margin, marker, depth))
            if pieces and isinstance(pieces[0], Piece) and not pieces[0].level:
                pieces[0].is_apart = not token.map[0] or not lines[token.map[0] - 1].has_words
            found += pieces
        starts_item = False
    found += _unmarked(lines[done:], margin)
    yield from sorted(found, key=lambda piece: piece.lines[0].start if isinstance(piece, Piece) else _start(piece))


def _start(grid: Grid) -> int:
    return next((cell.start for row in grid.rows for cell in row), 0)


def _without_comments(lines: list[Line]) -> tuple[list[Line], list[Piece]]:
    """Comments that fill their lines can be found, but state nothing: their writer hid them."""
    kept, comments = list(lines), []
    opened, closer = 0, ""
    for at, line in enumerate(lines):
        text = line.text.lstrip()
        if not closer and not line.is_fenced and (opener := next(filter(text.startswith, _COMMENTS), None)):
            opened, closer, text = at, _COMMENTS[opener], text[len(opener) :]
        if closer and closer in text:
            if text.index(closer) + len(closer) == len(text):
                hidden = lines[opened : at + 1]
                comments += [Piece(Kind.HEADING, [each]) for each in hidden if each.has_words]
                kept[opened : at + 1] = [each.until(0) for each in hidden]
            closer = ""
    return kept, comments


def _unmarked(lines: list[Line], margin: int) -> Iterator[Piece | Grid]:
    """What the parser passed over, such as a list that is deeper than it goes."""
    for is_filled, run in groupby(lines, lambda line: bool(line.text)):
        if is_filled:
            yield from _paragraph(list(run), margin, 0, 0)


def _paragraph(lines: list[Line], margin: int, marker: int, depth: int) -> Iterator[Piece | Grid]:
    """`marker` is the length of the list marker that opens it."""
    opening = lines[0].start
    for part in grids_in([lines[0].after(marker), *lines[1:]]):
        if isinstance(part, Grid):
            yield part
            continue
        runs = [(has_words, list(run)) for has_words, run in groupby(part, lambda line: line.has_words)]
        for (has_words, run), (_, below) in zip(runs, [*runs[1:], (False, [])], strict=False):
            run[0] = lines[0] if has_words and run[0].start == opening + marker else run[0]
            for point in points_in(run, margin) if has_words else ():
                if marker and point[0].start == opening:
                    yield Piece(Kind.ITEM, [point[0].after(marker), *point[1:]], depth)
                else:
                    underline = below[0] if below and point[-1] is run[-1] else None
                    yield _point(point, underline, depth if point[0].text[0].isspace() else 0)


def _point(lines: list[Line], underline: Line | None, depth: int) -> Piece:
    first = lines[0].stripped()
    if bullet := BULLET.match(first.text):
        return Piece(Kind.ITEM, [first.after(bullet.end()), *lines[1:]], depth + 1)
    if len(lines) == 1 and len(first.text) < LONGEST_LABEL and not first.text.endswith("."):
        if decorated := _DECORATED.fullmatch(first.text):
            return Piece(Kind.HEADING, [first.until(decorated.end(1)).after(decorated.start(1))], 2, True)
        rule = underline and _UNDERLINE.fullmatch(underline.text)
        # Three dashes under a long line only rule it off.
        if rule and (rule[1] == "=" or len(rule[0]) > len(first.text) / 2 or len(first.text.split()) < 4):
            return Piece(Kind.HEADING, [first], 1 if rule[1] == "=" else 2, True)
    return Piece(Kind.PARAGRAPH, lines, depth)
