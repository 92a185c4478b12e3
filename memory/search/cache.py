"""One index per dataset in each process, kept current by revision number and within a byte budget."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from django.conf import settings

from memory.engine.protocols import Vectors
from memory.errors import StateError
from memory.models import Belief, Dataset
from memory.search.index import Index

BUDGET_BYTES = 512 * 1024 * 1024


@dataclass
class _Entry:
    index: Index = field(default_factory=Index)
    revision: int = -1
    lock: threading.RLock = field(default_factory=threading.RLock)


_entries: OrderedDict[tuple[object, ...], _Entry] = OrderedDict()
_entries_lock = threading.Lock()


def pack(vector: Vectors) -> bytes:
    return vector.astype("<f4").tobytes()


def require_current_vectors(dataset: Dataset) -> None:
    if dataset.embedding_model != settings.EMBEDDING_MODEL:
        raise StateError(
            "dataset",
            f"The dataset {dataset.name!r} was indexed with {dataset.embedding_model}, but the embedding model is now "
            f"{settings.EMBEDDING_MODEL}. Run `revisor reindex`.",
        )


@contextmanager
def index_of(dataset: Dataset) -> Iterator[Index]:
    """The dataset's index with every committed revision in it, for one thread at a time: run no model inside."""
    require_current_vectors(dataset)
    key = (dataset.pk, dataset.created_at, dataset.embedding_model)
    with _entries_lock:
        entry = _entries.setdefault(key, _Entry())
        _entries.move_to_end(key)
    with entry.lock:
        changed = Belief.objects.filter(dataset=dataset, revision__gt=entry.revision)
        rows = list(changed.values_list("pk", "text", "vector", "state", "revision"))
        for pk, text, vector, state, number in sorted(rows, key=lambda row: row[0]):
            entry.index.put(pk, text, np.frombuffer(vector, "<f4"), state)
            entry.revision = max(entry.revision, number)
        if rows:
            _evict()
        yield entry.index


def drop_index(dataset: Dataset) -> None:
    with _entries_lock:
        for key in [key for key in _entries if key[0] == dataset.pk]:
            del _entries[key]


def _evict() -> None:
    with _entries_lock:
        total = sum(entry.index.size_in_bytes for entry in _entries.values())
        while total > BUDGET_BYTES and len(_entries) > 1:
            total -= _entries.popitem(last=False)[1].index.size_in_bytes
