"""What an erasure will touch, worked out before the lock is taken, because new wordings need new vectors."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from memory.engine import engine
from memory.models import Claim, Dataset, Document
from memory.revising.changes import Fields
from memory.search.cache import pack
from operations.erasing.redaction import Redaction

PARTS = ("text", "subject", "relation", "object")


@dataclass(frozen=True)
class Plan:
    documents: list[Document]
    stated: set[int]  # The facts that they state.
    unstated: set[int]  # Of those, the ones that no other document states.
    rewordings: dict[int, Fields]  # New wording and vector, by belief.
    redaction: Redaction


def plan_erasure(dataset: Dataset, chosen: QuerySet[Document]) -> Plan:
    """A document's other versions and its repeats hold the same words, so they go with it."""
    versions = Q(external_id__in=chosen.exclude(external_id="").values("external_id"))
    erased = dataset.documents.filter(Q(digest__in=chosen.values("digest")) | versions, erased=False)
    kept = dataset.documents.filter(erased=False).exclude(pk__in=erased.values("pk"))
    redaction = Redaction.of(erased, kept)
    facts = Claim.objects.filter(document__in=erased).exclude(fact=None).values_list("fact", flat=True)
    stated = set(facts)
    others = Claim.objects.filter(fact__in=facts, document__in=kept).with_documents()
    # The last one wins: a claim that stands, and the latest of those.
    heirs = sorted(others, key=lambda claim: (claim.document.stands, claim.order))
    wordings = {claim.fact_id or 0: {part: getattr(claim, part) for part in PARTS} for claim in heirs}
    for row in dataset.beliefs.values("pk", *PARTS).iterator():
        if row["pk"] not in stated and redaction.touches(row["text"]):
            wordings[row["pk"]] = {part: row[part] for part in PARTS}
    rewordings = redaction.apply(wordings)
    if texts := [each["text"] for each in rewordings.values()]:
        for wording, vector in zip(rewordings.values(), engine().embedder.embed(texts), strict=True):
            wording["vector"] = pack(vector)
    return Plan(list(erased.order_by("pk")), stated, stated - rewordings.keys(), rewordings, redaction)
