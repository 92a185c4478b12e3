"""What an erasure will touch, worked out before the lock is taken, because new wordings need new vectors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memory.actions.readings import other_readings
from memory.engine import engine
from memory.models import ERASED, Claim, Dataset, Document, Kind
from memory.models.walks import where_in
from memory.revising.changes import Fields
from memory.search.cache import pack
from operations.erasing.audiences import Audiences
from operations.erasing.cuts import Cut
from operations.erasing.fixes import with_fixes
from operations.erasing.reasoning import resting_on
from operations.erasing.redaction import rewritten

PARTS = ("text", "subject", "relation", "object")


@dataclass(frozen=True)
class Chosen:
    documents: set[int]
    cuts: Sequence[Cut] = ()  # Of documents that stay.


@dataclass(frozen=True)
class Plan:
    documents: list[Document]  # As they were, with their text.
    cuts: Sequence[Cut]
    stated: set[int]  # The facts that they state.
    unstated: set[int]  # Of those, the ones that no other document states.
    resting: set[int]  # The conclusions and hypotheses that rest on those, or ever did.
    borrowers: list[Document]  # Chat messages with erased words in what they reply to.
    rewordings: dict[int, Fields]  # New wording and vector, by belief.
    audiences: Audiences


def plan_erasure(dataset: Dataset, chosen: Chosen) -> Plan:
    ids = with_fixes(dataset, chosen.documents | other_readings(chosen.documents))
    cuts = [cut for cut in chosen.cuts if cut.document.pk not in ids]
    cut_out = {claim.pk: claim.fact_id or 0 for cut in cuts for claim in cut.claims}
    documents = where_in(dataset.documents.filter(erased=False).order_by("pk"), "pk", ids)
    audiences = Audiences(dataset, documents, cuts)
    stated = set(where_in(Claim.objects.exclude(fact=None).values_list("fact", flat=True), "document", ids))
    stated.update(cut_out.values())
    heirs = defaultdict(list)
    for claim in where_in(Claim.objects.filter(document__erased=False).with_documents(), "fact", stated):
        if claim.document_id not in ids and claim.pk not in cut_out:
            heirs[claim.fact_id or 0].append(claim)
    unstated = stated - heirs.keys()
    resting = resting_on(dataset, unstated)
    borrowers = [
        each
        for each in dataset.documents.exclude(topic="").defer("text")
        if each.pk not in ids
        and audiences.analysts.has_word_of(each.topic)
        and audiences.of(each.end_user_id).if_named(each.topic) != each.topic
    ]
    borrowing = Claim.objects.exclude(fact=None).values_list("fact", flat=True)
    linked = resting | set(where_in(borrowing, "document", [each.pk for each in borrowers]))
    beliefs = dataset.beliefs.exclude(text=ERASED).values("pk", "end_user", *PARTS)
    rewordings = {}
    for row in [*beliefs.exclude(kind=Kind.FACT), *where_in(beliefs.filter(kind=Kind.FACT), "pk", {*linked, *heirs})]:
        pk, redaction = row["pk"], audiences.of_row(row["end_user"])
        old = {part: row[part] for part in PARTS}
        new = _inherited(old, heirs[pk]) if pk in heirs else old
        if pk in linked or pk not in heirs:
            rewrite = redaction.if_linked if pk in linked else redaction.if_quoted
            new = rewritten(new, redaction.if_linked) if rewrite(str(new["text"])) != new["text"] else new
        if new != old and pk not in unstated:
            rewordings[pk] = new
    _embed(list(rewordings.values()))
    return Plan(documents, cuts, stated, unstated, resting, borrowers, rewordings, audiences)


def _inherited(wording: Fields, heirs: list[Claim]) -> Fields:
    """From a claim that is worded alike, or else the latest that stands."""
    heir = max(heirs, key=lambda claim: (claim.text == wording["text"], claim.document.stands, claim.order))
    return {part: getattr(heir, part) for part in PARTS}


def _embed(wordings: list[Fields]) -> None:
    if texts := [each["text"] for each in wordings]:
        for wording, vector in zip(wordings, engine().embedder.embed(texts), strict=True):
            wording["vector"] = pack(vector)
