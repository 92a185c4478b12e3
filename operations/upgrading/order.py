"""Version 0.1.0 believed a date in the future, and revived what a version's left-out text had superseded."""

from django.db.models import OuterRef

from memory.actions.draft import revision
from memory.actions.settle import judge_again, settle
from memory.models import Claim, Dataset, Edge

CAUSE = ACTOR = "upgrade"


def say_nothing_after_its_arrival(dataset: Dataset) -> None:
    """The claims that move were judged as the later side of every pair, so they are judged again."""
    arrived = dataset.documents.filter(pk=OuterRef("arrival")).values("recorded_at")
    ahead = Claim.objects.filter(document__dataset=dataset, said_at__gt=arrived)
    facts = set(ahead.exclude(fact=None).values_list("fact", flat=True))
    with revision(dataset, CAUSE, ACTOR, reason="Nothing is said later than it arrives.") as draft:
        ahead.update(said_at=arrived)
        settle(draft, facts)
        judge_again(draft, facts)


def keep_superseded(dataset: Dataset) -> None:
    edges = dataset.edges.filter(kind=Edge.Kind.SUPERSEDES, status=Edge.Status.ACTIVE)
    targets = edges.filter(source__claims__document__replaced=True).values_list("target", flat=True)
    with revision(dataset, CAUSE, ACTOR, reason="Text that a version leaves out was not false.") as draft:
        settle(draft, set(targets))
