"""A person's decision outranks the judge. Only a new word of change reopens it."""

from django.db.models import QuerySet

from language.engine.protocols import Verdict
from language.extracting.names import name_key
from memory.checking.findings import Clash
from memory.models import Conflict, Edge
from memory.models.end_users import shared_or_of


def edges_between(clash: Clash) -> QuerySet[Edge]:
    facts = [clash.earlier.fact_id, clash.later.fact_id]
    return Edge.objects.filter(shared_or_of(clash.end_user_id), source__in=facts, target__in=facts)


def is_ruled_out(clash: Clash) -> bool:
    if clash.earlier.fact_id == clash.later.fact_id:
        return True
    between = edges_between(clash)
    undone = between.filter(status=Edge.Status.VOID).exclude(claim=None)  # An undone decision rules nothing out.
    if undone.filter(kind=Edge.Kind.SUPERSEDES, claim__text=clash.later.text).exists():
        return True
    if between.filter(kind=Edge.Kind.CONTRADICTS, status=Edge.Status.ACTIVE).exists():
        return False
    if clash.judgement.verdict == Verdict.UPDATE:
        return undone.filter(claim__text=clash.later.text).exists()
    return undone.exists() or _may_have_many(clash)


def _may_have_many(clash: Clash) -> bool:
    """Whether an analyst has said "both" of this subject and relation."""
    dismissed = Edge.objects.filter(
        dataset=clash.later.document.dataset_id, kind=Edge.Kind.CONTRADICTS, conflict__outcome=Conflict.Outcome.BOTH
    )
    rows = dismissed.filter(shared_or_of(clash.end_user_id)).values_list(
        "source__subject", "source__relation", "target__subject", "target__relation"
    )
    many = {_point(*pair) for row in rows for pair in (row[:2], row[2:]) if all(pair)}
    return {_point(claim.subject, claim.relation) for claim in (clash.earlier, clash.later)} <= many


def _point(subject: str, relation: str) -> tuple[str, str]:
    return name_key(subject), relation.casefold()
