"""Reading the facts that a search found: each alone and, where that leaves doubt, among those around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from language.answering.question import Question
from language.assembly import Engine
from language.engine.protocols import Reading
from language.extracting.prefixes import topic_of
from language.words import terms
from memory.recalling.retrieve import Hit, is_long
from memory.recalling.surroundings import sections_around
from memory.recalling.view import View
from memory.shapes import FactOut

SURE = 0.9
FACTS_READ, FACTS_READ_FOR_A_LIST, ALWAYS_READ = 8, 24, 3
# Shares of the best fact's relevance. Those on point are read first, and the others only if no answer is sure.
ON_POINT, READ_SHARE = 0.62, 0.45
POINTED_AT = 0.1
# The span model's say in a blend, which is at most VETO times what the fact alone was given: only the verifier can
# tell a near miss. On a short fact the verifier is by far the better of the two.
SECTION_SHARE, SECTION_SHARE_IF_SHORT, VETO = 0.65, 0.2, 4
TRUSTED_VALUE = 0.3
MOST_VALUE_WORDS = 12


@dataclass(frozen=True)
class Read:
    fact: FactOut
    reading: Reading
    relevance: float


@dataclass(frozen=True)
class _InSection:
    fact: FactOut
    reading: Reading
    relevance: float  # Of the section's best fact.
    words: str  # All of the section's.


def read_facts(view: View, engine: Engine, question: Question, hits: Sequence[Hit]) -> list[Read]:
    def read(chosen: Sequence[Hit]) -> list[Read]:
        readings = engine.reader.read(question.text, [hit.fact.text for hit in chosen])
        return [Read(hit.fact, each, hit.relevance) for hit, each in zip(chosen, readings, strict=True)]

    if question.asks_for_a_list or not hits:
        listed = [hit for hit in hits if not is_long(hit.fact) or hit.relevance >= ON_POINT * hits[0].relevance]
        return read(listed[:FACTS_READ_FOR_A_LIST])
    near = [hit for hit in hits if hit.relevance >= READ_SHARE * hits[0].relevance]
    on_point = [hit for hit in near[:FACTS_READ] if hit.relevance >= ON_POINT * hits[0].relevance]
    is_prose = any(is_long(hit.fact) for hit in on_point)
    first = [] if is_prose else on_point
    found = read(first)
    if any(each.reading.answers >= SURE for each in found):
        return found
    in_section = _read_sections(view, engine, question, near)
    # A long fact is dear to read, so past the first few it is read only if its section points at it.
    further = [hit for hit in near[ALWAYS_READ:FACTS_READ] if not (is_long(hit.fact) and hit.fact.id in in_section)]
    relevance = {hit.fact.id: hit.relevance for hit in hits}
    pointed = [each.fact for each in in_section.values() if each.reading.answers >= POINTED_AT]
    rest = [*hits[:ALWAYS_READ], *further, *(Hit(fact, relevance.get(fact.id, 0)) for fact in pointed)]
    found += read(list({hit.fact.id: hit for hit in rest if hit not in first}.values()))
    if not any(each.reading.answers >= SURE for each in found):
        found = _with_borrowed_names(view, engine, question, found, in_section)
    return [_blended(each, in_section[each.fact.id]) if each.fact.id in in_section else each for each in found]


def _read_sections(view: View, engine: Engine, question: Question, hits: Sequence[Hit]) -> dict[int, _InSection]:
    relevance, found = {hit.fact.id: hit.relevance for hit in hits}, []
    for section in sections_around(view, [hit.fact for hit in hits]):
        facts, texts = zip(*section, strict=True)
        best = max(relevance.get(fact.id, 0) for fact in facts)
        readings = engine.section_reader.read(question.text, texts)
        found += [_InSection(*each, best, " ".join(texts)) for each in zip(facts, readings, strict=True)]
    # A fact that two documents state keeps its better reading.
    return {each.fact.id: each for each in sorted(found, key=lambda each: each.reading.answers)}


def _with_borrowed_names(
    view: View, engine: Engine, question: Question, found: list[Read], in_section: dict[int, _InSection]
) -> list[Read]:
    """ "The curator is Ana Reis" does not say of what. If its section, or the fact that it replaced, names what the
    question asks about, it is read again under that name."""
    replaced = {old.successor_id: old for old in view.history([each.fact.id for each in found])}
    retold = {}
    for fact in (each.fact for each in found if not _has_named_subject(each.fact)):
        lacking = [name for name in question.names if not _holds(fact.text, [name])]
        section, old = in_section.get(fact.id), replaced.get(fact.id)
        if lacking and old and _holds(old.subject, lacking):
            retold[fact.id] = f"{old.subject}: {fact.text}"
        elif lacking and section and section.reading.answers >= TRUSTED_VALUE and _holds(section.words, lacking):
            retold[fact.id] = f"{', '.join(lacking)}{', ' if topic_of(fact.text) else ': '}{fact.text}"
    again = dict(zip(retold, engine.reader.read(question.text, list(retold.values())), strict=True))
    return [
        replace(each, reading=reading)
        if (reading := again.get(each.fact.id)) and reading.answers > each.reading.answers
        else each
        for each in found
    ]


def _holds(text: str, names: Sequence[str]) -> bool:
    return set(terms(" ".join(names))) <= set(terms(text))


def _has_named_subject(fact: FactOut) -> bool:
    sentence = fact.text.removeprefix(topic_of(fact.text))
    return sentence.removeprefix("The ").startswith(tuple(fact.names))


def _blended(alone: Read, section: _InSection) -> Read:
    own, other = alone.reading, section.reading
    if own.value in ("yes", "no"):
        return alone
    share = SECTION_SHARE if is_long(alone.fact) else SECTION_SHARE_IF_SHORT
    if not is_long(alone.fact) and _has_named_subject(alone.fact) and other.answers > own.answers:
        share = 0  # It needs no help from its neighbours.
    answers = min((1 - share) * own.answers + share * other.answers, VETO * own.answers)
    is_trusted = other.answers >= TRUSTED_VALUE and answers > own.leads
    value = _joined(alone.fact.text, own.value, other.value) if is_trusted else own.value
    relevance = max(alone.relevance, (alone.relevance + section.relevance) / 2)
    return Read(alone.fact, Reading(answers, own.leads, value), relevance)


def _joined(text: str, own: str, trusted: str) -> str:
    """Two spans that overlap are one answer, of which each model left something out."""
    (start, end), (other_start, other_end) = ((text.find(each), text.find(each) + len(each)) for each in (own, trusted))
    if other_start < 0:
        return own or trusted
    if not own or start < 0 or end <= other_start or other_end <= start:
        return trusted
    whole = text[min(start, other_start) : max(end, other_end)]
    return whole if len(whole.split()) <= MOST_VALUE_WORDS else min(own, trusted, key=len)
