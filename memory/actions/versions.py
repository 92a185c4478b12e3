"""A document with a known external id is a new version. Once it is all in, it replaces the ones before it."""

from collections.abc import Sequence

from memory.actions.draft import Draft, revision
from memory.actions.settle import settle
from memory.actions.withdraw import facts_stated_in
from memory.models import Dataset, Document
from memory.revising.changes import Change


def finish(draft: Draft, document: Document) -> set[int]:
    """The document is all in. Returns the facts of the versions that it replaces."""
    draft.record(Change("document", document.pk, None, {"withdrawn": document.withdrawn}))
    return _replace(draft, older_versions(document))


def replace_documents(dataset: Dataset, documents: Sequence[Document], actor: str) -> None:
    """For the parts of a file that its new version lacks."""
    with revision(dataset, "replace_document", actor) as draft:
        settle(draft, _replace(draft, documents))


def older_versions(document: Document) -> list[Document]:
    if not document.external_id:
        return []
    versions = Document.objects.filter(dataset=document.dataset_id, external_id=document.external_id, replaced=False)
    return list(versions.filter(pk__lt=document.pk).defer("text"))


def _replace(draft: Draft, documents: Sequence[Document]) -> set[int]:
    for document in documents:
        draft.update(document, replaced=True)
    return facts_stated_in(document.pk for document in documents)
