"""A document with a known external id, or a file with a known path, is a new version. Once all of it is in, it
replaces the ones before it. One that is dated before the version that stands is stored as already replaced."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import Q

from memory.access.roles import has_role
from memory.actions.draft import Draft
from memory.actions.withdraw import facts_stated_in
from memory.errors import ForbiddenError
from memory.models import Claim, Document, File, Job, Role
from memory.revising.changes import Change


def may_replace(first: Document, sender: User) -> bool:
    return first.sender_id == sender.pk or has_role(first.dataset, sender, Role.ANALYST)


def require_may_replace(first: Document | None, sender: User, field: str) -> None:
    """`first` is the first version, if there is one."""
    if first and not may_replace(first, sender):
        cause = f"Somebody else first sent {first.external_id!r}. Only they or an analyst may replace it."
        raise ForbiddenError(field, cause)


def finish(draft: Draft, document: Document) -> set[int]:
    """The document is all in. Returns the facts of the versions that it replaces."""
    draft.record(Change("document", document.pk, None, {"withdrawn": document.withdrawn}))
    if not document.external_id:
        return set()
    # While it was being read, it may have been withdrawn, or passed on to a later version of its file.
    document.refresh_from_db(fields=["file_id", "withdrawn", "replaced"])
    if document.file_id:
        return finish_file(draft, document.file_id, document.job_id)
    return set() if document.removed else _replace(draft, older_versions(document), document.job_id)


def finish_file(draft: Draft, file: int, job: int) -> set[int]:
    """Nothing falls before the file's last document is in. Then all that it no longer holds does."""
    parts = Document.objects.filter(file=file)
    # From the end, where the unread ones are.
    if parts.filter(read=False).values("pk").last() or Claim.objects.filter(fact=None, document__file=file).exists():
        return set()
    cancelled = parts.filter(withdrawn=True, job__state=Job.State.CANCELLED)
    if cancelled.exists() or not parts.filter(withdrawn=False, replaced=False).exists():
        return set()
    path, recorded_at = File.objects.values_list("path", "recorded_at").get(pk=file)
    shared = draft.dataset.documents.filter(replaced=False, erased=False, sent_for=None).defer("text")
    earlier_files = shared.filter(file__in=draft.dataset.files.filter(path=path, pk__lt=file).exclude(path=""))
    same_ids = Q(external_id__in=parts.values("external_id")) & ~Q(external_id="")
    return _replace(draft, [*earlier_files, *shared.filter(same_ids, file=None, recorded_at__lt=recorded_at)], job)


def older_versions(document: Document) -> list[Document]:
    if not document.external_id or document.replaced:
        return []
    return list(document.versions().filter(pk__lt=document.pk, replaced=False).defer("text"))


def _replace(draft: Draft, documents: Sequence[Document], job: int) -> set[int]:
    for document in documents:
        draft.update(document, replaced=True)
        if document.replaced_by_id != job:
            Document.objects.filter(pk=document.pk).update(replaced_by=job)
    return facts_stated_in(document.pk for document in documents)
