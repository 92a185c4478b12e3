"""On PostgreSQL, a pgvector HNSW index shortlists the vectors of each large dataset.

Each has a table of its own, so that no search wades through other datasets' vectors, and so that its dimension can be
the embedding model's. The table is only a copy, made in the background and never migrated: while it is missing or
behind, search is exact and a little slower."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.conf import settings
from django.db import DatabaseError, ProgrammingError, connection, transaction
from pgvector import HalfVector

from language.engine.protocols import Vectors
from memory.models import Dataset
from memory.search.index import Shortlist

logger = logging.getLogger(__name__)

LARGE = 50_000  # Beliefs. Below this a scan in memory is as quick as asking the database.
SHORTLISTED = 200
MOST_SHORTLISTED = 1000  # pgvector's limits.
MOST_DIMENSIONS = 4000
ROWS_PER_COPY = 5000
BUILD_MEMORY = "512MB"  # A graph that outgrows this is built several times more slowly.
PREFIX = "memory_hnsw_"
LOCKS = 0x484E5357  # The first half of each advisory lock's key. The second is the dataset's.


def suits(beliefs: int) -> bool:
    return beliefs >= LARGE and connection.vendor == "postgresql"


def table_of(dataset: Dataset) -> str:
    """Another embedding model means another table."""
    digest = hashlib.sha256(f"{dataset.created_at.timestamp()} {dataset.embedding_model}".encode()).hexdigest()
    return f"{PREFIX}{dataset.pk}_{digest[:8]}"


def shortlist(table: str, vector: Vectors, count: int) -> Shortlist | None:
    size = min(max(SHORTLISTED, 4 * count), MOST_SHORTLISTED)
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            # The planner underrates what it costs to compare every vector.
            options = "set_config('hnsw.ef_search', %s, true), set_config('enable_seqscan', 'off', true)"
            cursor.execute(f"SELECT to_regclass(%s), {options}", [table, str(size)])
            if cursor.fetchone()[0] is None:
                return None
            nearest = f"SELECT id FROM {table} ORDER BY vector <#> %s::halfvec LIMIT %s"
            cursor.execute(f"SELECT ARRAY({nearest}), max(id) FROM {table}", [HalfVector(vector).to_text(), size])
            return Shortlist(*cursor.fetchone())
    except ProgrammingError:  # An erasure dropped the table between the two queries.
        return None


def drop(dataset: Dataset) -> None:
    """Waits for a build that is under way, because that may have copied vectors that are now erased."""
    if connection.vendor == "postgresql":
        with _holding(dataset, wait=True) as cursor:
            cursor.execute(f"DROP TABLE IF EXISTS {table_of(dataset)}")


class Upkeep:
    """Builds, extends and clears away the tables. Any number of processes may do so at once."""

    def __init__(self) -> None:
        # By table: its dataset's revision, and whether the table existed, when last there was nothing to do.
        self._seen: dict[str, tuple[int, bool]] = {}

    def run(self) -> None:
        if connection.vendor != "postgresql":
            return
        # Listed before the datasets, or the table of one that is made in between would look abandoned.
        tables = {name for name in connection.introspection.table_names() if name.startswith(PREFIX)}
        datasets = {table_of(dataset): dataset for dataset in Dataset.objects.all()}
        with connection.cursor() as cursor:
            for table in tables - datasets.keys():
                cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)}")
        for table, dataset in datasets.items():
            if self._seen.get(table) == (dataset.revision, table in tables):
                continue
            is_wanted = table in tables or suits(dataset.beliefs.count())
            if not is_wanted or dataset.embedding_model != settings.EMBEDDING_MODEL:
                self._seen[table] = (dataset.revision, table in tables)
                continue
            with _holding(dataset, wait=False) as cursor:
                exists = _bring_up_to_date(cursor, dataset) if cursor else None
            if exists is not None:
                self._seen[table] = (dataset.revision, exists)


def _bring_up_to_date(cursor: Any, dataset: Dataset) -> bool:
    """False when the table cannot be made."""
    cursor.execute("SELECT to_regclass(%s)", [table_of(dataset)])
    if cursor.fetchone()[0] is None:
        return _build(cursor, dataset)
    cursor.execute(f"SELECT coalesce(max(id), 0) FROM {table_of(dataset)}")
    _copy(cursor, dataset, after=cursor.fetchone()[0])
    return True


def _build(cursor: Any, dataset: Dataset) -> bool:
    table, dimensions = table_of(dataset), len(dataset.beliefs.values_list("vector", flat=True).first() or b"") // 4
    if not 0 < dimensions <= MOST_DIMENSIONS:
        return False
    try:
        with transaction.atomic():
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
            cursor.execute(f"CREATE TABLE {table} (id bigint PRIMARY KEY, vector halfvec({dimensions}) NOT NULL)")
    except DatabaseError as error:
        cause = str(error).partition("\n")[0]
        logger.warning("The dataset %s would be searched faster with pgvector 0.7 or later: %s", dataset, cause)
        return False
    _copy(cursor, dataset, after=0)
    # A parallel build needs as much shared memory as the graph takes, and a container has 64 MB.
    cursor.execute(f"SET LOCAL maintenance_work_mem = '{BUILD_MEMORY}'; SET LOCAL max_parallel_maintenance_workers = 0")
    cursor.execute(f"CREATE INDEX ON {table} USING hnsw (vector halfvec_ip_ops)")
    cursor.execute(f"ANALYZE {table}")
    return True


def _copy(cursor: Any, dataset: Dataset, after: int) -> None:
    """Ids are taken under the dataset's lock, so none can appear later below the newest that has been copied."""
    beliefs = dataset.beliefs.order_by("pk").values_list("pk", "vector")
    while rows := list(beliefs.filter(pk__gt=after)[:ROWS_PER_COPY]):
        with cursor.copy(f"COPY {table_of(dataset)} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int8", "bytea"])  # The bytes are already in halfvec's own format.
            for pk, vector in rows:
                copy.write_row((pk, HalfVector(np.frombuffer(vector, "<f4")).to_binary()))
        after = rows[-1][0]


@contextmanager
def _holding(dataset: Dataset, *, wait: bool) -> Iterator[Any]:
    """A cursor in a transaction that has the dataset's table to itself, or None. The dataset is not locked."""
    with transaction.atomic(), connection.cursor() as cursor:
        function = "pg_advisory_xact_lock" if wait else "pg_try_advisory_xact_lock"
        cursor.execute(f"SELECT {function}(%s, %s)", [LOCKS, dataset.pk % 2**31])
        yield cursor if wait or cursor.fetchone()[0] else None
