"""Reading one document from top to bottom, carrying its topic, its speaker and its names along."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from language.engine.protocols import Statement
from language.extracting import speech, tables
from language.extracting.dateline import ATTENDANCE, dateline_of, only_dates
from language.extracting.layout import Shape
from language.extracting.mentions import Mention, inner_capitals, mentions_in
from language.extracting.names import is_short_form, name_key
from language.extracting.nouns import DESCRIPTIONS, DOCUMENT_WORDS, ROLES, Sort
from language.extracting.parse import Parse
from language.extracting.pieces import LEAD_IN_LEVEL, RUN_IN_LEVEL, Piece
from language.extracting.references import Clause, Voice, resolve
from language.extracting.referents import Referent, Referents
from language.extracting.relative_dates import with_absolute_dates
from language.extracting.row_names import names_of_rows
from language.extracting.topics import Topics, heading_names, main_one
from language.extracting.triples import Triple, triple_of
from language.extracting.wordlist import wordlist

if TYPE_CHECKING:
    from language.extracting.tagger import Tagger

CORRECTION = "Correction: "
MACHINE_SPEAKERS = wordlist("assistant ai bot system")
HUMAN_SPEAKERS = wordlist("user human me")
# These describe the minutes or the report itself. As facts about its topic, each week's would clash with the last.
RECORD_KEYS = wordlist(
    """date time author version page attendees attending in_attendance present there absent apologies location venue
    chair from to cc prepared_by subject"""
)
SPOKEN_OF = ("nsubj", "dobj", "pobj", "poss", "compound", "attr")
LOOK_AHEAD = 12  # Pieces in which to look for the full form of a heading's name.
OPENING_PIECES = 6

_BYLINE = re.compile(r"(?:Notes|Minutes|(?:Last )?[A-Za-z]+(?:ed|en))(?: [\w ,/-]{6,20})? by [A-Z]")


class Document:
    def __init__(self, pieces: list[Piece], tagger: "Tagger", speaker: str, said_on: date | None) -> None:
        self._pieces, self._tagger, self._said_on = pieces, tagger, said_on
        self._author = self._speaker = _person(speaker)
        self._referents, self._topics = Referents(tagger.lexicon), Topics()
        body = [parse for piece in pieces if piece.level is None for parse in piece.clauses]
        self._capitalised = {word for parse in body for word in inner_capitals(parse)}
        self._in_letter = bool(pieces) and pieces[0].level == 0  # Only an email's subject has that level.
        self._correcting = self._has_fields = False
        self._row_names = names_of_rows(piece.block for piece in pieces)
        self._lead_in = ""  # "The suppliers are", for the list items that finish it.

    def statements(self) -> Iterator[Statement]:
        for index, piece in enumerate(self._pieces):
            self._topics.advance(piece.opens_block)
            if piece.opens_block:
                self._speaker = self._author
                self._topics.leave(RUN_IN_LEVEL)
            if piece.block.shape is not Shape.ITEM and piece.opens_block:
                self._lead_in = ""
                self._topics.leave(LEAD_IN_LEVEL)
            if index < OPENING_PIECES and self._is_byline(piece, index):
                people = list(filter(self._may_be_person, self._names_in(piece.text)))
                self._topics.stand_by(people, at_a_meeting=bool(people) and piece.key.lower() in ATTENDANCE)
                if piece.level is not None:
                    continue
            if piece.level is not None:
                self._enter(piece, self._pieces[index + 1 : index + LOOK_AHEAD])
            if piece.level is None or len(self._pieces) == 1:
                for statement in self._read(piece):
                    yield replace(statement, start=piece.start, end=piece.end)

    def _is_byline(self, piece: Piece, index: int) -> bool:
        """A line under the title that says who wrote the document, or who was there."""
        if not (index and piece.clauses) or piece.block.shape is not Shape.PARAGRAPH:
            return False
        if piece.key.lower() in ATTENDANCE or _BYLINE.match(piece.text):
            return True
        is_dated = bool(dateline_of(f"Title\n{piece.text}"))
        return is_dated and not piece.clauses[0].is_clause and not piece.key

    def _may_be_person(self, text: str) -> bool:
        name = self._as_name(text, surely=True)
        return name is not None and not name.is_thing

    def _enter(self, piece: Piece, following: list[Piece]) -> None:
        self._correcting = speech.titles_a_correction(f"{piece.cue}{piece.key} {piece.text}")
        if not piece.clauses:
            self._topics.leave(piece.level or 0)
            return
        heading = piece.clauses[0]
        if piece.level == LEAD_IN_LEVEL and heading.is_clause:
            # "The sponsors are A" and "The sponsors are B" would clash.
            self._lead_in = re.sub(r" are$", " include", piece.text.rstrip(":"))
            return
        later = [mention for other in following for parse in other.clauses for mention in self._mentions(parse)]
        named = [
            self._referents.named(_fullest(mention, later))
            for mention in heading_names(self._mentions(heading), self._capitalised)
        ]
        nouns = [word for word in heading.words if word.text != ":"]
        is_plural = nouns and nouns[-1].tag in ("NNS", "NNPS") and nouns[-1].lower not in DOCUMENT_WORDS
        if is_plural and not named and len(nouns) <= 2:
            self._lead_in = f"The {piece.text.rstrip(':').lower()} include"
        self._referents.scenes.clear()
        self._topics.enter(heading, piece.level or 0, main_one(named))

    def _read(self, piece: Piece) -> Iterator[Statement]:
        if piece.block.shape is Shape.ROW:
            yield from (replace(statement, english=piece.english) for statement in self._row(piece))
        elif not piece.english:
            if not speech.has_question_mark(piece.text):
                yield Statement(piece.text, english=False)
        elif speech.is_bare_correction(piece.cue + piece.text):
            self._correcting = True
        elif found := list(self._keyed(piece) if piece.key else self._sentence(piece)):
            self._correcting = speech.admits_an_error(piece.text)
            yield from found

    def _keyed(self, piece: Piece) -> Iterator[Statement]:
        """A line of a transcript, a sentence under its own topic, or a field."""
        key, parse = piece.key.lower(), piece.clauses[0]
        # Among fields, one unusual word is a label like the others.
        is_label = " " not in key and not parse.is_clause and piece.key not in self._capitalised and self._has_fields
        name = None if is_label else self._as_name(piece.key)
        first_person = any(word.lower in ("i", "my", "me") for word in parse.words)
        if key in MACHINE_SPEAKERS and (parse.is_clause or not speech.is_claim(parse, False)):
            self._speaker = _MACHINE
        elif key in HUMAN_SPEAKERS and (parse.is_clause or not speech.is_claim(parse, False)):
            yield from self._sentence(piece)
        elif name and (first_person or (name.is_personlike and parse.is_clause)):
            self._speaker = _person(name.text)
            yield from self._sentence(piece)
        elif name:
            self._topics.introduce(name)
            yield from self._sentence(piece, name)
        elif parse.is_clause or key in DOCUMENT_WORDS - {"status"} or not tables.is_noun_phrase(piece.key):
            yield from self._sentence(replace(piece, cue=f"{piece.cue}{piece.key}: "))
        elif not speech.has_question_mark(piece.text):
            yield from self._field(piece.key, piece.text, piece.cue)
            self._has_fields = True
            # A form's first field says whose form it is: "Patient: Ines Barr".
            is_owner = piece is self._pieces[0] and key not in ROLES | RECORD_KEYS and not self._topics.current
            if is_owner and (name := self._as_name(re.sub(r"^(?:A|An|The) |\.$", "", piece.text), surely=True)):
                self._topics.introduce(name)

    def _sentence(self, piece: Piece, topic: Referent | None = None) -> Iterator[Statement]:
        if self._speaker is _MACHINE:
            return
        for parse in piece.clauses:
            is_entry = piece.block.shape is Shape.ITEM or bool(piece.key)
            if self._lead_in and not piece.key and not any(word.is_verb for word in parse.words):
                (parse,) = self._tagger.parse([f"{self._lead_in} {parse.text.rstrip('.,;')}."])
            mentions = self._mentions(parse)
            if not speech.is_claim(parse, self._speaker is not None):
                self._set_the_scene(parse, mentions)
                continue
            if not is_entry and (self._is_signature(piece, parse, mentions) or self._is_dateline(piece, parse)):
                continue
            is_headed = bool(topic or self._topics.headed)
            voice = Voice(self._speaker, topic or self._topics.current, is_headed, self._in_letter)
            clause = resolve(parse, mentions, self._referents, voice)
            yield self._statement(clause, piece.cue, topic)
            self._topics.follow(clause, self._speaker)

    def _set_the_scene(self, parse: Parse, mentions: list[Mention]) -> None:
        """ "Thank you for seeing Ines Barr" claims nothing, but says who "she" will be. "Dear Tom" does not."""
        if any(mention.head.dep in SPOKEN_OF for mention in mentions) and not speech.is_greeting(parse):
            voice = Voice(self._speaker, self._topics.current, bool(self._topics.headed))
            clause = resolve(parse, mentions, self._referents, voice)
            if not self._topics.current:
                self._topics.follow(clause, self._speaker)

    def _is_signature(self, piece: Piece, parse: Parse, mentions: list[Mention]) -> bool:
        """A salutation, a name that stands alone, or a few last words after the last full sentence."""
        if len(self._pieces) == 1 or parse.is_clause:
            return False
        if parse.text.endswith(",") and len(parse.words) <= 3:
            return True
        if len(mentions) == 1 and mentions[0].name == parse.text.strip(" .,!-–—"):
            return True
        is_last_line = piece is self._pieces[-1] and piece.opens_block and self._pieces[-2].text[-1] in ".!?"
        return is_last_line and bool(re.fullmatch(r"[A-Z][^\W\d]*(?: [^\W\d]+)?", parse.text))

    def _is_dateline(self, piece: Piece, parse: Parse) -> bool:
        """As in "4 May 2025, in the site cabin", under the title of the minutes."""
        is_under_title = piece in self._pieces[1:OPENING_PIECES] and not parse.is_clause
        return is_under_title and only_dates(piece.text, in_record=self._topics.is_record)

    def _statement(self, clause: Clause, cue: str, topic: Referent | None) -> Statement:
        parse, about_speaker = clause.rewrite.parse, clause.about_speaker
        if self._speaker and not (topic or self._topics.headed or about_speaker) and speech.drops_subject(parse):
            topic, about_speaker = self._speaker, True
        prefix, topic = (topic.text, topic) if topic else self._topics.prefix_for(clause)
        if clause.is_ours and self._in_letter and self._speaker and not (prefix or clause.places):
            prefix = self._speaker.text
        text = clause.rewrite.text
        if self._correcting and not speech.titles_a_correction(cue):
            cue = CORRECTION + cue
        if not cue and parse.words[0].text.islower() and text.startswith(parse.words[0].text):
            text = text[0].upper() + text[1:] if parse.words[0].known else text
        subject = clause.verb.subject
        in_order = sorted(clause.entities, key=lambda word: not (subject and subject.covers(word)))
        entities = [name for word in in_order for name in clause.entities[word]]
        if topic:
            entities.insert(len(entities) if clause.within(subject) else 0, topic.entities[0])
        triple = triple_of(clause, topic.text if topic else "")
        statement = self._finish(prefix, cue + self._dated(text), triple, entities)
        return replace(statement, about_speaker=about_speaker)

    def _field(self, key: str, value: str, cue: str = "") -> Iterator[Statement]:
        if (key.lower() in RECORD_KEYS and self._topics.is_record) or value.lower() in tables.BLANKS:
            return
        is_own_name = key.lower() in {*DESCRIPTIONS, "name", "full name"} or key.lower().endswith(
            ("ny name", "ct name")
        )
        is_topic = is_own_name and DESCRIPTIONS.get(key.lower()) is not Sort.PLACE and not self._topics.headed
        if is_topic and (name := self._as_name(value.rstrip("."), surely=True)):
            self._topics.introduce(name)
            return
        topic = self._topics.current
        text, triple = tables.worded(key, topic.text if topic else "", value)
        prefix = self._topics.narrowing(text)
        if not topic:
            text = f"{key}: {value}"
        elif prefix:
            prefix, text = f"{topic.text}, {prefix}", tables.worded(key, "", value)[0]
        cue = cue or (CORRECTION if self._correcting else "")
        entities = [*(topic.entities if topic else ()), *self._names_in(value)]
        yield self._finish(prefix, cue + self._dated(text), triple, entities)

    def _row(self, piece: Piece) -> Iterator[Statement]:
        columns, cells = piece.block.columns, piece.block.cells
        if tables.is_key_value_table(columns) and len(cells) == 2:
            yield from self._field(*cells)
            return
        label, column, rest = tables.labelled_cells(columns, cells)
        name = self._as_name(label, surely=column.lower() in tables.NAME_COLUMNS) if label else None
        topic = None if name else self._topics.current
        cue = CORRECTION if self._correcting else ""
        if label and len(columns) == 1:
            owner = name.entities if name else ()
            yield self._finish(self._topics.context(label, self._topics.current), f"{column}: {label}", Triple(), owner)
        names = self._row_names[piece.block.start]
        owners = [label] if name or (label.istitle() and " " in label and not tables.is_period(label)) else []
        owners += topic.entities if topic and not name else ()
        naming = names.naming(rest)
        owners += known.entities if naming and (known := self._as_name(naming[0][1])) else ()
        for text, triple in names.sentences(label, rest, topic.text if topic else ""):
            unsaid = topic if topic and topic.text not in text else None
            prefix = self._topics.period(text) if name else self._topics.context(text, unsaid)
            yield self._finish(prefix, cue + self._dated(text), triple, [*owners, *self._names_in(triple.object)])

    def _finish(self, prefix: str, text: str, triple: Triple, entities: Iterable[str]) -> Statement:
        subject, relation, thing = triple._replace(object=self._dated(triple.object)).shortened()
        names = tuple({name_key(name): name for name in entities}.values())
        return Statement(f"{prefix}: {text}" if prefix else text, 0, 0, subject, relation, thing, names)

    def _dated(self, text: str) -> str:
        return with_absolute_dates(text, self._said_on) if self._said_on else text

    def _mentions(self, parse: Parse) -> list[Mention]:
        return mentions_in(parse, self._capitalised)

    def _cell_mentions(self, text: str, surely: bool = False) -> list[Mention]:
        """The names in a cell or a value, whose first capital proves nothing."""
        if not any(character.isupper() for character in text):
            return []
        (parse,) = self._tagger.parse([f"It is {text}."])
        return [
            mention
            for mention in self._mentions(parse)
            if surely or len(mention.words) > 1 or mention.words[0].index > 2 or not mention.words[0].common
        ]

    def _names_in(self, text: str) -> list[str]:
        return [mention.name for mention in self._cell_mentions(text)]

    def _as_name(self, text: str, surely: bool = False) -> Referent | None:
        """The referent of a text that is one name and nothing else."""
        for mention in self._cell_mentions(text, surely):
            is_everyday = all(word.common and word.text.isalpha() for word in mention.words)
            is_distinct = surely or not is_everyday or mention.sort in (Sort.PROJECT, Sort.THING, Sort.BUILDING)
            if name_key(mention.name) == name_key(text) and is_distinct:
                return self._referents.named(mention)
        return None


_MACHINE = Referent("", Sort.THING)


def _person(name: str) -> Referent | None:
    return Referent(name, Sort.PERSON, (name,)) if name else None


def _fullest(mention: Mention, later: list[Mention]) -> Mention:
    """The body's name for what a heading calls "Quillmere", or "Quillmere Site Visit"."""
    key = name_key(mention.name)
    keys = {name_key(other.name): other for other in reversed(later)}
    fuller = [other for full, other in keys.items() if is_short_form(key, full) and mention.sort is not Sort.PLACE]
    if len(fuller) == 1:
        return fuller[0]
    return keys.get(key, mention) if len(mention.words) > 1 else mention
