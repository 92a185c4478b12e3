"""Withdrawing a document, so that its claims stop standing, and restoring it."""

from collections.abc import Iterable

from memory.actions.draft import Revised, revision
from memory.actions.settle import settle
from memory.errors import StateError
from memory.models import Claim, Dataset, Document
from memory.models.walks import where_in


def withdraw_document(
    dataset: Dataset, document: Document, actor: str, *, reason: str = "", preview: bool = False
) -> Revised:
    return _set_withdrawn(dataset, document, actor, reason, preview, withdrawn=True)


def restore_document(
    dataset: Dataset, document: Document, actor: str, *, reason: str = "", preview: bool = False
) -> Revised:
    return _set_withdrawn(dataset, document, actor, reason, preview, withdrawn=False)


def facts_stated_in(documents: Iterable[int]) -> set[int]:
    return set(where_in(Claim.objects.exclude(fact=None).values_list("fact", flat=True), "document", documents))


def _set_withdrawn(
    dataset: Dataset, document: Document, actor: str, reason: str, preview: bool, *, withdrawn: bool
) -> Revised:
    cause = "withdraw_document" if withdrawn else "restore_document"
    with revision(dataset, cause, actor, reason=reason, document=document, preview=preview) as draft:
        current = dataset.documents.defer("text").get(pk=document.pk)
        if current.erased:
            raise StateError("document", f"Document {current.pk} has been erased.")
        if current.withdrawn == withdrawn:
            raise StateError("document", f"Document {current.pk} is {'already' if withdrawn else 'not'} withdrawn.")
        draft.update(current, withdrawn=withdrawn)
        settle(draft, facts_stated_in([current.pk]))
    return draft.revised
