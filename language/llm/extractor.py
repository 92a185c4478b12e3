"""Extracting facts, one call for each run of passages. A fact is kept only if the run bears it out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel

from language.engine.protocols import Extraction, Passage, Statement
from language.extracting.base import BaseExtractor, placed
from language.llm import grounding
from language.llm.client import LanguageModel, Prompt
from language.llm.errors import BadReplyError, TooLongError
from language.llm.excerpts import Excerpt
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
what is meant. Rules, instructions and action items are facts. Questions, small talk, requests to an assistant and \
text that is only handed over to be translated or drafted state none.

language: the two-letter code of the text's language.
holds: "facts" if the text states any, else what it holds instead.
For each fact:
quote: the sentence or line that states it, copied exactly from "text".
statement: the fact as one sentence that stands alone, in the text's own language and, as far as you can, its own \
words. One point for each statement. Put names in place of pronouns, and the speaker's name in place of "I". Copy \
numbers, units and names exactly. Keep negations, hedges, who claims it, and all words that mark a change or a \
correction. Keep a condition or an exception with its rule. Add nothing else.
subject, relation, object: short parts of the statement, or "".
names: the people, organisations, places and named things in the statement, the subject first.
about_speaker: true if the speaker says it of themselves.
casts_doubt: true if it says that a document, source or witness is false or cannot be relied on.""",
    Facts,
    budget=2400,
)


class LanguageModelExtractor(BaseExtractor):
    run_bytes = 1_500  # What a small model can read in one call.

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self.runs_at_once = model.endpoint.concurrency

    def extract_each(self, runs: Sequence[Sequence[Passage]]) -> Iterator[Extraction]:
        return self._model.each(self._extract, runs)

    def _extract(self, run: Sequence[Passage], halvings: int = HALVINGS) -> Extraction:
        if not any(passage.may_state for passage in run):
            return Extraction([[] for _ in run])
        excerpt = Excerpt(run)
        try:
            extent = Extent(entries=1 + len(excerpt.text.encode()) // LEAST_BYTES_PER_FACT)
            return self._model.ask(PROMPT, excerpt.material, extent, lambda reply: _grounded(reply, excerpt))
        except TooLongError:
            if not halvings or len(run) < 2:
                raise
        first, second = (self._extract(half, halvings - 1) for half in (run[: len(run) // 2], run[len(run) // 2 :]))
        return Extraction(first.claims + second.claims, first.dropped + second.dropped)


def _grounded(reply: Facts, excerpt: Excerpt) -> Extraction:
    if not reply.facts and reply.holds == "facts":
        raise BadReplyError("listed no facts, though it did not say that the text has none")
    english = reply.language.lower().startswith("en")
    claims: dict[int, dict[str, Statement]] = {passage.start: {} for passage in excerpt.run}
    kept = 0
    for fact in reply.facts:
        quoted = excerpt.quoted(fact.quote, fact.statement)
        if quoted and (claim := _statement(fact, quoted, excerpt, english=english)):
            claims[quoted[0].start][claim.text] = placed(claim, quoted[0])
            kept += 1
    if reply.facts and not kept:
        raise BadReplyError("gave no fact that a quote from the text bears out")
    return Extraction([list(each.values()) for each in claims.values()], len(reply.facts) - kept, not reply.facts)


def _statement(fact: Fact, quoted: Sequence[Passage], excerpt: Excerpt, *, english: bool) -> Statement | None:
    speaker = quoted[0].surroundings.speaker
    quote, source = " ".join(passage.worded for passage in quoted), f"{excerpt.text}\n{excerpt.before}\n{speaker}"
    claim = _RESOLVED_DATE.sub("", fact.statement) if quoted[0].surroundings.said_on else fact.statement
    said = set(terms(claim))
    if not said & set(terms(quote)) or len(said & set(terms(source))) < LEAST_SHARED_WORDING * len(said):
        return None
    names = [name for name in fact.names if len(name) <= LONGEST_LABEL and grounding.locate(name, source)]
    statement = Statement(
        text=" ".join(fact.statement.split()),
        subject=fact.subject[:LONGEST_LABEL],
        relation=fact.relation[:LONGEST_LABEL],
        object=fact.object[:LONGEST_LABEL],
        entities=tuple(dict.fromkeys(names))[:MOST_NAMES],
        about_speaker=fact.about_speaker and bool(speaker),
        english=english,
        casts_doubt=fact.casts_doubt,
    )
    invents_a_name = any(name in claim and name not in names for name in fact.names)
    if invents_a_name or _distorts(claim, quote, source):
        # There is a fact here, but not as the model has it. The document's own words are safe.
        return replace(statement, text=quoted[0].worded, subject="", relation="", object="", about_speaker=False)
    return statement


def _distorts(claim: str, quote: str, source: str) -> bool:
    if grounding.adds_a_value(claim, source) or grounding.adds_a_name(claim, source):
        return True
    if grounding.adds_a_value(claim, quote) and grounding.adds_a_value(quote, claim) and _takes_a_value(claim, quote):
        return True
    # A word of change can retire another fact, so it must be the document's.
    added = set(re.findall(r"\w+", claim.lower())) & grounding.CHANGE_CUES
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
