"""The pieces of typed prose, and which of them are headings or greetings though nothing marks them so."""

import re
from dataclasses import dataclass
from itertools import pairwise

from language.blocks import Kind
from language.reading.inline import words_of
from language.reading.layout import DEEPEST_LEVEL, LONGEST_LABEL, TITLE
from language.reading.lines import Line
from language.reading.moments import DATE, WEEKDAY
from language.reading.typed_tables import Grid
from language.reading.wrapping import WORDS_OF_A_GREETING

WORDS_OF_A_TITLE, WORDS_OF_A_HEADING = 16, 8
# Headings that are guessed come below those that are marked.
CAPITALS, PLAIN = DEEPEST_LEVEL - 1, DEEPEST_LEVEL

_PICTURE = re.compile(r"\s*!\[(?:\[[^\[\]]*\]\]|[^\[\]]*\]\([^()]*\))")
_BOLD = re.compile(r"(\*\*|__)[^*_]+\1:?")
_DAY = re.compile(rf"(?:{DATE}|{WEEKDAY}):?", re.IGNORECASE)
_SHOUTED = re.compile(r"[A-Z']{3,} [A-Z']{3,}\b")
# A date in a title is set off, or follows a noun. In a sentence it follows a short word such as "is" or "on".
_DATED = re.compile(rf"(?:^|[,(–—-] ?|[^\W\d]{{6}} )(?:{DATE})", re.IGNORECASE)
_AMOUNT = re.compile(r"[$£€¥]\s?\d|\d[,.]\d\d+$")


@dataclass
class Piece:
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
    def is_mute(self) -> bool:
        """Whether it is only a picture, or is struck out as a whole. It can be found, but states nothing."""
        if all(_PICTURE.fullmatch(line.text) for line in self.lines):
            return True
        is_marked = self.lines[0].text.lstrip().startswith("~~") and self.lines[-1].text.rstrip(".").endswith("~~")
        return is_marked and sum(line.text.count("~~") for line in self.lines) == 2

    @property
    def is_open_ended(self) -> bool:
        return not self.lines[-1].ends_sentence


def find_frames(pieces: list[Piece | Grid], *, may_have_title: bool, leads_on: bool) -> None:
    _find_greetings(pieces)
    _find_questions(pieces)
    _find_agenda(pieces)
    _guess_headings(pieces, may_have_title=may_have_title, leads_on=leads_on)


def _is_brief(piece: Piece | Grid, most: int) -> bool:
    """Whether it is a single line of prose, of no more words than that."""
    is_line = isinstance(piece, Piece) and piece.kind == Kind.PARAGRAPH and len(piece.lines) == 1 and not piece.level
    return is_line and isinstance(piece, Piece) and len(piece.words.split()) <= most


def _find_greetings(pieces: list[Piece | Grid]) -> None:
    """A letter opens and closes with a few words and a comma. They frame it, as does the name below the last."""
    for at, piece in enumerate(pieces):
        if not (isinstance(piece, Piece) and _is_brief(piece, WORDS_OF_A_GREETING) and piece.words.endswith(",")):
            continue
        if re.search(r"\d", piece.words) or not (piece.is_apart or at >= len(pieces) - 2):
            continue
        piece.kind = Kind.HEADING
        name = pieces[at + 1] if at and at + 1 < len(pieces) else None
        if isinstance(name, Piece) and _is_brief(name, WORDS_OF_A_GREETING) and name.words.istitle():
            # With a post or a number below it, the name is part of something worth knowing.
            below = pieces[at + 2 : at + 8]
            name.kind = Kind.HEADING
            for line in below:
                if not isinstance(line, Piece) or line.is_apart or not _is_brief(line, WORDS_OF_A_TITLE):
                    break
                name.kind, name.lines, line.lines = Kind.PARAGRAPH, name.lines + line.lines, []
                line.kind = Kind.CODE
    pieces[:] = [piece for piece in pieces if isinstance(piece, Grid) or piece.lines]


def _find_questions(pieces: list[Piece | Grid]) -> None:
    """An FAQ puts each question in bold, right above its answer."""
    for piece, following in pairwise(pieces):
        if isinstance(piece, Piece) and piece.is_apart and _is_brief(piece, WORDS_OF_A_TITLE):
            asks = piece.words.endswith("?")
            is_answered = asks or (isinstance(following, Piece) and not following.is_apart)
            if is_answered and not piece.is_open_ended and _BOLD.fullmatch(piece.lines[0].text.strip()):
                piece.kind, piece.level, piece.opens = Kind.HEADING if asks else piece.kind, PLAIN, True


def _find_agenda(pieces: list[Piece | Grid]) -> None:
    """Minutes number their topics, and write the prose of each below it with no indent."""
    kinds = [piece.kind if isinstance(piece, Piece) and not piece.opens else None for piece in pieces]
    topics = [
        piece
        for piece, before, after in zip(pieces, [None, *kinds], kinds[1:], strict=False)
        if isinstance(piece, Piece) and (piece.kind, after) == (Kind.ITEM, Kind.PARAGRAPH) and before != Kind.ITEM
        if piece.level == 1 and piece.is_open_ended and len(piece.words.split()) <= WORDS_OF_A_GREETING
    ]
    for topic in topics if len(topics) > 1 else ():
        topic.level, topic.opens = PLAIN, True


def _guess_headings(pieces: list[Piece | Grid], *, may_have_title: bool, leads_on: bool) -> None:
    """A short line with no full stop, set apart above something else. Where it might state something, it stays a
    paragraph as well, since a heading makes no fact."""
    prose = [piece for piece in pieces[1:] if isinstance(piece, Piece) and piece.kind == Kind.PARAGRAPH]
    long = [piece for piece in prose if not _is_brief(piece, WORDS_OF_A_GREETING)]
    punctuates = sum(not piece.is_open_ended for piece in long) > max(1, 0.7 * len(long))
    for at, piece in enumerate(pieces):
        following = pieces[at + 1] if at + 1 < len(pieces) else None
        if not (isinstance(piece, Piece) and piece.is_apart and (following or leads_on)) or piece.opens:
            continue
        words, is_title = piece.words, may_have_title and not at
        if not piece.is_open_ended:
            piece.opens = is_title and _is_brief(piece, WORDS_OF_A_TITLE) and bool(_SHOUTED.match(words))
            continue
        if not _is_brief(piece, WORDS_OF_A_TITLE if is_title else WORDS_OF_A_HEADING) or words.endswith(","):
            continue
        is_lead_in = words.endswith(":")
        is_bold, is_day = bool(_BOLD.fullmatch(piece.lines[0].text.strip())), bool(_DAY.fullmatch(words))
        is_capitals = words.isupper() and len(words) > 2 and not _AMOUNT.search(words)
        is_a_name = len(words.split()) <= (4 if is_capitals or words.istitle() else 2) and not re.search(
            r"\d|: ", words
        )
        stands_alone = not isinstance(following, Piece) or following.is_apart or following.kind == Kind.ITEM
        is_over_prose = isinstance(following, Piece) and not following.is_open_ended and punctuates
        is_dated = bool(_DATED.search(words))
        if is_title and not is_lead_in and (stands_alone or is_capitals or is_over_prose or is_a_name or is_dated):
            is_sure = is_dated or is_a_name or is_bold or is_day or punctuates or following is None
            is_over_list = not isinstance(following, Piece) or following.kind == Kind.ITEM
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
