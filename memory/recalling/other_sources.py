"""What the other sources answer. In a page of real text, the answer is often in a fragment that says little alone."""

from collections.abc import Sequence

from language.answering.question import Question
from language.assembly import Engine
from language.words import terms
from memory.recalling.chains import Chain
from memory.recalling.retrieve import Hit
from memory.recalling.surroundings import Section, sections_around
from memory.recalling.view import View

PAGE_WORDS = 50  # A shorter text is made of facts that can be read alone.
WORDS_MET = 0.8  # Of the question's words that stand around the best answer.
ANSWERS = 0.45
NEAR_MISS = 0.03  # Only the verifier can tell one.


def answers_elsewhere(view: View, engine: Engine, question: Question, hits: Sequence[Hit], best: Chain) -> list[Chain]:
    """At most one from each page that is as much on the point as the best answer's own."""
    others = [hit.fact for hit in hits if set(hit.fact.sources).isdisjoint(best.last.sources)]
    sections = sections_around(view, [best.last, *others], least=1) if others else []
    own = [section for section in sections if any(fact.id == best.last.id for fact, _ in section)]
    enough = WORDS_MET * max((_met(question, section) for section in own), default=0)
    found = []
    for section in sections:
        facts, texts = zip(*section, strict=True)
        if section not in own and len(" ".join(texts).split()) >= PAGE_WORDS and _met(question, section) >= enough:
            readings = zip(facts, engine.section_reader.read(question.text, texts), strict=True)
            fact, reading = max(readings, key=lambda each: each[1].answers)
            found += [Chain((fact,), reading, best.relevance)] if reading.answers >= ANSWERS else []
    alone = engine.reader.read(question.text, [chain.last.text for chain in found])
    return [chain for chain, reading in zip(found, alone, strict=True) if reading.answers >= NEAR_MISS]


def _met(question: Question, section: Section) -> int:
    return len(question.wanted & {term for _, text in section for term in terms(text)})
