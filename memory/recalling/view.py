"""What recall may see of a dataset."""

from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager

from django.db.models import Q

from memory.models import Belief, Conflict, Dataset, Edge, State
from memory.search.cache import index_of
from memory.search.index import Index
from memory.shapes import ConflictOut, FactOut, conflicts_out, facts_out


class View:
    """The dataset as it is now. Recall reads beliefs and their states only through this."""

    believed: Collection[str] = (State.ALIVE,)
    may_queue_suspicions = True

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._facts: dict[int, FactOut] = {}

    def index(self) -> AbstractContextManager[Index]:
        return index_of(self.dataset)

    def facts(self, ids: Iterable[int]) -> list[FactOut]:
        """Those that are believed, in the order given."""
        ids = list(dict.fromkeys(ids))
        self._facts.update((fact.id, fact) for fact in self._load(set(ids) - self._facts.keys()))
        return [self._facts[pk] for pk in ids if pk in self._facts and self._facts[pk].state in self.believed]

    def conflicts(self, facts: Collection[int], status: str = Conflict.Status.OPEN) -> list[ConflictOut]:
        edges = Edge.objects.filter(Q(source__in=facts) | Q(target__in=facts), kind=Edge.Kind.CONTRADICTS)
        found = conflicts_out(self.dataset.conflicts.filter(pk__in=edges.values("conflict"), status=status))
        return [conflict for conflict in found if any(side.id in facts for side in conflict.facts)]

    def history(self, facts: Collection[int]) -> list[FactOut]:
        """What these facts superseded."""
        edges = Edge.objects.filter(source__in=facts, kind=Edge.Kind.SUPERSEDES, status=Edge.Status.ACTIVE)
        earlier = self._load(set(edges.values_list("target", flat=True)))
        return [fact for fact in earlier if fact.state == State.SUPERSEDED]

    def _load(self, ids: Collection[int]) -> list[FactOut]:
        return facts_out(Belief.objects.filter(dataset=self.dataset, pk__in=ids).defer("vector").order_by("pk"))
