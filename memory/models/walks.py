"""Queries over many rows: any number of ids, and chains of edges that cost one query however deep they are."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from django.db import connection
from django.db.models import QuerySet

# Well under SQLite's usual limit of 32,766 variables, even where a query names the ids three times.
IDS_PER_QUERY = 5_000

Id = TypeVar("Id", int, str)

_WALK = """
    WITH RECURSIVE reached(id) AS (
        SELECT id FROM memory_belief WHERE id IN ({seeds})
        UNION
        SELECT CASE WHEN edge.source_id = reached.id THEN edge.target_id ELSE edge.source_id END
        FROM reached {join}
    )
    SELECT id FROM reached WHERE id IS NOT NULL
"""
_JOIN = "JOIN memory_edge AS edge ON {step}"
# Left to choose, PostgreSQL may scan every edge at each step of a chain. OFFSET makes it look each belief's edges up.
_JOIN_ON_POSTGRESQL = "CROSS JOIN LATERAL (SELECT * FROM memory_edge AS edge WHERE {step} OFFSET 0) AS edge"
_TO_DEPENDANTS = "edge.target_id = reached.id AND edge.kind = 'depends_on' AND edge.status = 'active'"
_TO_PREMISES = "edge.source_id = reached.id AND edge.kind = 'depends_on'"
_ALONG_RETIREMENTS = """(edge.source_id = reached.id OR edge.target_id = reached.id)
    AND edge.kind IN ('supersedes', 'refutes') AND edge.status = 'active'"""


def in_chunks(ids: Iterable[Id]) -> Iterator[list[Id]]:
    ids = sorted(ids)
    return (ids[start : start + IDS_PER_QUERY] for start in range(0, len(ids), IDS_PER_QUERY))


def where_in(rows: QuerySet[Any, Any], field: str, ids: Iterable[Id]) -> list[Any]:
    """`rows.filter(field__in=ids)`, for any number of ids."""
    return [row for chunk in in_chunks(ids) for row in rows.filter(**{f"{field}__in": chunk})]


def with_dependants(beliefs: Iterable[int]) -> set[int]:
    """These, and every conclusion that rests on one of them."""
    return _walk(beliefs, _TO_DEPENDANTS)


def with_premises(beliefs: Iterable[int]) -> set[int]:
    """These, and everything that they rest on or ever did."""
    return _walk(beliefs, _TO_PREMISES)


def with_retirements(beliefs: Iterable[int], end_user: int | None = None) -> set[int]:
    """These, and every belief joined to them by superseding or refuting, in either direction, in one view."""
    return _walk(beliefs, f"{_ALONG_RETIREMENTS} AND COALESCE(edge.end_user_id, 0) IN (0, {end_user or 0:d})")


def _walk(seeds: Iterable[int], step: str) -> set[int]:
    reached: set[int] = set()
    join = (_JOIN_ON_POSTGRESQL if connection.vendor == "postgresql" else _JOIN).format(step=step)
    with connection.cursor() as cursor:
        for chunk in in_chunks(seeds):
            cursor.execute(_WALK.format(seeds=", ".join(["%s"] * len(chunk)), join=join), chunk)
            reached.update(pk for (pk,) in cursor.fetchall())
    return reached
