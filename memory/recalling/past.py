"""Recall from what was believed at an earlier revision or moment."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memory.auditing.past import Past, When, revision_at
from memory.models import Conflict, Dataset
from memory.recalling.view import View
from memory.search.index import Index
from memory.shapes import Row


class PastView(View):
    """Weights are today's, because ratings are not revisions. What has been erased stays erased."""

    may_queue_suspicions = False

    def __init__(self, dataset: Dataset, revision: int) -> None:
        super().__init__(dataset)
        self.revision = revision
        self._past = Past(dataset, revision)

    @contextmanager
    def index(self) -> Iterator[Index]:
        with super().index() as index:
            yield index.with_states(self._past.states())

    def rewind(self, rows: Iterable[Row], /) -> list[Row]:
        return self._past.rewind(rows)

    def _conflicts(self, ids: list[int], status: str) -> list[Conflict]:
        stored = self.dataset.conflicts.in_bulk(ids)
        # One that has since been merged into another has no row, but its revision knows what it was.
        rows = self.rewind(stored.get(pk) or Conflict(pk=pk) for pk in ids)
        return [conflict for conflict in rows if conflict.status == status]


def view_at(dataset: Dataset, as_of: When) -> PastView:
    return PastView(dataset, revision_at(dataset, as_of, "as_of"))
