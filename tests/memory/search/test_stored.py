"""The indexes that are made from the store: each process's cache, and pgvector's."""

import numpy as np
import pytest
from django.conf import settings
from django.db import connection

from memory.actions.purge import purge
from memory.models import Belief, Dataset
from memory.search import cache, hnsw
from memory.search.cache import index_of
from memory.search.vectors import pack

pytestmark = pytest.mark.django_db(transaction=True)


def new_dataset(name):
    return Dataset.objects.create(name=name, embedding_model=settings.EMBEDDING_MODEL)


def add(dataset, count, dimensions=16):
    dataset.revision += 1
    vectors = np.random.default_rng([dataset.revision, count]).normal(size=(count, dimensions)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = [Belief(dataset=dataset, text="Some fact.", vector=pack(v), revision=dataset.revision) for v in vectors]
    Belief.objects.bulk_create(rows)
    dataset.save()
    return [row.pk for row in rows], vectors


def nearest(dataset, vector, count=1):
    with index_of(dataset) as index:
        return [pk for pk, _ in index.nearest("", vector, ["alive"], count)]


def tables():
    return [name for name in connection.introspection.table_names() if name.startswith(hnsw.PREFIX)]


def test_more_datasets_than_fit_the_budget_are_each_searched_in_full(settings):
    settings.INDEX_BUDGET_BYTES = 50_000
    datasets = {dataset: add(dataset, 10) for dataset in (new_dataset(f"d{n}") for n in range(20))}
    for dataset, (ids, vectors) in [*datasets.items()] * 2:
        found = nearest(dataset, vectors[3], 20)
        assert (found[0], sorted(found)) == (ids[3], ids)
        assert 0 < cache.bytes_held() <= settings.INDEX_BUDGET_BYTES
    assert 1 < len(cache._entries) < len(datasets)


@pytest.fixture
def upkeep(monkeypatch):
    monkeypatch.setattr(hnsw, "LARGE", 1000)
    return hnsw.Upkeep().run


@pytest.mark.postgres
def test_pgvector_shortlists_a_large_dataset_and_misses_neither_old_facts_nor_new(upkeep):
    large, small = new_dataset("large"), new_dataset("small")
    add(small, 10)
    ids, vectors = add(large, 3000)
    exact = [nearest(large, vector, 10) for vector in vectors[:30]]
    upkeep()
    assert tables() == [hnsw.table_of(large)]
    found = [nearest(large, vector, 10) for vector in vectors[:30]]
    assert np.mean([len(set(a) & set(b)) for a, b in zip(exact, found, strict=True)]) >= 9.5
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_force_next_flush()")
        cursor.execute(
            "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = %s", [f"{tables()[0]}_vector_idx"]
        )
        assert cursor.fetchone() == (30,)

    (new,), (vector,) = add(large, 1)
    assert hnsw.shortlist(tables()[0], vector, 1).newest == ids[-1]
    assert nearest(large, vector) == [new]
    upkeep()
    assert hnsw.shortlist(tables()[0], vector, 1).ids[0] == new


@pytest.mark.postgres
def test_pgvectors_copy_follows_an_erasure_another_model_and_a_deletion(upkeep, settings):
    dataset = new_dataset("large")
    ids, vectors = add(dataset, 1000)
    upkeep()
    dataset.beliefs.filter(pk=ids[0]).update(vector=bytes(64))
    purge(dataset)
    assert tables() == []
    assert nearest(dataset, vectors[1]) == [ids[1]]
    upkeep()
    assert hnsw.shortlist(tables()[0], vectors[0], 1).ids[0] != ids[0]

    dataset.beliefs.all().delete()
    dataset.embedding_model = settings.EMBEDDING_MODEL = "another/model"
    ids, vectors = add(dataset, 1000, dimensions=24)
    upkeep()
    assert tables() == [hnsw.table_of(dataset)]
    assert hnsw.shortlist(tables()[0], vectors[5], 1).ids[0] == ids[5]

    dataset.delete()
    upkeep()
    assert tables() == []


@pytest.mark.scripted
def test_a_fact_is_found_by_the_words_around_it(owner):
    owner.remember("# Lift\n\nIt is back in service.\n\n# Boiler\n\nIt is noisy at night.")
    with index_of(Dataset.objects.get()) as index:
        for heading, words in (("lift", "service"), ("boiler", "noisy")):
            (best, closeness), (_, other) = index.nearest(heading, np.zeros(384, np.float32), ["alive"], 2)
            assert (best, other) == (owner.fact(words)["id"], 0)
            assert closeness > 0
