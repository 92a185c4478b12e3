"""Whether one entry of guidance takes the place of another, where neither is something the engine can act on."""

import re
from collections.abc import Sequence

from language.engine.protocols import Statement, Verdict
from language.extracting.values import values_in
from language.extracting.wordlist import any_of, wordlist
from language.words import terms
from memory.engine import engine
from sessions_app.guidance.formats import other_writing_in

# A piece of writing has one of each. Within a facet, the words of one group mean the same.
FACETS = {
    "tone": [
        wordlist("formal formally professional businesslike serious neutral stern"),
        wordlist("informal casual casually friendly warm relaxed chatty playful cheerful upbeat"),
    ],
    "language": [
        wordlist(language)
        for language in wordlist(
            """english french german spanish italian portuguese dutch polish swedish danish norwegian finnish czech
            greek turkish russian ukrainian arabic hebrew hindi chinese japanese korean"""
        )
    ],
    "spelling": [wordlist("british uk_spelling"), wordlist("american us_spelling")],
    "units": [wordlist("metric kilometres kilometers"), wordlist("imperial miles")],
    "temperature": [wordlist("celsius"), wordlist("fahrenheit")],
    "clock": [wordlist("24-hour 24_hour"), wordlist("12-hour 12_hour")],
}
ALIKE = 0.5
JUDGED = 4
# Losing an entry that still holds is worse than keeping two that the user can see and retire.
SURE = 0.8
_FROM_NOW_ON = set(terms("actually now instead here going forward future always"))
_REJECTED = re.compile(r"\b(?:not|instead of|rather than|less|too)\s+[\w-]+", re.IGNORECASE)


def contradicted(entry: str, earlier: Sequence[str]) -> list[bool]:
    facets = _facets(entry)
    same_scope = [each for each in earlier if other_writing_in(each) == other_writing_in(entry)]
    beaten = {each for each in same_scope if any(facets.get(name, it) != it for name, it in _facets(each).items())}
    beaten |= {each for each in same_scope if _has_another_figure(entry, each)}
    beaten |= _by_the_judge(entry, [each for each in same_scope if not facets.keys() & _facets(each).keys()])
    return [each in beaten for each in earlier]


def _facets(text: str) -> dict[str, frozenset[str]]:
    wanted = _REJECTED.sub("", text.lower())
    found = {}
    for name, groups in FACETS.items():
        named = [group for group in groups if re.search(rf"\b{any_of(group)}\b", wanted)]
        if len(named) == 1:
            found[name] = named[0]
    return found


def _has_another_figure(entry: str, earlier: str) -> bool:
    """The earlier entry's words, with a different limit."""
    amounts = [[value.amount for value in values_in(text)] for text in (entry, earlier)]
    if not all(amounts) or amounts[0] == amounts[1]:
        return False
    new, old = (set(terms(text)) - set(terms(" ".join(v.text for v in values_in(text)))) for text in (entry, earlier))
    return bool(old) and old <= new and new - old <= _FROM_NOW_ON


def _by_the_judge(entry: str, earlier: Sequence[str]) -> set[str]:
    if not earlier:
        return set()
    vectors = engine().embedder.embed([entry, *earlier])
    nearest = sorted(zip(vectors[1:] @ vectors[0], earlier, strict=True), reverse=True)[:JUDGED]
    alike = [each for closeness, each in nearest if closeness >= ALIKE]
    judgements = engine().judge.compare([(Statement(each), Statement(entry)) for each in alike])
    return {
        each
        for each, judgement in zip(alike, judgements, strict=True)
        if judgement.verdict in (Verdict.CONFLICT, Verdict.UPDATE) and judgement.confidence >= SURE
    }
