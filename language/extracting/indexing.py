"""Giving a claim its speaker's name, and its index: subject, relation, object and entities."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from language.blocks import Kind
from language.engine.protocols import Passage, Statement
from language.extracting.mentions import inner_capitals, mentions_in
from language.extracting.names import name_key
from language.extracting.parse import Parse, Rewrite
from language.extracting.speakers import implies_speaker, is_named, name_speaker
from language.extracting.tagger import Tagger
from language.extracting.triples import Triple, triple_of
from language.extracting.wordings import Wording

MOST_NAMES = 12
OPINING = ("think", "believe", "reckon", "guess", "heard")  # "I think it is late" is not about who says it.


def indexed(runs: Sequence[Sequence[Wording]], tagger: Tagger) -> Iterator[list[tuple[Wording, Statement]]]:
    texts = list(dict.fromkeys(text for run in runs for wording in run for text in _to_parse(wording)))
    parses = dict(zip(texts, tagger.parse(texts), strict=True))
    for run in runs:
        prose = [parses[each.text] for each in run if each.passage.is_prose]
        capitalised = {word for parse in prose if parse.is_clause for word in inner_capitals(parse)}
        found = []
        for wording in run:
            if wording.passage.is_cell:
                claim = _cell(wording.passage, parses)
            elif not wording.passage.is_prose:
                claim = Statement(wording.text)
            elif wording.english:
                claim = _sentence(parses[wording.text], wording.passage, capitalised)
            else:
                claim = Statement(wording.text, english=False)
            found.append((wording, claim))
        yield list(_with_their_subjects(found))


def _with_their_subjects(found: Sequence[tuple[Wording, Statement]]) -> Iterator[tuple[Wording, Statement]]:
    """A claim about "the company" also gets its paragraph's first name, unless a heading or a speaker places it."""
    first: dict[int, str] = {}
    for wording, claim in found:
        block, around = wording.passage.block, wording.passage.surroundings
        if block.kind == Kind.PARAGRAPH and not (around.headings or around.speaker):
            name = first.get(block.start)
            is_unnamed = bool(claim.subject) and not any(each in claim.subject for each in claim.entities)
            if name and is_unnamed and name not in claim.text:
                yield wording, replace(claim, entities=(*claim.entities, name))
                continue
            if claim.entities and not name:
                first[block.start] = claim.entities[0]
        yield wording, claim


def _to_parse(wording: Wording) -> list[str]:
    if wording.passage.is_cell:
        return [_framed(text) for text in _cells_in(wording.passage)]
    return [wording.text] if wording.passage.is_prose else []


def _sentence(parse: Parse, passage: Passage, capitalised: Container[str]) -> Statement:
    speaker = passage.surroundings.speaker
    rewrite, mentions = Rewrite(parse), mentions_in(parse, capitalised)
    inside = {word for mention in mentions for word in mention.words}
    own = name_speaker(rewrite, speaker, inside) if speaker else {}
    places = {mention.head: mention.name for mention in mentions} | own
    subject = parse.root.subject
    in_order = sorted(places, key=lambda word: (not (subject and subject.covers(word)), word.index))
    names = [places[word] for word in in_order if word not in own or is_named(speaker)]
    triple = triple_of(rewrite, places).shortened()
    # In a letter or under a heading, "we" is the writer's firm.
    is_chat = passage.block.kind == Kind.MESSAGE or not passage.surroundings.headings
    root = parse.root
    reported = root.child("ccomp") if root.lower in OPINING else None
    about_speaker = any((reported or root).covers(word) for word in own) or (
        bool(speaker) and is_chat and not own and implies_speaker(parse)
    )
    names += [speaker] * (about_speaker and is_named(speaker))
    return Statement(rewrite.text, 0, 0, *triple, _distinct(names), about_speaker=about_speaker)


def _cell(passage: Passage, parses: dict[str, Parse]) -> Statement:
    row, header = passage.block.row, passage.block.header
    names = [name for text in _cells_in(passage) for name in _names_in(text, parses[_framed(text)])]
    triple = Triple(row, header, passage.text).shortened() if row else Triple()
    return Statement(passage.worded, 0, 0, *triple, _distinct(names))


def _cells_in(passage: Passage) -> list[str]:
    """Its own and those that name its row, if they may hold a name."""
    return [text for text in (*passage.block.row.split(", "), passage.text) if text != text.lower()]


def _framed(text: str) -> str:
    """The tagger reads sentences."""
    return f"It is {text}."


def _names_in(cell: str, parse: Parse) -> Iterator[str]:
    """A cell's first capital proves nothing, unless the word is all of it and is no everyday one."""
    for mention in mentions_in(parse):
        first = mention.words[0]
        is_whole = mention.name == cell.rstrip(".") and not first.common
        if first.index > 2 or is_whole or not (mention.name[1:].islower() and len(mention.words) == 1):
            yield mention.name


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    return tuple({name_key(name): name for name in names}.values())[:MOST_NAMES]
