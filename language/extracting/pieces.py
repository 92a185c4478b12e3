"""A document as a flat run of parsed headings, sentences and rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from language.extracting import speech
from language.extracting.clauses import split_all
from language.extracting.dateline import dateline_of
from language.extracting.language import is_english
from language.extracting.layout import Block, Shape, plain
from language.extracting.nouns import DOCUMENT_WORDS
from language.extracting.parse import Parse
from language.extracting.sentences import LONGEST_SENTENCE, sentence_spans

if TYPE_CHECKING:
    from language.extracting.tagger import Tagger

LONGEST_TITLE, LONGEST_NUMBERED_TITLE = 14, 4
BARE_TITLE_LEVEL = 7  # Below every Markdown heading.
LEAD_IN_LEVEL = 8
RUN_IN_LEVEL = 9  # It heads only the rest of its paragraph.

_KEY = re.compile(r"([^\W\d][\w/&'’()%€$£.-]*(?: [\w/&'’()%€$£.-]+){0,3}): (?=\S)")


@dataclass
class Piece:
    block: Block
    start: int
    end: int
    text: str  # Without its cue and its key.
    cue: str = ""
    key: str = ""  # What stands before the colon in "Budget: 2M" or "Anna: I agree".
    english: bool = True
    level: int | None = None  # Set for a heading, marked or not.
    clauses: list[Parse] = field(default_factory=list)

    @property
    def opens_block(self) -> bool:
        return self.start == self.block.start


def read_pieces(documents: Sequence[tuple[str, list[Block], bool]], tagger: "Tagger") -> list[list[Piece]]:
    """Each document is its text, its blocks, and whether it is chat. They are parsed together, which is faster."""
    each = [
        [piece for block in blocks for piece in _pieces(text, block, tagger, in_chat)]
        for text, blocks, in_chat in documents
    ]
    readable = [piece for pieces in each for piece in pieces if piece.english and piece.block.shape is not Shape.ROW]
    for piece, parse in zip(readable, tagger.parse([piece.text for piece in readable]), strict=True):
        piece.clauses = [parse]
    for pieces, (_, _, in_chat) in zip(each, documents, strict=True):
        for index, piece in enumerate(pieces[:-1]):
            if piece.level is None and piece.clauses:
                piece.level = _title_level(pieces[index - 1] if index else None, piece, pieces[index + 1], in_chat)
        if len(run_in := list(filter(_may_run_in, pieces))) > 1:
            for piece in run_in:
                piece.level = RUN_IN_LEVEL
    claims = [piece for piece in readable if piece.level is None and not speech.has_question_mark(piece.text)]
    for piece, clauses in zip(claims, split_all([piece.clauses[0] for piece in claims], tagger.parse), strict=True):
        piece.clauses = clauses
    return each


def _pieces(text: str, block: Block, tagger: "Tagger", in_chat: bool) -> Iterator[Piece]:
    if block.shape in (Shape.ROW, Shape.HEADING):
        line = plain(text[block.start : min(block.end, block.start + LONGEST_SENTENCE)]).strip("# ")
        level = block.level if block.shape is Shape.HEADING else None
        if line:
            english = is_english(" ".join([*block.columns[:20], line]), tagger.lexicon.knows)
            yield Piece(block, block.start, block.end, line, english=english, level=level)
        return
    for start, end in sentence_spans(text[block.start : block.end]):
        piece = Piece(
            block, block.start + start, block.start + end, plain(text[block.start + start : block.start + end])
        )
        if not any(character.isalnum() for character in piece.text):
            continue
        piece.english = is_english(piece.text, tagger.lexicon.knows)
        if piece.english:
            piece.cue, piece.text = speech.unframed(piece.text)
            if (key := _KEY.match(piece.text)) and not speech.is_spoken(key[1]):
                cue, piece.text = speech.unframed(piece.text[key.end() :])
                piece.key, piece.cue = key[1], piece.cue + cue
            if in_chat or piece.key:
                piece.text = speech.respelled(piece.text)
        yield piece


def _title_level(before: Piece | None, piece: Piece, following: Piece, in_chat: bool) -> int | None:
    """The level of a line that works as a heading without being marked as one."""
    parse, block, is_first = piece.clauses[0], piece.block, before is None
    if not piece.opens_block or piece.end < block.end or len(parse.words) > LONGEST_TITLE:
        return None
    if piece.text.endswith(":"):
        return None if parse.is_clause and parse.before(parse.words[-1]) not in ("are", "include") else LEAD_IN_LEVEL
    if piece.text[-1] in ".!?,;" or parse.is_clause or speech.is_small_talk(parse):
        return None
    if block.shape is Shape.ITEM:
        # "2. Funding" above its prose is a list of one.
        stands_alone = following.block.shape is Shape.PARAGRAPH and not (before and before.block.shape is Shape.ITEM)
        is_title = stands_alone and len(parse.words) <= LONGEST_NUMBERED_TITLE and following.text[-1] == "."
        return BARE_TITLE_LEVEL if is_title and not (piece.key or (before and before.text[-1] == ":")) else None
    if before and (_is_salutation(before, parse) or dateline_of(piece.text)):
        return None
    if piece.key or piece.cue:
        # "Site visit: Acme" above prose is a title, and "Owner: Acme" is a field.
        names_document = not DOCUMENT_WORDS.isdisjoint(set(piece.key.lower().split()) - {"status"})
        names_document |= piece.text.isupper() and not DOCUMENT_WORDS.isdisjoint(piece.text.lower().split())
        return 1 if is_first and names_document and not any(word.tag == "CD" for word in parse.words[:1]) else None
    heads_something = following.block.shape is not Shape.PARAGRAPH or following.text[-1] in ".!?:"
    heads_something = heads_something or bool(following.key or dateline_of(following.text))
    if not heads_something or (in_chat and speech.drops_subject(parse)) or piece.text[0].islower():
        return None
    return 1 if is_first else BARE_TITLE_LEVEL if len(parse.words) <= LONGEST_TITLE // 2 else None


def _may_run_in(piece: Piece) -> bool:
    """As in "Premises. The lease ends in May.", where each item of the minutes opens with its heading."""
    if not (piece.clauses and piece.opens_block and piece.end < piece.block.end and piece.text.endswith(".")):
        return False
    parse = piece.clauses[0]
    is_label = len(parse.words) <= LONGEST_NUMBERED_TITLE and not any(word.tag == "CD" for word in parse.words)
    return is_label and not (piece.key or parse.is_clause or speech.is_small_talk(parse) or parse.root.tag == "JJ")


def _is_salutation(before: Piece, parse: Parse) -> bool:
    """A bare name under an email's subject."""
    return before.level == 0 and len(parse.words) <= 2 and all(word.text.istitle() for word in parse.words)
