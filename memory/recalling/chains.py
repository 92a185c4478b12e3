"""Reading facts against a question, and following those that lead on until a chain of them answers it."""

from dataclasses import dataclass

from language.answering.question import Question
from language.assembly import Engine
from language.engine.protocols import Reading
from language.extracting.names import are_namesakes, name_key
from language.words import terms
from memory.models import Policy
from memory.recalling.first_facts import SURE, read_facts
from memory.recalling.retrieve import Hit, facts_about, nearest_of
from memory.recalling.view import View
from memory.shapes import FactOut

MAX_HOPS = 4
BEAM = 2
STEPS_TRIED = 5
LEADS_FLOOR = 0.16


@dataclass(frozen=True)
class Chain:
    """One fact, or several in hop order."""

    facts: tuple[FactOut, ...]
    reading: Reading
    relevance: float  # Of its first fact.
    footing: float = 1  # The least sure of the steps that led here.

    @property
    def chance(self) -> float:
        return float(self.reading.answers * self.footing**0.5)

    @property
    def last(self) -> FactOut:
        return self.facts[-1]


def read_chains(view: View, engine: Engine, question: Question, hits: list[Hit]) -> list[Chain]:
    """Every fact and chain that was read, whatever the reader made of it."""
    hits = [hit for hit in hits if not _is_about_a_namesake(question, hit.fact)]
    level = [Chain((each.fact,), each.reading, each.relevance) for each in read_facts(view, engine, question, hits)]
    chains = list(level)
    for _ in range(MAX_HOPS - 1):
        best = max((chain.chance for chain in chains), default=0)
        leading = [chain for chain in level if chain.reading.leads >= (LEADS_FLOOR if best < SURE else 0.5)]
        leading.sort(key=lambda chain: -chain.reading.leads * chain.relevance)
        if view.dataset.policy == Policy.LATEST:
            leading = latest_of_equals(leading)
        steps = [
            ((*chain.facts, step), chain.relevance, min(chain.footing, chain.reading.leads))
            for chain in leading[:BEAM]
            for step in _next_steps(view, question, chain)
        ]
        level = _read(engine, question, steps)
        chains += level
    return chains


def latest_of_equals(chains: list[Chain]) -> list[Chain]:
    """Of chains that end by saying the same of the same subject, keep the one whose last fact is latest."""
    kept: dict[object, Chain] = {}
    for chain in chains:
        said = [term for term in terms(chain.last.text) if term not in terms(chain.reading.value)]
        point = (*(fact.id for fact in chain.facts[:-1]), *said)
        if point not in kept or chain.last.lateness > kept[point].last.lateness:
            kept[point] = chain
    return list(kept.values())


def _read(engine: Engine, question: Question, paths: list[tuple[tuple[FactOut, ...], float, float]]) -> list[Chain]:
    readings = engine.reader.read(question.text, [" ".join(fact.text for fact in facts) for facts, *_ in paths])
    return [Chain(facts, reading, *how) for (facts, *how), reading in zip(paths, readings, strict=True)]


def _next_steps(view: View, question: Question, chain: Chain) -> list[FactOut]:
    """The facts that name the thing to which the chain leads, in its words or by an alias."""
    link = chain.reading.value
    behind = {term for fact in chain.facts[:-1] for term in terms(fact.text)}
    # A span sometimes reaches back to the thing that the chain came from.
    words = set(terms(link)) - behind or set(terms(link))
    with view.index() as index:
        ids = index.with_all(words, view.believed)
    if entity := view.visible.entities.filter(key=name_key(link)).first():
        ids += facts_about(view, question, entity.current.pk, STEPS_TRIED)
    seen = {fact.id for fact in chain.facts}
    steps = view.facts(nearest_of(view, question, list(set(ids) - seen), 10 * STEPS_TRIED))
    # What is said of the thing comes before what merely mentions it.
    steps.sort(key=lambda fact: not words <= set(terms(fact.subject)))
    if view.dataset.policy == Policy.LATEST:
        latest = {_point(fact): fact for fact in sorted(steps, key=lambda fact: fact.lateness)}
        steps = [fact for fact in steps if latest[_point(fact)] is fact]
    return steps[:STEPS_TRIED]


def _point(fact: FactOut) -> object:
    """What a fact says, without its object."""
    value = set(terms(fact.object))
    return tuple(term for term in terms(fact.text) if term not in value) if value and fact.subject else fact.id


def _is_about_a_namesake(question: Question, fact: FactOut) -> bool:
    """Kiln 14 does not answer for Kiln 16, however alike the two sentences are."""
    held = set(terms(fact.text))
    missing = [name_key(name) for name in question.names if not set(terms(name)) <= held]
    return any(are_namesakes(key, name_key(name)) for key in missing for name in fact.names)
