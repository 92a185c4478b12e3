"""Sharing some facts of a message moves them to an excerpt, which is a document of its own but shares its fate."""

from collections.abc import Iterator, Sequence

import networkx as nx

from memory.models import Dataset, Document
from memory.models.walks import where_in


def excerpting(dataset: Dataset) -> Iterator[tuple[int, int]]:
    """Each document with each excerpt of it. The revision ties the two even after an undo."""
    for changes in dataset.revisions.filter(cause="share").values_list("changes", flat=True).iterator(200):
        moved = (each for each in changes if each["kind"] == "claim" and "document_id" in (each["before"] or {}))
        yield from ((each["before"]["document_id"], each["after"]["document_id"]) for each in moved)


def excerpts_of(dataset: Dataset, documents: Sequence[Document]) -> list[Document]:
    if not (said := {each.pk for each in documents if each.sent_for_id}):
        return []
    taken: nx.DiGraph[int] = nx.DiGraph()
    taken.add_edges_from(excerpting(dataset))
    found = {pk for each in said & set(taken) for pk in nx.descendants(taken, each)}
    return where_in(dataset.documents.filter(erased=False).defer("text").order_by("pk"), "pk", found)
