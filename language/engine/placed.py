"""The vector by which a statement is found."""

from collections.abc import Sequence

import numpy as np

from language.engine.protocols import Embedder, Statement, Vectors


def vectors_of(embedder: Embedder, statements: Sequence[Statement]) -> Vectors:
    """Halfway between the statement alone and in its surroundings, so that one product sums the two scores."""
    shown = [(each.text, each.surroundings.around(each.text)) for each in statements]
    texts = list(dict.fromkeys(text for pair in shown for text in pair))
    vectors = dict(zip(texts, embedder.embed(texts), strict=True))
    sums = [vectors[alone] + vectors[around] for alone, around in shown]
    return np.array([each / np.linalg.norm(each) for each in sums], np.float32)
