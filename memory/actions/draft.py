"""The frame of every action: lock the dataset, write rows and the revision, notify after commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, TypeVar

from django.db import models, transaction

from memory.errors import NotFoundError
from memory.live.notify import notify
from memory.models import Belief, Dataset, Document, Revision
from memory.revising.changes import Change, Fields, difference

Row = TypeVar("Row", bound=models.Model)

# What a revision records of a new row: ids and states, never users' text, so that erasing need not rewrite history.
RECORDED: dict[str, tuple[str, ...]] = {
    "belief": ("kind", "state", "disputed", "importance", "successor_id"),
    "conflict": ("status", "outcome"),
    "document": ("withdrawn", "replaced", "discredited"),
    "edge": ("kind", "status", "source_id", "target_id", "conflict_id"),
    "passage": ("fact_id", "document_id"),
}


@contextmanager
def locked(dataset: Dataset) -> Iterator[Dataset]:
    """A transaction in which nobody else changes the dataset. No model may run inside it."""
    with transaction.atomic():
        current = Dataset.objects.select_for_update().filter(pk=dataset.pk).first()
        if current is None:
            raise NotFoundError("dataset", f"The dataset {dataset.name!r} has been deleted.")
        yield current


class Draft:
    """The revision being written. Rows written through it are recorded with their before and after."""

    def __init__(self, dataset: Dataset, actor: str) -> None:
        self.dataset, self.actor = dataset, actor
        self.number = dataset.revision + 1
        self._changes: dict[tuple[str, int], Change] = {}

    @property
    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.before != change.after]

    def add(self, row: Row) -> Row:
        row.save()
        kind = _kind(row)
        self.record(Change(kind, row.pk, None, {name: getattr(row, name) for name in RECORDED.get(kind, ())}))
        return row

    def update(self, row: models.Model, **fields: Any) -> None:
        for change in difference(_kind(row), row.pk, {name: getattr(row, name) for name in fields}, fields):
            for name, value in fields.items():
                setattr(row, name, value)
            row.save(update_fields=list(fields))
            self.record(change)

    def delete(self, row: models.Model) -> None:
        kind = _kind(row)
        self.record(Change(kind, row.pk, {name: getattr(row, name) for name in RECORDED.get(kind, ())}, None))
        row.delete()

    def record(self, change: Change) -> None:
        """Note a change that is already written. A thing that changes twice keeps its first before."""
        key = (change.kind, change.id)
        if earlier := self._changes.get(key):
            before: Fields | None = None if earlier.before is None else {**(change.before or {}), **earlier.before}
            after = None if change.after is None else {**(earlier.after or {}), **change.after}
            change = Change(change.kind, change.id, before, after)
        self._changes[key] = change


@contextmanager
def revision(
    dataset: Dataset, cause: str, actor: str, *, reason: str = "", document: Document | None = None
) -> Iterator[Draft]:
    """Everything written through the draft becomes one revision. A draft that changes nothing makes none."""
    with locked(dataset) as current:
        draft = Draft(current, actor)
        yield draft
        if changes := draft.changes:
            Revision.objects.create(
                dataset=current,
                number=draft.number,
                cause=cause,
                actor=actor,
                reason=reason,
                document=document,
                changes=[asdict(change) for change in changes],
            )
            # Search indexes, in every process, catch up by this number.
            beliefs = [change.id for change in changes if change.kind == "belief"]
            Belief.objects.filter(pk__in=beliefs).update(revision=draft.number)
            Dataset.objects.filter(pk=current.pk).update(revision=draft.number)
            notify(current.pk)


def _kind(row: models.Model) -> str:
    return str(row._meta.model_name)
