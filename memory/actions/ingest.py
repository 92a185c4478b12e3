"""The two stages of a job, one batch at a time. Either can be repeated after a crash without doubling anything."""

from itertools import accumulate, groupby

from django.db.models import F
from django.db.models.functions import Length

from memory.actions.draft import Draft, locked, revision
from memory.actions.entities import link_entities
from memory.actions.parts import Part, next_parts
from memory.actions.settle import settle
from memory.actions.verdicts import record_verdicts
from memory.engine.current import engine
from memory.judging.compare import Comparison
from memory.judging.discredit import shared_words
from memory.judging.findings import Findings
from memory.models import Belief, Document, Job, Passage
from memory.revising.changes import Change
from memory.search.cache import pack
from memory.search.words import wording

# A batch is short, because a correction waits for the one that is running.
DOCUMENTS_PER_BATCH = 50
CHARACTERS_PER_BATCH = 10_000
PASSAGES_PER_BATCH = 16
DOUBTS_TRIED_AGAIN = 3


def advance(job: Job) -> bool:
    """Do the job's next batch. False when there was none left."""
    return _read_next(job) or _check_next(job)


def _read_next(job: Job) -> bool:
    unread = job.documents.filter(read=False).order_by("pk")
    sizes = unread.values_list(Length("text") - F("read_to"), flat=True)[:DOCUMENTS_PER_BATCH]
    documents = list(unread[: 1 + sum(total < CHARACTERS_PER_BATCH for total in accumulate(sizes))])
    read: list[tuple[Part, list[Passage]]] = []
    try:
        for part in next_parts(documents):
            read.append((part, _passages_of(part, job)))
            if part.document.external_id:
                _store(job, read)  # The next document may be a newer version, which looks at these passages.
    finally:
        _store(job, read)  # What was read before a failure is kept.
    return bool(documents)


def _store(job: Job, read: list[tuple[Part, list[Passage]]]) -> None:
    """Empties `read`."""
    if not read:
        return
    with locked(job.dataset):
        while read:
            part, passages = read.pop(0)
            document = part.document
            waiting = Document.objects.filter(pk=document.pk, read=False, read_to=part.start)
            if not waiting.update(read=part.is_last, read_to=part.end):
                continue
            first = document.passages.count() if part.start else 0
            for passage in passages:
                passage.position += first
            Passage.objects.bulk_create(passages)
            if part.unread:
                job.refresh_from_db(fields=["unread"])
                job.unread.append({"source": document.label, "cause": part.unread})
                job.save(update_fields=["unread"])
            if part.is_last and not first + len(passages):
                with revision(job.dataset, "remember", job.actor, document=document) as draft:
                    settle(draft, _finish(draft, document, job))


def _passages_of(part: Part, job: Job) -> list[Passage]:
    document = part.document
    unchanged = {}
    if document.external_id:
        old = Passage.objects.filter(document__in=_older_versions(document), document__observed_at=document.observed_at)
        unchanged = {wording(passage.text): passage for passage in old}
    passages = []
    for position, statement in enumerate(part.statements):
        before = unchanged.get(wording(statement.text))
        passages.append(
            Passage(
                document=document,
                position=position,
                start=statement.start,
                end=statement.end,
                quote=document.text[statement.start : statement.end],
                text=statement.text,
                subject=statement.subject,
                relation=statement.relation,
                object=statement.object,
                names=list(statement.entities),
                about_speaker=statement.about_speaker,
                english=statement.english,
                doubts=engine().judge.may_discredit(statement),
                said_at=before.said_at if before else document.observed_at or document.recorded_at,
                arrival=before.arrival if before else document.pk,
                awaits=job,
            )
        )
    return passages


def _check_next(job: Job) -> bool:
    """The judge runs outside the lock. If the dataset moved on meanwhile, the batch is compared again."""
    dataset, comparison = job.dataset, Comparison(job.dataset, engine())
    while True:
        dataset.refresh_from_db()
        batch = list(job.unchecked.with_documents().order_by("document_id", "position")[:PASSAGES_PER_BATCH])
        if not batch:
            return False
        results = comparison.run(batch)
        with locked(dataset) as current:
            if current.revision == dataset.revision:
                has_doubts = Passage.objects.filter(document__dataset=dataset, doubts=True).exists()
                for document, group in groupby(results, key=lambda found: found.passage.document):
                    _write(job, document, list(group), has_doubts=has_doubts)
                return True


def _write(job: Job, document: Document, results: list[Findings], *, has_doubts: bool) -> None:
    is_new = any(found.passage.fact_id is None for found in results)
    with revision(job.dataset, "remember" if is_new else "judge_again", job.actor, document=document) as draft:
        facts = {_bind(draft, found) for found in results}
        # A new fact from a standing document is already in its right state, unless a verdict touches it.
        repeated = {found.twin.fact_id for found in results if found.twin and found.twin.fact_id}
        touched = (repeated if document.stands else facts) | record_verdicts(draft, results, engine().judge.name)
        if is_new and not document.passages.filter(fact=None).exists():
            touched |= _finish(draft, document, job, has_doubts=has_doubts)
        if touched:
            settle(draft, touched, just_judged=facts)


def _bind(draft: Draft, found: Findings) -> int:
    """Give the passage its fact: the one that it repeats, or a new one."""
    passage = found.passage
    fact = found.twin.fact if found.twin else None
    if fact is None:
        triple = {"subject": passage.subject, "relation": passage.relation, "object": passage.object}
        fact = draft.add(Belief(dataset=draft.dataset, text=passage.text, vector=pack(found.vector), **triple))
    if passage.fact_id is None:
        link_entities(draft, fact, passage.names)
        draft.record(Change("passage", passage.pk, None, {"fact_id": fact.pk, "document_id": passage.document_id}))
    passage.fact, passage.awaits = fact, None
    passage.save(update_fields=["fact", "awaits"])
    return fact.pk


def _finish(draft: Draft, document: Document, job: Job, *, has_doubts: bool = False) -> set[int]:
    """The document is all in. Returns the facts of the versions that it replaces."""
    draft.record(Change("document", document.pk, None, {"withdrawn": document.withdrawn}))
    older = _older_versions(document)
    for version in older:
        draft.update(version, replaced=True)
    # Something said after it, but checked before it, may discredit it.
    doubts = Passage.objects.filter(document__dataset=job.dataset, doubts=True, awaits=None)
    if has_doubts and (opening := document.passages.with_documents().filter(position=0).first()):
        later = [each for each in doubts.filter(said_at__gte=opening.said_at) if each.order > opening.order]
        later = [each for each in later if each.document_id != document.pk and shared_words(each.text, opening)]
        later.sort(key=lambda each: -shared_words(each.text, opening))
        Passage.objects.filter(pk__in=[each.pk for each in later[:DOUBTS_TRIED_AGAIN]]).update(awaits=job)
    return set(Belief.objects.filter(passages__document__in=older).values_list("pk", flat=True)) if older else set()


def _older_versions(document: Document) -> list[Document]:
    if not document.external_id:
        return []
    versions = Document.objects.filter(dataset=document.dataset_id, external_id=document.external_id, replaced=False)
    return list(versions.filter(pk__lt=document.pk).defer("text"))
