from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from ninja import Field, Schema

Item = TypeVar("Item")


class Page(Schema, Generic[Item]):
    items: list[Item]
    count: int


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)

    def of(self, rows: QuerySet[Any], shape: Callable[[list[Any]], Sequence[Any]]) -> dict[str, Any]:
        """`shape` sees the whole page at once, so that a page costs a fixed number of queries."""
        return {"items": shape(list(rows[self.offset : self.offset + self.limit])), "count": rows.count()}
