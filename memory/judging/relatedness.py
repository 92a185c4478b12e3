"""A second opinion before a fact is retired: are the two statements about the same thing, beyond their names?"""

from memory.engine.protocols import Embedder, Statement
from memory.search.words import terms

# Of the clashes in the training pairs, about 2% fall below this.
UNRELATED_BELOW = 0.14


def share_only_names(embedder: Embedder, a: Statement, b: Statement) -> bool:
    names = {term for name in (*a.entities, *b.entities) for term in terms(name)}
    shared = set(terms(a.text)) & set(terms(b.text))
    if not shared or shared - names:
        return False
    rests = [" ".join(word for word in each.text.split() if not shared & set(terms(word))) for each in (a, b)]
    first, second = embedder.embed(rests)
    return float(first @ second) < UNRELATED_BELOW
