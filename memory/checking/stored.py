"""The stored facts that one run of a check has looked at, each loaded once."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import F, Q

from memory.checking.order import by_lateness
from memory.models import Claim, Edge, Kind, State
from memory.models.end_users import shared_or_of
from memory.models.walks import where_in


class Stored:
    def __init__(self, end_user: int | None) -> None:
        self._end_user = end_user
        self._claims: dict[int, list[Claim]] = {}
        self._successors: dict[int | None, int | None] = {}
        self._sides: dict[int, set[int]] = {}

    def claims_of(self, facts: Iterable[int]) -> dict[int, list[Claim]]:
        """The last of each fact's claims speaks for it."""
        facts = set(facts)
        if wanted := facts - self._claims.keys():
            loaded = defaultdict(list)
            claims = Claim.objects.filter(fact__kind=Kind.FACT).with_surroundings()
            for claim in where_in(claims.annotate(successor=F("fact__successor")), "fact", wanted):
                loaded[claim.fact_id].append(claim)
                self._successors[claim.fact_id] = claim.successor
            self._claims.update({pk: by_lateness(loaded[pk]) for pk in wanted})
        return {pk: self._claims[pk] for pk in facts}

    def standing(self, fact: int, new: Claim) -> list[Claim]:
        claims = self.claims_of([fact])[fact]
        return [each for each in claims if each.document.stands and not each.document.is_version_of(new.document)]

    def latest(self, fact: int, new: Claim) -> list[Claim]:
        return self.standing(fact, new)[-1:]

    def successor(self, fact: int | None, new: Claim) -> list[Claim]:
        successor = self._successors.get(fact)
        return self.latest(successor, new) if successor else []

    def sides(self, fact: int, new: Claim) -> list[Claim]:
        """The latest claim of each alive fact that shares a conflict with this one, oldest first."""
        if fact not in self._sides:
            clashes = Edge.objects.filter(shared_or_of(self._end_user), kind=Edge.Kind.CONTRADICTS)
            clashes = clashes.exclude(status=Edge.Status.VOID)
            conflicts = clashes.filter(Q(source=fact) | Q(target=fact)).values("conflict")
            rows = clashes.filter(conflict__in=conflicts).values_list(
                "source", "source__state", "target", "target__state"
            )
            ends = (end for row in rows for end in (row[:2], row[2:]))
            self._sides[fact] = {pk for pk, state in ends if state == State.ALIVE and pk != fact}
            self.claims_of(self._sides[fact])
        return sorted((each for pk in self._sides[fact] for each in self.latest(pk, new)), key=lambda each: each.order)
