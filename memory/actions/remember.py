"""Accepting documents. They are rows before this returns; a job reads and checks them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter

from django.contrib.auth.models import User

from memory.access.end_users import speak_for
from memory.actions.draft import locked
from memory.models import Dataset, Document, Job, State
from memory.models.walks import where_in
from memory.search.cache import require_current_vectors
from memory.waking.runners import wake_runners
from memory.waking.sockets import notify

SHORT_JOB_CHARACTERS = 1000


@dataclass(frozen=True)
class NewDocument:
    text: str
    source: str = ""
    speaker: str = ""
    observed_at: datetime | None = None
    external_id: str = ""
    topic: str = ""
    end_user: str = ""  # Whom the sender speaks for. Their words are private to them, unless `shared`.
    shared: bool = False
    written_at: datetime | None = None  # What its text says. It stands in for `observed_at`.

    @property
    def digest(self) -> str:
        said = self.observed_at.astimezone(UTC).isoformat() if self.observed_at else ""
        text = self.text.replace("\r\n", "\n").strip()
        return hashlib.sha256(json.dumps([text, self.source, self.speaker, said, self.topic]).encode()).hexdigest()


def remember(
    dataset: Dataset, documents: Sequence[NewDocument], sender: User, *, unread: Sequence[tuple[str, str]] = ()
) -> Job:
    """`unread` is (source, cause) for whatever the files held that is not among the documents."""
    require_current_vectors(dataset)
    is_long = sum(len(new.text) for new in documents) > SHORT_JOB_CHARACTERS
    causes = [{"source": source, "cause": cause} for source, cause in unread]
    with locked(dataset):
        job = Job.objects.create(dataset=dataset, sender=sender, actor=sender.username, is_long=is_long, unread=causes)
        # A call that holds nothing new is a retry, even if it replays a speaker's changes of mind.
        unseen = _unseen(dataset, documents)
        is_retry = len(documents) > 1 and not any(unseen) and all(_stored_as(dataset, new) for new in documents)
        for are_unseen, run in groupby(zip(documents, unseen, strict=True), key=itemgetter(1)):
            if are_unseen:
                stored = Document.objects.bulk_create(_row(new, job) for new, _ in run)
                job.sent += [{"id": document.pk, "duplicate": False} for document in stored]
            else:
                job.sent += [_accept(new, job, is_retry=is_retry) for new, _ in run]
        job.save(update_fields=["sent"])
        # Sending a document again is the natural way to retry it.
        stalled = Job.objects.filter(documents__in=[sent["id"] for sent in job.sent], state=Job.State.FAILED)
        stalled.update(state=Job.State.QUEUED, error="", attempts=0)
        wake_runners()
        notify(dataset.pk)
    return job


def _unseen(dataset: Dataset, documents: Sequence[NewDocument]) -> list[bool]:
    """Whether each is the first with its words and with its external id, as nearly all are."""
    marks = [(new.digest, new.external_id) for new in documents]
    stored = dataset.documents.values_list("digest", "external_id")
    alike = where_in(stored, "digest", {digest for digest, _ in marks})
    alike += where_in(stored, "external_id", {name for _, name in marks if name})
    digests, names, unseen = {digest for digest, _ in alike}, {name for _, name in alike}, []
    for digest, name in marks:
        unseen.append(digest not in digests and not (name and name in names))
        digests.add(digest)
        names.add(name)
    return unseen


def _accept(new: NewDocument, job: Job, *, is_retry: bool) -> dict[str, object]:
    known = _stored_as(job.dataset, new)
    if known and (is_retry or not _may_be_change_of_mind(known)):
        return {"id": known.pk, "duplicate": True}
    document = _row(new, job, repeat=job.dataset.documents.filter(digest=new.digest).count())
    document.save()
    return {"id": document.pk, "duplicate": False}


def _stored_as(dataset: Dataset, new: NewDocument) -> Document | None:
    """The stored document that this one merely repeats."""
    documents = dataset.documents.defer("text").order_by("-pk")
    if new.external_id and (version := documents.filter(external_id=new.external_id, replaced=False).first()):
        return version if version.digest == new.digest else None
    return documents.filter(digest=new.digest, replaced=False).first()


def _may_be_change_of_mind(known: Document) -> bool:
    if not known.speaker or known.observed_at or known.external_id:
        return False
    if known.withdrawn or known.claims.filter(fact__state=State.SUPERSEDED).exists():
        return True
    # What the speaker said in between is not checked yet, and may turn out to supersede it.
    since = Document.objects.filter(dataset=known.dataset_id, speaker=known.speaker, pk__gt=known.pk)
    return since.filter(job__state__in=Job.UNFINISHED).exists()


def _row(new: NewDocument, job: Job, repeat: int = 0) -> Document:
    fields = {**vars(new), "observed_at": new.observed_at or new.written_at}
    del fields["written_at"], fields["shared"]
    sent_for = speak_for(job.dataset, job.sender, new.end_user) if new.end_user and job.sender else None
    fields |= {"sender": job.sender, "sent_for": sent_for, "end_user": None if new.shared else sent_for}
    return Document(dataset=job.dataset, job=job, digest=new.digest, repeat=repeat, **fields)
