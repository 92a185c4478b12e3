import math
import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.words import terms
from memory.search.index import Index, Shortlist

WORDS = ["fenn", "bridge", "holt", "paint", "budget", "heron", "metres", "of"]
STATES = ["alive", "superseded", "refuted"]

texts = st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join)
vectors = st.lists(st.integers(-2, 2), min_size=3, max_size=3).map(lambda each: np.array(each, np.float32) / 4)
puts = st.lists(st.tuples(st.integers(1, 30), texts, vectors, st.sampled_from(STATES)), max_size=60)
states = st.sets(st.sampled_from(STATES))


def indexed(puts):
    index = Index()
    for put in puts:
        index.put(*put)
    return index, {pk: rest for pk, *rest in puts}


def plain_closeness(held, text, vector):
    def weight(term):
        frequency = sum(term in terms(other) for other, _, _ in held.values())
        return math.log(1 + (len(held) + 1) / (max(frequency, 1) + 0.5))

    def share(other):
        return sum(map(weight, set(terms(text)) & set(terms(other)))) / (sum(map(weight, set(terms(text)))) or 1)

    return {pk: (float(theirs @ vector) + share(other)) / 2 for pk, (other, theirs, _) in held.items()}


@given(puts, texts, vectors, states, st.integers(0, 8))
def test_search_agrees_with_a_plain_reading_of_its_rule(puts, text, vector, states, count):
    index, held = indexed(puts)
    closeness = {pk: near for pk, near in plain_closeness(held, text, vector).items() if held[pk][2] in states}
    found = index.nearest(text, vector, states, count)
    assert [near for _, near in found] == pytest.approx(sorted(closeness.values())[::-1][:count], abs=1e-6)
    assert dict(found) == pytest.approx({pk: closeness[pk] for pk, _ in found}, abs=1e-6)
    assert found == sorted(found, key=lambda pair: pair[::-1], reverse=True), "Of equals, the later is first"
    assert index.nearest_each(["holt", text], [-vector, vector], states, count)[1] == found
    assert index.closeness(text, vector, closeness) == pytest.approx(list(closeness.values()), abs=1e-6)
    assert index.in_states([*held, 99], states) == list(closeness)
    holding = [pk for pk in sorted(closeness) if terms(text) and set(terms(text)) <= set(terms(held[pk][0]))]
    assert index.with_all(terms(text), states) == holding
    assert index.worded_as(text) == {pk for pk in held if held[pk][0] == text}


@given(puts, texts, vectors, states, st.integers(1, 4), st.integers(1, 12), st.integers(0, 30))
def test_a_true_shortlist_loses_nothing_however_short_or_old(puts, text, vector, states, count, length, newest):
    index, held = indexed(puts)
    exact = index.nearest(text, vector, states, count)
    listed = sorted((pk for pk in held if pk <= newest), key=lambda pk: -held[pk][1] @ vector)[:length]
    index.shortlist = lambda vector, count: Shortlist(listed, newest)
    found = index.nearest(text, vector, states, count)
    assert [near for _, near in found] == pytest.approx([near for _, near in exact], abs=1e-6)


@pytest.mark.parametrize(("indexes", "size"), [(200, 3), (1, 3000)])
def test_an_index_knows_how_much_memory_it_takes(indexes, size):
    chance = random.Random(1)
    words = [[f"word{int(chance.paretovariate(0.3))}" for _ in range(9)] for _ in range(size)]
    terms(" ".join(word for each in words for word in each))  # Stems are cached apart from any index.
    vector = np.ones(384, np.float32)
    tracemalloc.start()
    made = [Index() for _ in range(indexes)]
    for index in made:
        for pk, each in enumerate(words, 1000):
            index.put(pk, " ".join(each), vector, "alive")
    allocated = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert allocated <= sum(index.size_in_bytes for index in made) <= 1.25 * allocated
