"""A second opinion before a fact is retired: are the two statements about the same thing, beyond their names?"""

from collections.abc import Sequence

from memory.engine.protocols import Embedder, Statement
from memory.extracting.nouns import NUMBERED_THINGS
from memory.judging.findings import Clash, Findings
from memory.search.words import terms

# Of the clashes in the training pairs, about 2% fall below this.
UNRELATED_BELOW = 0.14
UNRELATED_UNSAID_BELOW = 0.25
FAR_BEHIND = 0.2
OUTSHONE, LEAST_DOUBT = 10, 0.01


def share_only_names(embedder: Embedder, a: Statement, b: Statement, *, says_so: bool) -> bool:
    """`says_so` tells that the later one has a word of change."""
    if _shared(a, b) - _names(a, b):
        return False
    return _likeness(embedder, a, b) < (UNRELATED_BELOW if says_so else UNRELATED_UNSAID_BELOW)


def bystanders(embedder: Embedder, update: Statement, replaced: Sequence[Statement]) -> list[bool]:
    """One word of change can make the judge retire all that is known of a subject. Of several facts that an update
    seems to replace, one that has only names in common with it, and is far less like it than another, is spared."""
    likeness = [_likeness(embedder, each, update) for each in replaced]
    return [
        like < max(likeness) - FAR_BEHIND and _shared(each, update) <= _names(each, update)
        for each, like in zip(replaced, likeness, strict=True)
    ]


def without_outshone(found: Findings) -> list[Clash]:
    """A document's facts agree with each other, so a statement that surely clashes with one of them is seldom the
    rival of a second. A far less sure clash with the same document is dropped."""
    least_doubt: dict[int, float] = {}
    for clash in found.clashes:
        document = found.other(clash).document_id
        least_doubt[document] = min(least_doubt.get(document, 1), 1 - clash.judgement.confidence)
    return [
        clash
        for clash in found.clashes
        if 1 - clash.judgement.confidence <= OUTSHONE * max(least_doubt[found.other(clash).document_id], LEAST_DOUBT)
    ]


def _shared(a: Statement, b: Statement) -> set[str]:
    return set(terms(a.text)) & set(terms(b.text))


def _names(a: Statement, b: Statement) -> set[str]:
    """Without the "room" of "room 12", which says what the statement is about."""
    words = [word for name in (*a.entities, *b.entities) for word in name.split() if word not in NUMBERED_THINGS]
    return set(terms(" ".join(words)))


def _likeness(embedder: Embedder, a: Statement, b: Statement) -> float:
    names = _shared(a, b) & _names(a, b)
    rests = [" ".join(word for word in each.text.split() if not names & set(terms(word))) for each in (a, b)]
    first, second = embedder.embed(rests)
    return float(first @ second)
