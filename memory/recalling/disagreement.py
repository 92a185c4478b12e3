"""Noticing, at question time, that sources give different answers though no edge says so."""

import re
from itertools import combinations

from memory.engine.current import Engine
from memory.engine.protocols import Judgement, Statement, Verdict
from memory.extracting.values import Agreement, compare_values
from memory.judging.decided import is_ruled_out
from memory.judging.findings import Clash
from memory.models import Dataset, Kind, Passage
from memory.recalling.chains import Chain
from memory.search.words import terms

ANSWERS_COMPARED = 4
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


def find_disagreement(dataset: Dataset, engine: Engine, answers: list[Chain]) -> Clash | None:
    """Two answers disagree if one's value, put into the other's sentence, clashes with that sentence.
    That tells a point with one answer (a birthplace) from one with many (a hobby), whatever else the facts say."""
    direct = [chain for chain in answers if len(chain.facts) == 1 and chain.last.kind == Kind.FACT][:ANSWERS_COMPARED]
    for first, second in combinations(direct, 2):
        if set(first.last.sources) & set(second.last.sources) or not _are_rivals(first, second):
            continue
        pairs = [_with_value_of(first, second), _with_value_of(second, first)]
        confidence = max(
            judgement.confidence if judgement.verdict in (Verdict.CONFLICT, Verdict.UPDATE) else 0
            for judgement in engine.judge.compare(pairs)
        )
        if confidence >= dataset.effect_threshold:
            ids = [chain.last.passages[0].id for chain in (first, second)]
            earlier, later = sorted(Passage.objects.filter(pk__in=ids).with_documents(), key=lambda each: each.order)
            reason = f"They answer one question differently: {first.reading.value} and {second.reading.value}."
            # The judge saw a sentence that nobody wrote, so this is never more than a suspicion.
            suspicion = (dataset.suspect_threshold + dataset.effect_threshold) / 2
            clash = Clash(earlier, later, Judgement(Verdict.CONFLICT, suspicion, reason))
            if not is_ruled_out(clash):
                return clash
    return None


def _both_have_values(a: str, b: str) -> bool:
    return all(compare_values(text, "").agreement != Agreement.ABSENT for text in (a, b))


def _are_rivals(first: Chain, second: Chain) -> bool:
    a, b = first.reading.value, second.reading.value
    if a not in first.last.text or b not in second.last.text or same_value(a, b):
        return False
    if set(terms(a)) <= set(terms(second.last.text)) or set(terms(b)) <= set(terms(first.last.text)):
        return False  # One of them gives both values.
    if any(_ENDED.search(chain.last.text) for chain in (first, second)):
        return False  # What held once is no rival of what holds now.
    # Figures for two different years, say, are two answers and no dispute.
    rest = compare_values(first.last.text.replace(a, " "), second.last.text.replace(b, " "))
    return rest.agreement != Agreement.DIFFERENT


def _with_value_of(chain: Chain, other: Chain) -> tuple[Statement, Statement]:
    text = chain.last.text
    return Statement(text), Statement(text.replace(chain.reading.value, other.reading.value))
