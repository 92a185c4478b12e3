"""Bringing what version 0.1.0 stored under today's rules, after a migration or an import.

These steps change what is believed, so they are actions on the live models, with revisions, and not migrations."""

from collections.abc import Callable

from memory.actions.draft import locked
from memory.models import Dataset
from operations.upgrading.files import give_files_their_rows
from operations.upgrading.order import keep_superseded, say_nothing_after_its_arrival
from operations.upgrading.private import make_private

STEPS: tuple[Callable[[Dataset], None], ...] = (
    give_files_their_rows,
    say_nothing_after_its_arrival,
    keep_superseded,
    make_private,
)


def upgrade(dataset: Dataset) -> None:
    """Whole or not at all, and only once. It runs no model."""
    with locked(dataset) as current:
        if current.upgrade_due:
            for step in STEPS:
                step(current)
            Dataset.objects.filter(pk=dataset.pk).update(upgrade_due=False)


def upgrade_all() -> None:
    for dataset in Dataset.objects.filter(upgrade_due=True):
        upgrade(dataset)
