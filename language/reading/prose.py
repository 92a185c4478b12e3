"""The blocks of what one voice says. CommonMark finds what is marked up, and the rest is told by its shape."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt

from language.blocks import Block, Kind
from language.reading.inline import words_of
from language.reading.layout import DEEPEST_LEVEL, LONGEST_LABEL, TITLE, Outline, cells_of, label
from language.reading.lines import Line, Voice
from language.reading.moments import DATE, WEEKDAY
from language.reading.typed_tables import Grid, grids_in
from language.reading.wrapping import BULLET, WORDS_OF_A_GREETING, margin_of, points_in

WORDS_OF_A_TITLE, WORDS_OF_A_HEADING, WORDS_OF_A_LEAD_IN = 16, 8, 15
# Headings that are guessed come below those that are marked.
CAPITALS, PLAIN = DEEPEST_LEVEL - 1, DEEPEST_LEVEL

_UNDERLINE = re.compile(r"\s*([-=~_*^])\1{2,}")
_DECORATED = re.compile(r"(?:[-=~*#]{2,9} +|[-=]{3,80})(?=\w)(.{1,100}?) ?[-=~*#]{2,80}")
_BOLD = re.compile(r"(\*\*|__)[^*_]+\1:?")
_TASK = re.compile(r"\[([ xX])\]\s+(?=\S)")
_DAY = re.compile(rf"(?:{DATE}|{WEEKDAY}):?", re.IGNORECASE)
_SHOUTED = re.compile(r"[A-Z']{3,} [A-Z']{3,}\b")
# A date in a title is set off, or follows a noun. In a sentence it follows a short word such as "is" or "on".
_DATED = re.compile(rf"(?:^|[,(–—-] ?|[^\W\d]{{6}} )(?:{DATE})", re.IGNORECASE)
_LANGUAGE = re.compile(r"[A-Za-z][A-Za-z+#-]{0,15}\d?")
_COMMENTS = {"%%": "%%", "<!--": "-->"}


@dataclass
class _Piece:
    kind: Kind
    lines: list[Line]
    level: int = 0  # Of a heading. For what is in a list, its depth.
    opens: bool = False  # What follows stands under it.
    is_apart: bool = False  # Nothing is on the line above.

    @property
    def words(self) -> str:
        """Its beginning, if it is long."""
        return words_of(" ".join(line.text[:LONGEST_LABEL].strip() for line in self.lines[:3]))

    @property
    def is_struck(self) -> bool:
        """As a whole. It can be found, but states nothing."""
        is_marked = self.lines[0].text.lstrip().startswith("~~") and self.lines[-1].text.rstrip(".").endswith("~~")
        return is_marked and sum(line.text.count("~~") for line in self.lines) == 2

    @property
    def is_open_ended(self) -> bool:
        return not self.lines[-1].ends_sentence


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
        _find_greetings(pieces)
        _guess_headings(pieces, may_have_title=may_have_title, leads_on=leads_on)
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
        yield voice.block(Kind.HEADING if piece.is_struck else piece.kind, first.start, piece.lines[-1].end, headings)
        if not piece.opens and depth <= DEEPEST_LEVEL and depth not in leads and _may_lead_in(piece):
            leads[depth] = label(_TASK.sub("", piece.words).rstrip(":"))


def _may_lead_in(piece: _Piece) -> bool:
    is_short = len(piece.lines) <= 2 and len(piece.words.split()) <= WORDS_OF_A_LEAD_IN
    return is_short and (piece.kind == Kind.ITEM or (piece.kind == Kind.PARAGRAPH and piece.is_open_ended))


def _pieces(lines: list[Line]) -> Iterator[_Piece | Grid]:
    lines, comments = _without_comments(lines)
    margin, done, depth, starts_item = margin_of(lines), 0, 0, False
    # A rule is given as a line of its paragraph, where it may be an underline or part of a table.
    source = ("=" if _UNDERLINE.fullmatch(line.text) and not line.is_fenced else line.text for line in lines)
    tokens = _parser().parse("\n".join(source))
    found: list[_Piece | Grid] = [*comments]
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
                found.append(_Piece(Kind.CODE, code, depth))
        elif token.type == "fence" or place < 0:  # A fence that is never closed would take the rest of the text.
            found += _unmarked(own, margin)
        elif token.type == "heading_open" and content:
            found.append(
                _Piece(Kind.HEADING, [own[0].until(place + len(content)).after(place)], len(token.markup), True)
            )
        elif content:
            # "1985. A good year" has no marker, and neither has "3. 6. 2024".
            is_number = re.search(r"\d{3}|\d\D+\d", own[0].text[: min(place, 20)])
            marker = place if starts_item and not is_number else 0
            pieces = list(_paragraph(own, margin, marker, depth))
            if pieces and isinstance(pieces[0], _Piece) and not pieces[0].level:
                pieces[0].is_apart = not token.map[0] or not lines[token.map[0] - 1].has_words
            found += pieces
        starts_item = False
    found += _unmarked(lines[done:], margin)
    yield from sorted(found, key=lambda piece: piece.lines[0].start if isinstance(piece, _Piece) else _start(piece))


def _start(grid: Grid) -> int:
    return next((cell.start for row in grid.rows for cell in row), 0)


def _without_comments(lines: list[Line]) -> tuple[list[Line], list[_Piece]]:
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
                comments += [_Piece(Kind.HEADING, [each]) for each in hidden if each.has_words]
                kept[opened : at + 1] = [each.until(0) for each in hidden]
            closer = ""
    return kept, comments


def _unmarked(lines: list[Line], margin: int) -> Iterator[_Piece | Grid]:
    """What the parser passed over, such as a list that is deeper than it goes."""
    for is_filled, run in groupby(lines, lambda line: bool(line.text)):
        if is_filled:
            yield from _paragraph(list(run), margin, 0, 0)


def _paragraph(lines: list[Line], margin: int, marker: int, depth: int) -> Iterator[_Piece | Grid]:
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
                    yield _Piece(Kind.ITEM, [point[0].after(marker), *point[1:]], depth)
                else:
                    underline = below[0] if below and point[-1] is run[-1] else None
                    yield _point(point, underline, depth if point[0].text[0].isspace() else 0)


def _point(lines: list[Line], underline: Line | None, depth: int) -> _Piece:
    first = lines[0].stripped()
    if bullet := BULLET.match(first.text):
        return _Piece(Kind.ITEM, [first.after(bullet.end()), *lines[1:]], depth + 1)
    if len(lines) == 1 and len(first.text) < LONGEST_LABEL and not first.text.endswith("."):
        if decorated := _DECORATED.fullmatch(first.text):
            return _Piece(Kind.HEADING, [first.until(decorated.end(1)).after(decorated.start(1))], 2, True)
        rule = underline and _UNDERLINE.fullmatch(underline.text)
        # Three dashes under a long line only rule it off.
        if rule and (rule[1] == "=" or len(rule[0]) > len(first.text) / 2 or len(first.text.split()) < 4):
            return _Piece(Kind.HEADING, [first], 1 if rule[1] == "=" else 2, True)
    return _Piece(Kind.PARAGRAPH, lines, depth)


def _is_brief(piece: _Piece | Grid, most: int) -> bool:
    """Whether it is a single line of prose, of no more words than that."""
    is_line = isinstance(piece, _Piece) and piece.kind == Kind.PARAGRAPH and len(piece.lines) == 1 and not piece.level
    return is_line and isinstance(piece, _Piece) and len(piece.words.split()) <= most


def _find_greetings(pieces: list[_Piece | Grid]) -> None:
    """A letter opens and closes with a few words and a comma. They frame it, as does the name below the last."""
    for at, piece in enumerate(pieces):
        if not (isinstance(piece, _Piece) and _is_brief(piece, WORDS_OF_A_GREETING) and piece.words.endswith(",")):
            continue
        if re.search(r"\d", piece.words) or not (piece.is_apart or at >= len(pieces) - 2):
            continue
        piece.kind = Kind.HEADING
        name = pieces[at + 1] if at and at + 1 < len(pieces) else None
        if isinstance(name, _Piece) and _is_brief(name, WORDS_OF_A_GREETING) and name.words.istitle():
            # With a post or a number below it, the name is part of something worth knowing.
            below = pieces[at + 2 : at + 8]
            name.kind = Kind.HEADING
            for line in below:
                if not isinstance(line, _Piece) or line.is_apart or not _is_brief(line, WORDS_OF_A_TITLE):
                    break
                name.kind, name.lines, line.lines = Kind.PARAGRAPH, name.lines + line.lines, []
                line.kind = Kind.CODE
    pieces[:] = [piece for piece in pieces if isinstance(piece, Grid) or piece.lines]


def _guess_headings(pieces: list[_Piece | Grid], *, may_have_title: bool, leads_on: bool) -> None:
    """A short line with no full stop, set apart above something else. Where it might state something, it stays a
    paragraph as well, since a heading makes no fact."""
    prose = [piece for piece in pieces[1:] if isinstance(piece, _Piece) and piece.kind == Kind.PARAGRAPH]
    long = [piece for piece in prose if not _is_brief(piece, WORDS_OF_A_GREETING)]
    punctuates = sum(not piece.is_open_ended for piece in long) > max(1, 0.7 * len(long))
    for at, piece in enumerate(pieces):
        following = pieces[at + 1] if at + 1 < len(pieces) else None
        if not (isinstance(piece, _Piece) and piece.is_apart and (following or leads_on)):
            continue
        words, is_title = piece.words, may_have_title and not at
        if not piece.is_open_ended:
            piece.opens = is_title and _is_brief(piece, WORDS_OF_A_TITLE) and bool(_SHOUTED.match(words))
            continue
        if not _is_brief(piece, WORDS_OF_A_TITLE if is_title else WORDS_OF_A_HEADING) or words.endswith(","):
            continue
        is_lead_in = words.endswith(":")
        is_bold, is_day = bool(_BOLD.fullmatch(piece.lines[0].text.strip())), bool(_DAY.fullmatch(words))
        is_capitals = words.isupper() and len(words) > 3
        is_a_name = len(words.split()) <= (4 if is_capitals or words.istitle() else 2) and not re.search(
            r"\d|: ", words
        )
        stands_alone = not isinstance(following, _Piece) or following.is_apart or following.kind == Kind.ITEM
        is_over_prose = isinstance(following, _Piece) and not following.is_open_ended and punctuates
        is_dated = bool(_DATED.search(words))
        if is_title and not is_lead_in and (stands_alone or is_capitals or is_over_prose or is_a_name or is_dated):
            is_sure = is_dated or is_a_name or is_bold or is_day or punctuates or following is None
            is_over_list = not isinstance(following, _Piece) or following.kind == Kind.ITEM
            if is_sure or is_capitals or is_over_list or not re.search(r"\d", words):
                piece.level, piece.opens = TITLE, True
                piece.kind = Kind.HEADING if is_sure else Kind.PARAGRAPH
        elif is_bold or is_capitals or (is_a_name and (is_over_prose or not stands_alone) and not is_lead_in):
            piece.level, piece.opens = CAPITALS if is_capitals else PLAIN, True
            piece.kind = Kind.HEADING if is_a_name else Kind.PARAGRAPH
        elif is_day:
            piece.kind, piece.level, piece.opens = Kind.HEADING, PLAIN if at > 1 else 0, at > 1
        elif is_a_name and not stands_alone | is_lead_in:
            piece.kind = Kind.HEADING
