"""A dataset as it was: today's rows, with every later revision's `before` laid over them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db.models import Model

from memory.errors import RefusalError
from memory.models import Belief, Claim, Dataset, Rewording
from memory.models.rewordings import wording_of
from memory.models.walks import where_in
from memory.revising.changes import Fields
from memory.shapes import Row

When = int | datetime
"""A revision's number, or a moment."""


def revision_at(dataset: Dataset, when: When, field: str) -> int:
    """The last revision that had been made. 0 is the empty dataset."""
    numbers = dataset.revisions.values_list("number", flat=True)
    if isinstance(when, datetime):
        return numbers.filter(created_at__lte=when).first() or 0
    latest = numbers.first() or 0
    if not 0 <= when <= latest:
        raise RefusalError(field, f"There is no revision {when}. The latest is {latest}.")
    return when


class Past:
    """Its cost follows what has changed since, not the size of the dataset."""

    def __init__(self, dataset: Dataset, number: int) -> None:
        self.dataset, self.number = dataset, number
        self._read_to = number
        self._fields: dict[tuple[str, int], Fields] = {}
        self._made_since: set[tuple[str, int]] = set()

    def rewind(self, rows: Iterable[Row], /) -> list[Row]:
        """The rows are changed in memory, and must not be saved."""
        rows = list(rows)
        self._catch_up()  # After the rows are read, so that no write can slip in between.
        kept = [row for row in rows if (row._meta.model_name, row.pk) not in self._made_since]
        loaded: list[Model] = [*kept, *(row.document for row in kept if isinstance(row, Claim))]
        for row in loaded:
            for name, value in self._fields.get((str(row._meta.model_name), row.pk), {}).items():
                setattr(row, name, value)
        self._reword([row for row in kept if isinstance(row, Belief)])
        return kept

    def states(self) -> dict[int, str]:
        """Of the beliefs whose state has changed since. One that did not exist yet has an empty state."""
        self._catch_up()
        then = {pk: each["state"] for (kind, pk), each in self._fields.items() if kind == "belief" and "state" in each}
        return then | {pk: "" for kind, pk in self._made_since if kind == "belief"}

    def _reword(self, beliefs: list[Belief]) -> None:
        """Revisions hold no text. Where erasing has deleted a fact's rewordings, today's wording is all there is."""
        reworded = {each.pk for each in beliefs if "reworded" in self._fields.get(("belief", each.pk), {})}
        if not reworded:
            return
        rows, of_fact = where_in(Rewording.objects.all(), "fact", reworded), defaultdict(list)
        made = set(self.rewind(rows))
        for row in rows:
            row.undone = row.undone or row not in made
            of_fact[row.fact_id].append(row)
        for belief in (each for each in beliefs if each.pk in of_fact):
            belief.text = wording_of(of_fact[belief.pk])

    def _catch_up(self) -> None:
        later = self.dataset.revisions.filter(number__gt=self._read_to).order_by("number")
        for number, changes in later.values_list("number", "changes"):
            self._read_to = number
            for change in changes:
                key = change["kind"], change["id"]
                if change["before"] is None:
                    self._made_since.add(key)
                else:
                    self._fields[key] = change["before"] | self._fields.get(key, {})
