"""Erasing documents: withdraw them, then blank their words everywhere. Rows stay, so the audit trail still adds up."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Sum

from memory.actions.draft import Draft, Revised, locked, revision
from memory.actions.entities import link_entities
from memory.actions.purge import purge
from memory.actions.settle import settle
from memory.models import ERASED, Belief, Claim, Dataset, Document, Edge, Kind, Mention, Passage, State
from memory.models.walks import in_chunks, where_in, with_dependants
from memory.revising.changes import Change
from operations.erasing.plan import Plan, plan_erasure
from operations.erasing.redaction import Redaction

NO_TRIPLE = {"subject": "", "relation": "", "object": ""}


@dataclass(frozen=True)
class Erasure:
    """What the apps built on this one need to know, to erase their own copies."""

    documents: list[Document]  # As they were, with their text.
    beliefs: set[int]  # Blanked or reworded.
    redaction: Redaction


def erase_documents(
    dataset: Dataset,
    chosen: QuerySet[Document],
    actor: str,
    erase_copies: Callable[[Erasure], None],
    *,
    reason: str = "",
    preview: bool = False,
) -> Revised:
    """`erase_copies` runs in the same transaction."""
    while True:
        seen = _version(dataset)
        plan = plan_erasure(dataset, chosen)
        with locked(dataset):
            if _version(dataset) != seen:
                continue
            with revision(dataset, "erase", actor, reason=plan.redaction.apply(reason), preview=preview) as draft:
                erase_copies(_erase(draft, plan))
        if not preview:
            purge(dataset)
        return draft.revised


def _version(dataset: Dataset) -> tuple[object, ...]:
    """Documents arrive, and are read, before any revision tells of them."""
    number = Dataset.objects.filter(pk=dataset.pk).values_list("revision").first()
    return number, dataset.documents.aggregate(Count("pk"), Sum("read_to"))


def _erase(draft: Draft, plan: Plan) -> Erasure:
    ids = [document.pk for document in plan.documents]
    # Recorded even with no document, as for a speaker who only asked, so that every erasure is in the audit.
    draft.record(Change("dataset", draft.dataset.pk, {"erasure": False}, {"erasure": True}))
    for document in where_in(Document.objects.defer("text"), "pk", ids):
        draft.update(document, withdrawn=True, erased=True)
    settle(draft, plan.stated)
    blanked = plan.unstated | _cut_off_reasoning(draft, plan.unstated)
    _blank_beliefs(draft, blanked)
    for pk, wording in plan.rewordings.items():
        if pk not in blanked:
            Belief.objects.filter(pk=pk).update(**wording)
            draft.record(Change("belief", pk, {"reworded": False}, {"reworded": True}))
    erasure = Erasure(plan.documents, blanked | plan.rewordings.keys(), plan.redaction)
    _blank_documents(ids)
    _blank_reasons(draft.dataset, erasure)
    _redact_the_rest(draft.dataset, erasure)
    _rebuild_entities(draft, erasure)
    return erasure


def _cut_off_reasoning(draft: Draft, facts: set[int]) -> set[int]:
    """The conclusions and hypotheses that had nothing else to stand on. Their edges are voided, so none returns."""
    active = Edge.objects.filter(status=Edge.Status.ACTIVE)
    fallen = Belief.objects.filter(kind=Kind.CONCLUSION).exclude(state=State.ALIVE).values_list("pk", flat=True)
    conclusions = set(where_in(fallen, "pk", with_dependants(facts)))
    unsupported = active.filter(kind=Edge.Kind.SUPPORTS, target__confidence=0).values_list("target", flat=True)
    hypotheses = set(where_in(unsupported, "source", facts | conclusions))
    edges = where_in(active.filter(kind=Edge.Kind.DEPENDS_ON), "source", conclusions)
    edges += where_in(active.filter(kind=Edge.Kind.SUPPORTS), "target", hypotheses)
    for edge in edges:
        draft.update(edge, status=Edge.Status.VOID)
    settle(draft, {end for edge in edges for end in (edge.source_id, edge.target_id)})
    return conclusions | hypotheses


def _blank_beliefs(draft: Draft, beliefs: set[int]) -> None:
    for chunk in in_chunks(beliefs):
        rows = Belief.objects.filter(pk__in=chunk)
        # A vector can be read back into words, roughly.
        rows.update(text=ERASED, vector=bytes(len(rows.values_list("vector", flat=True)[0])), **NO_TRIPLE)
        for pk in chunk:
            draft.record(Change("belief", pk, {"erased": False}, {"erased": True}))


def _blank_documents(ids: list[int]) -> None:
    blank = dict.fromkeys(("text", "source", "speaker", "topic", "external_id"), "")
    for pk in ids:
        # The digest would confirm a guess at the text. `read` keeps a waiting job from reading it.
        Document.objects.filter(pk=pk).update(**blank, digest=f"erased-{pk}", read=True)
    for chunk in in_chunks(ids):
        claims = Claim.objects.filter(document__in=chunk)
        claims.filter(fact=None).delete()
        Passage.objects.filter(document__in=chunk).update(quote="", speaker="", start=0, end=0)
        claims.update(text="", names=[], start=0, end=0, doubts=False, awaits=None, **NO_TRIPLE)


def _blank_reasons(dataset: Dataset, erasure: Erasure) -> None:
    """A judge's reason quotes both sides, and a person's may."""
    for chunk in in_chunks(erasure.beliefs):
        dataset.edges.filter(Q(source__in=chunk) | Q(target__in=chunk)).exclude(reason="").update(reason=ERASED)
    things = {("belief", pk) for pk in erasure.beliefs} | {("document", each.pk) for each in erasure.documents}
    explained = dataset.revisions.exclude(reason="").values_list("pk", "changes")
    for pk, changes in list(explained):
        if any((change["kind"], change["id"]) in things for change in changes):
            dataset.revisions.filter(pk=pk).update(reason=ERASED)


def _redact_the_rest(dataset: Dataset, erasure: Erasure) -> None:
    redact = erasure.redaction.apply_to
    redact(dataset.edges.exclude(reason=""), "reason")
    redact(dataset.revisions.exclude(reason=""), "reason")
    redact(dataset.investigations.all(), "question")
    redact(dataset.jobs.all(), "error", "unread")
    # A chat message takes its topic, and with it a name, from the answer before it.
    redact(Claim.objects.filter(document__dataset=dataset).exclude(document__topic=""), "text", "names", *NO_TRIPLE)
    redact(dataset.documents.exclude(topic=""), "topic")
    gone = {each.source for each in erasure.documents} - set(dataset.documents.values_list("source", flat=True))
    for source in dataset.sources.all():
        if source.name in gone:
            source.delete()
    for job in dataset.jobs.exclude(unread=[]).only("unread", "dataset"):
        job.unread = [each for each in job.unread if each["source"].rsplit("/", 1)[-1] not in gone]
        job.save(update_fields=["unread"])


def _rebuild_entities(draft: Draft, erasure: Erasure) -> None:
    """An entity goes if only erased facts mentioned it, or if its name was learnt from them."""
    entities, redaction = draft.dataset.entities, erasure.redaction
    mentioned = set(where_in(Mention.objects.values_list("entity", flat=True), "belief", erasure.beliefs))
    relinked = set(erasure.beliefs)
    for entity in list(entities.all()):
        if redaction.touches(entity.name):
            relinked.update(entity.mentions.values_list("belief", flat=True))
            entity.delete()
        elif (aliases := [alias for alias in entity.aliases if not redaction.touches(alias)]) != entity.aliases:
            entities.filter(pk=entity.pk).update(aliases=aliases)
    for chunk in in_chunks(erasure.beliefs):
        Mention.objects.filter(belief__in=chunk).delete()
    for claim in where_in(Claim.objects.filter(document__erased=False).select_related("fact"), "fact", relinked):
        link_entities(draft, claim.fact, [name for name in claim.names if ERASED not in name])
    for chunk in in_chunks(mentioned):
        entities.filter(Q(pk__in=chunk, mentions=None) | Q(merged_into__in=chunk, merged_into__mentions=None)).delete()
