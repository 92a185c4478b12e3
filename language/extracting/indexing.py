"""Giving a claim its speaker's name, and its index: subject, relation, object and entities."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from language.blocks import Kind
from language.engine.protocols import Passage, Statement
from language.extracting.language import is_english
from language.extracting.mentions import Mention, inner_capitals, mentions_in
from language.extracting.names import name_key
from language.extracting.parse import Parse, Rewrite
from language.extracting.speakers import is_named, name_speaker
from language.extracting.triples import Triple, triple_of
from language.extracting.words import Span

if TYPE_CHECKING:
    from language.extracting.tagger import Tagger

MOST_NAMES = 12


@dataclass(frozen=True)
class Wording:
    passage: Passage
    text: str  # It may still say "I", and lacks a cell's row and header.
    span: Span  # In the passage's quote.


def indexed(runs: Sequence[Sequence[Wording]], tagger: "Tagger") -> Iterator[list[tuple[Wording, Statement]]]:
    texts = list(dict.fromkeys(text for run in runs for wording in run for text in _to_parse(wording)))
    parses = dict(zip(texts, tagger.parse(texts), strict=True))
    for run in runs:
        prose = [parses[each.text] for each in run if _is_prose(each)]
        capitalised = {word for parse in prose if parse.is_clause for word in inner_capitals(parse)}
        found = []
        for wording in run:
            if wording.passage.is_cell:
                claim = _cell(wording.passage, parses)
            elif not _is_prose(wording):
                claim = Statement(wording.text)
            elif is_english(wording.text, tagger.lexicon.knows):
                claim = _sentence(parses[wording.text], wording.passage.surroundings.speaker, capitalised)
            else:
                claim = Statement(wording.text, english=False)
            found.append((wording, claim))
        yield found


def _is_prose(wording: Wording) -> bool:
    return wording.passage.block.kind not in (Kind.CELL, Kind.CODE)


def _to_parse(wording: Wording) -> list[str]:
    if wording.passage.is_cell:
        return [_framed(text) for text in (wording.passage.block.row, wording.text) if not text.islower() and text]
    return [wording.text] if _is_prose(wording) else []


def _sentence(parse: Parse, speaker: str, capitalised: Container[str]) -> Statement:
    rewrite, mentions = Rewrite(parse), mentions_in(parse, capitalised)
    inside = {word for mention in mentions for word in mention.words}
    own = name_speaker(rewrite, speaker, inside) if speaker else {}
    places = {mention.head: mention.name for mention in mentions} | own
    subject = parse.root.subject
    in_order = sorted(places, key=lambda word: (not (subject and subject.covers(word)), word.index))
    names = [places[word] for word in in_order if word not in own or is_named(speaker)]
    triple = triple_of(rewrite, places).shortened()
    return Statement(rewrite.text, 0, 0, *triple, _distinct(names), about_speaker=bool(own))


def _cell(passage: Passage, parses: dict[str, Parse]) -> Statement:
    row, header = passage.block.row, passage.block.header
    names = [mention.name for text in (row, passage.text) for mention in _in_cell(parses.get(_framed(text)))]
    triple = Triple(row, header, passage.text).shortened() if row else Triple()
    return Statement(passage.worded, 0, 0, *triple, _distinct(names))


def _framed(text: str) -> str:
    """The tagger reads sentences."""
    return f"It is {text}."


def _in_cell(parse: Parse | None) -> list[Mention]:
    """A cell's first capital proves nothing."""
    return [
        mention
        for mention in (mentions_in(parse) if parse else [])
        if len(mention.words) > 1 or mention.words[0].index > 2 or not mention.words[0].common
    ]


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    return tuple({name_key(name): name for name in names}.values())[:MOST_NAMES]
