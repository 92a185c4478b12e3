"""Erasing a document or a file."""

from collections.abc import Callable

from memory.actions.draft import Revised
from memory.actions.withdraw import documents_of
from memory.errors import StateError
from memory.models import Dataset, Document, File
from operations.erasing.choosing import as_one_version, with_all_versions
from operations.erasing.conversations import erase_from_conversations
from operations.erasing.documents import erase_documents
from operations.erasing.plan import Chosen


def erase_document(
    dataset: Dataset,
    document: Document,
    actor: str,
    *,
    only_this_version: bool = False,
    reason: str = "",
    preview: bool = False,
) -> Revised:
    def choose() -> set[int]:
        named = dataset.documents.filter(pk=document.pk, erased=False)
        if chosen := (as_one_version if only_this_version else with_all_versions)(dataset, named):
            return chosen
        raise StateError("document", f"Document {document.pk} has already been erased.")

    return _erase(dataset, choose, actor, reason, preview)


def erase_file(
    dataset: Dataset,
    file: File,
    actor: str,
    *,
    only_this_version: bool = False,
    reason: str = "",
    preview: bool = False,
) -> Revised:
    def choose() -> set[int]:
        return set(documents_of(file, only_this_version=only_this_version).values_list("pk", flat=True))

    return _erase(dataset, choose, actor, reason, preview)


def _erase(dataset: Dataset, choose: Callable[[], set[int]], actor: str, reason: str, preview: bool) -> Revised:
    return erase_documents(
        dataset, lambda: Chosen(choose()), actor, erase_from_conversations, reason=reason, preview=preview
    )
