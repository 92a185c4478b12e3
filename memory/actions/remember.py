"""Accepting documents. They are rows before this returns; a job reads and checks them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from memory.actions.draft import locked, revision
from memory.actions.settle import settle
from memory.jobs.wake import wake_runners
from memory.live.notify import notify
from memory.models import Dataset, Document, Job, State
from memory.search.cache import require_current_vectors

SHORT_JOB_CHARACTERS = 1000


@dataclass(frozen=True)
class NewDocument:
    text: str
    source: str = ""
    speaker: str = ""
    observed_at: datetime | None = None
    external_id: str = ""
    topic: str = ""

    @property
    def digest(self) -> str:
        said = self.observed_at.astimezone(UTC).isoformat() if self.observed_at else ""
        text = self.text.replace("\r\n", "\n").strip()
        return hashlib.sha256(json.dumps([text, self.source, self.speaker, said, self.topic]).encode()).hexdigest()


def remember(
    dataset: Dataset, documents: Sequence[NewDocument], actor: str, *, unread: Sequence[tuple[str, str]] = ()
) -> Job:
    """`unread` is (source, cause) for whatever the files held that is not among the documents."""
    require_current_vectors(dataset)
    is_long = sum(len(new.text) for new in documents) > SHORT_JOB_CHARACTERS
    causes = [{"source": source, "cause": cause} for source, cause in unread]
    with locked(dataset):
        job = Job.objects.create(dataset=dataset, actor=actor, is_long=is_long, unread=causes)
        # A call that holds nothing new is a retry, even if it replays a speaker's changes of mind.
        stored = [_stored_as(dataset, new) for new in documents]
        is_retry = len(documents) > 1 and all(stored)
        for new, before in zip(documents, stored, strict=True):
            known = before if is_retry else _stored_as(dataset, new)
            if known and not is_retry and _may_be_change_of_mind(known):
                known = None
            job.sent.append({"id": (known or _store(dataset, new, job)).pk, "duplicate": known is not None})
        job.save(update_fields=["sent"])
        # Sending a document again is the natural way to retry it.
        stalled = Job.objects.filter(documents__in=[sent["id"] for sent in job.sent], state=Job.State.FAILED)
        stalled.update(state=Job.State.QUEUED, error="", attempts=0)
        wake_runners()
        notify(dataset.pk)
    return job


def replace_documents(dataset: Dataset, documents: Sequence[Document], actor: str) -> None:
    """A newer version has taken their place: their passages stop standing."""
    with revision(dataset, "replace_document", actor) as draft:
        for document in documents:
            draft.update(document, replaced=True)
        settle(draft, dataset.beliefs.filter(passages__document__in=documents).values_list("pk", flat=True))


def _stored_as(dataset: Dataset, new: NewDocument) -> Document | None:
    """The stored document that this one merely repeats."""
    documents = dataset.documents.defer("text").order_by("-pk")
    if new.external_id and (version := documents.filter(external_id=new.external_id, replaced=False).first()):
        return version if version.digest == new.digest else None
    return documents.filter(digest=new.digest, replaced=False).first()


def _may_be_change_of_mind(known: Document) -> bool:
    if not known.speaker or known.observed_at or known.external_id:
        return False
    if known.withdrawn or known.passages.filter(fact__state=State.SUPERSEDED).exists():
        return True
    # What the speaker said in between is not checked yet, and may turn out to supersede it.
    since = Document.objects.filter(dataset=known.dataset_id, speaker=known.speaker, pk__gt=known.pk)
    return since.filter(job__state__in=Job.UNFINISHED).exists()


def _store(dataset: Dataset, new: NewDocument, job: Job) -> Document:
    repeat = dataset.documents.filter(digest=new.digest).count()
    return Document.objects.create(dataset=dataset, job=job, digest=new.digest, repeat=repeat, **vars(new))
