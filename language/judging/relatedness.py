"""A second opinion before a fact is retired: are the two statements about the same thing, beyond their names?"""

from language.engine.protocols import Embedder, Statement
from language.extracting.nouns import NUMBERED_THINGS
from language.words import terms

# Of the clashes in the training pairs, about 2% fall below this.
UNRELATED_BELOW = 0.14
UNRELATED_UNSAID_BELOW = 0.25


def share_only_names(embedder: Embedder, a: Statement, b: Statement, *, says_so: bool) -> bool:
    """`says_so` tells that the later one has a word of change."""
    # Two names in common, such as a person and a post, are as good as a word.
    if _shared(a, b) - _names(a, b) or len(set(a.entities) & set(b.entities)) > 1:
        return False
    return _likeness(embedder, a, b) < (UNRELATED_BELOW if says_so else UNRELATED_UNSAID_BELOW)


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
