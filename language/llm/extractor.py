"""Extracting facts, one call for each excerpt. A fact is kept only if the excerpt bears it out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel

from language.engine.protocols import Excerpt, Extraction, Statement
from language.extracting.excerpts import excerpts_of, halves_of
from language.extracting.sentences import sentence_spans
from language.extracting.speech import is_bare_correction
from language.judging.reasons import CHANGE_CUES
from language.llm import grounding
from language.llm.client import LanguageModel, Prompt
from language.llm.errors import BadReplyError, TooLongError
from language.llm.replies import Extent, Lowered, Words
from language.words import terms

LEAST_SHARED_WORDING = 0.5
MOST_NAMES = 12
LONGEST_LABEL = 200
HALVINGS = 2
LEAST_BYTES_PER_FACT = 5  # As in a list of short words.
_RESOLVED_DATE = re.compile(r"\s*\(\d{4}(?:-\d\d){0,2}\)")


class Fact(BaseModel):
    quote: Words
    statement: Words
    subject: Words = ""
    relation: Words = ""
    object: Words = ""
    names: list[Words] = []
    about_speaker: bool = False
    casts_doubt: bool = False


class Facts(BaseModel):
    language: Words = "en"
    holds: Annotated[Literal["facts", "questions", "requests", "small talk", "nothing"], Lowered] = "facts"
    facts: list[Fact]


PROMPT = Prompt(
    """List every fact that "text" states. "before" is earlier text of the same document: use it only to tell who or \
what is meant. Questions, requests, instructions and small talk state no facts.

language: the two-letter code of the text's language.
holds: "facts" if the text states any, else what it holds instead.
For each fact:
quote: the sentence or table row that states it, copied exactly from "text".
statement: the fact as one sentence that stands alone, in the text's own language and, as far as you can, its own \
words. One point for each statement. Put names in place of pronouns, and the speaker's name in place of "I". Copy \
numbers, units and names exactly. Keep negations, hedges, who claims it, and all words that mark a change or a \
correction, even from the sentence before. Add nothing else. After a relative date, put the date that it means \
as (YYYY-MM-DD), if "said_on" is given.
subject, relation, object: short parts of the statement, or "".
names: the people, organisations, places and named things in the statement, the subject first.
about_speaker: true if the speaker says it of themselves.
casts_doubt: true if it says that a document, source or witness is false or cannot be relied on.""",
    Facts,
    budget=2400,
)


class LanguageModelExtractor:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self.excerpts_at_once = model.endpoint.concurrency

    def extract(self, text: str, *, speaker: str = "", said_on: date | None = None) -> list[Statement]:
        found = self.extract_each(list(excerpts_of(text, speaker=speaker, said_on=said_on)))
        return [statement for extraction in found for statement in extraction.statements]

    def extract_each(self, excerpts: Sequence[Excerpt]) -> Iterator[Extraction]:
        return self._model.each(self._extract, excerpts)

    def _extract(self, excerpt: Excerpt, halvings: int = HALVINGS) -> Extraction:
        if not any(character.isalnum() for character in excerpt.text):
            return Extraction([])
        said_on = excerpt.said_on.isoformat() if excerpt.said_on else ""
        material = {"speaker": excerpt.speaker, "said_on": said_on, "before": excerpt.before, "text": excerpt.text}
        try:
            given = {name: value for name, value in material.items() if value}
            extent = Extent(entries=1 + len(excerpt.text.encode()) // LEAST_BYTES_PER_FACT)
            return self._model.ask(PROMPT, given, extent, lambda reply: _grounded(reply, excerpt))
        except TooLongError:
            if not halvings or len(halves := halves_of(excerpt)) < 2:
                raise
        parts = [self._extract(half, halvings - 1) for half in halves]
        return Extraction([each for part in parts for each in part.statements], sum(part.dropped for part in parts))


def _grounded(reply: Facts, excerpt: Excerpt) -> Extraction:
    if not reply.facts and reply.holds == "facts":
        raise BadReplyError("listed no facts, though it did not say that the text has none")
    english = reply.language.lower().startswith("en")
    kept = [statement for fact in reply.facts if (statement := _statement(fact, excerpt, english=english))]
    if reply.facts and not kept:
        raise BadReplyError("gave no fact that a quote from the text bears out")
    distinct = {(statement.start, statement.text): statement for statement in kept}
    return Extraction(sorted(distinct.values(), key=lambda each: each.start), dropped=len(reply.facts) - len(kept))


def _statement(fact: Fact, excerpt: Excerpt, *, english: bool) -> Statement | None:
    place = grounding.locate(fact.quote, excerpt.text)
    if place is None:
        return None
    start, end = _whole_sentences(excerpt.text, *place)
    quote, source = excerpt.text[start:end], f"{excerpt.text}\n{excerpt.before}\n{excerpt.speaker}"
    claim = _RESOLVED_DATE.sub("", fact.statement) if excerpt.said_on else fact.statement
    said = set(terms(claim))
    if not said & set(terms(quote)) or len(said & set(terms(source))) < LEAST_SHARED_WORDING * len(said):
        return None
    names = [name for name in fact.names if len(name) <= LONGEST_LABEL and grounding.locate(name, source)]
    statement = Statement(
        text=" ".join(fact.statement.split()),
        start=excerpt.start + start,
        end=excerpt.start + end,
        subject=fact.subject[:LONGEST_LABEL],
        relation=fact.relation[:LONGEST_LABEL],
        object=fact.object[:LONGEST_LABEL],
        entities=tuple(dict.fromkeys(names))[:MOST_NAMES],
        about_speaker=fact.about_speaker and bool(excerpt.speaker),
        english=english,
        casts_doubt=fact.casts_doubt,
    )
    invents_a_name = any(name in claim and name not in names for name in fact.names)
    if invents_a_name or _distorts(claim, quote, source):
        # There is a fact here, but not as the model has it. The document's own words are safe.
        own_words = " ".join(quote.split())
        return replace(statement, text=own_words, subject="", relation="", object="", about_speaker=False)
    return statement


def _distorts(claim: str, quote: str, source: str) -> bool:
    if grounding.adds_a_value(claim, source) or grounding.adds_a_name(claim, source):
        return True
    if grounding.adds_a_value(claim, quote) and grounding.adds_a_value(quote, claim) and _takes_a_value(claim, quote):
        return True
    # A word of change can retire another fact, so it must be the document's.
    added = set(re.findall(r"\w+", claim.lower())) & CHANGE_CUES
    if any(is_bare_correction(source[start:end]) for start, end in sentence_spans(source)):
        added.discard("correction")
    if not set(terms(" ".join(added))) <= set(terms(source)):
        return True
    if grounding.is_negated(claim):
        return grounding.is_english(quote) and not grounding.is_negated(quote)
    # A sentence may deny one thing and state another. This is one whose denial alone went missing.
    left_out = [word for word in quote.split() if not set(terms(word)) <= set(terms(claim))]
    return bool(left_out) and all(map(grounding.is_negated, left_out))


def _takes_a_value(claim: str, quote: str) -> bool:
    """Whether none of the quote's numbers is left, so that the claim's come from somewhere else in the text."""
    return not grounding.numbers_in(claim) & grounding.numbers_in(quote)


def _whole_sentences(text: str, start: int, end: int) -> tuple[int, int]:
    """A quote cut out of its sentence can lose an "if" or a "not". It never grows past its own lines."""
    first = text.rfind("\n", 0, start) + 1
    last = text.find("\n", end) if "\n" in text[end:] else len(text)
    spans = [(first + a, first + b) for a, b in sentence_spans(text[first:last])]
    touched = [(a, b) for a, b in spans if a < end and start < b]
    return touched[0][0], touched[-1][1]
