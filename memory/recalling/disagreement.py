"""Noticing, at question time, that sources give different answers though no edge says so."""

import re
from collections.abc import Iterable

from language.assembly import Engine
from language.engine.protocols import Judgement, Statement, Verdict
from language.extracting.values import Agreement, compare_values, values_in
from language.words import terms
from memory.checking.decided import is_ruled_out
from memory.checking.findings import Clash
from memory.models import Claim, Dataset, Kind
from memory.recalling.chains import Chain
from memory.recalling.first_facts import ON_POINT
from memory.recalling.retrieve import is_long

ANSWERS_COMPARED = 8
SHORT_FACT_WORDS = 16
DOUBTFUL = 0.25  # A short fact this much less likely than the best must have every word of the question that that has.
_ENDED = re.compile(
    r"\b(?:from\b.{0,20}\d{4} (?:to|until)|between \d{4} and|until|used to|former(?:ly)?|previously)\b", re.I
)


def same_value(a: str, b: str) -> bool:
    """Equal, or one a more precise form of the other."""
    agreement = compare_values(a, b).agreement
    if agreement == Agreement.DIFFERENT:
        return False
    first, second = set(terms(a)), set(terms(b))
    return first <= second or second <= first or (agreement != Agreement.ABSENT and _both_have_values(a, b))


def find_disagreement(dataset: Dataset, engine: Engine, question: str, answers: list[Chain]) -> Clash | None:
    """Two answers disagree if one's value, put into the other's sentence, clashes with that sentence.
    That tells a point with one answer (a birthplace) from one with many (a hobby), whatever else the facts say."""
    direct = [chain for chain in answers if len(chain.facts) == 1 and chain.last.kind == Kind.FACT][:ANSWERS_COMPARED]
    first = max(direct, key=lambda chain: chain.chance + chain.relevance, default=None)
    if first is None:
        return None
    others = (each for each in direct if each is not first and set(first.last.sources).isdisjoint(each.last.sources))
    rivals = (chain for chain in others if _is_as_much_on_point(question, first, chain))
    return _first_clash(dataset, first, (each for each in rivals if _disagree(dataset, engine, first, each)))


def find_other_answer(dataset: Dataset, first: Chain, others: list[Chain]) -> Clash | None:
    """The judge makes little of a page's fragments, so here it is enough that the values differ."""
    return _first_clash(dataset, first, (each for each in others if _are_rivals(first, each)))


def _first_clash(dataset: Dataset, first: Chain, rivals: Iterable[Chain]) -> Clash | None:
    for second in rivals:
        ids = [chain.last.passages[0].id for chain in (first, second)]
        earlier, later = sorted(Claim.objects.filter(pk__in=ids).with_documents(), key=lambda each: each.order)
        reason = f"They answer one question differently: {first.reading.value} and {second.reading.value}."
        # No judge saw these two sentences, so this is never more than a suspicion.
        clash = Clash(earlier, later, Judgement(Verdict.CONFLICT, dataset.suspicion, reason))
        if not is_ruled_out(clash):
            return clash
    return None


def _is_as_much_on_point(question: str, best: Chain, other: Chain) -> bool:
    """In real prose, other sentences often hold the same kind of value about something else."""
    met = set(terms(question)) & set(terms(best.last.text))
    is_doubtful = other.chance < best.chance - DOUBTFUL and not is_long(other.last)
    shares_words = len(met & set(terms(other.last.text))) >= (1 if is_doubtful else ON_POINT) * len(met)
    return shares_words and other.relevance >= ON_POINT * best.relevance


def _disagree(dataset: Dataset, engine: Engine, first: Chain, second: Chain) -> bool:
    if {first.reading.value, second.reading.value} == {"yes", "no"}:
        return min(first.chance, second.chance) >= dataset.effect_threshold
    if not _are_rivals(first, second):
        return False
    # In a long sentence the judge can overlook one changed figure, and a question seldom has two true ones.
    are_figures = _both_have_values(first.reading.value, second.reading.value)
    if are_figures and is_long(first.last) and min(first.chance, second.chance) >= dataset.effect_threshold:
        return True
    return any(
        judgement.verdict in (Verdict.CONFLICT, Verdict.UPDATE) and judgement.confidence >= dataset.effect_threshold
        for judgement in engine.judge.compare([_with_value_of(first, second), _with_value_of(second, first)])
    )


def _both_have_values(a: str, b: str) -> bool:
    return all(compare_values(text, "").agreement != Agreement.ABSENT for text in (a, b))


def _are_rivals(first: Chain, second: Chain) -> bool:
    a, b = first.reading.value, second.reading.value
    if a not in first.last.text or b not in second.last.text or same_value(a, b):
        return False
    if set(terms(a)) <= set(terms(second.last.text)) or set(terms(b)) <= set(terms(first.last.text)):
        return False  # One of them gives both values.
    if not _dates_in(a) and any(_ENDED.search(chain.last.text) for chain in (first, second)):
        return False  # What held once is no rival of what holds now.
    # Figures for two different years, say, are two answers and no dispute.
    rests = [first.last.text.replace(a, " "), second.last.text.replace(b, " ")]
    if max(len(rest.split()) for rest in rests) > SHORT_FACT_WORDS:
        # A long sentence is full of other figures. Only its dates can narrow the answer, unless that is a date.
        rests = [" , ".join(_dates_in(rest)) if not _dates_in(a) else "" for rest in rests]
    return compare_values(*rests).agreement != Agreement.DIFFERENT


def _dates_in(text: str) -> list[str]:
    return [value.text for value in values_in(text) if value.days]


def _with_value_of(chain: Chain, other: Chain) -> tuple[Statement, Statement]:
    text = chain.last.text
    return Statement(text), Statement(text.replace(chain.reading.value, other.reading.value))
