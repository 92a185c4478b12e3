"""The documents that go with the ones that were named. They are always the same end user's, or nobody's."""

import re
from collections import defaultdict
from collections.abc import Sequence

import networkx as nx
from django.db.models import QuerySet

from memory.actions.excerpts import excerpting
from memory.models import Dataset, Document
from memory.models.files import PART_SEPARATOR
from memory.models.walks import where_in

_MAIL = re.compile(r"(?:\.eml|\bmbox|\.zip)(?: \(\d+\))?$", re.IGNORECASE)
_SEPARATOR = re.compile(f"{PART_SEPARATOR}|/")
COLUMNS = ("dataset", "sent_for", "external_id", "digest", "source", "file", "job")


def with_all_versions(dataset: Dataset, chosen: QuerySet[Document]) -> set[int]:
    """These with their other versions, their repeats and their attachments."""
    named, stored = list(chosen.only(*COLUMNS)), _stored(dataset)
    found = where_in(stored, "external_id", {each.external_id for each in named} - {""})
    found += where_in(stored, "digest", {each.digest for each in named})
    identities = set(map(_identity, named))
    alike = [each for each in found if _identity(each) in identities]
    attachments = (each for _, each in _attached(dataset, alike))
    return _with_excerpts(dataset, {each.pk for each in (*alike, *attachments)})


def as_one_version(dataset: Dataset, chosen: QuerySet[Document]) -> set[int]:
    """These with the attachments that no other version has taken over."""
    named = list(chosen.only(*COLUMNS))
    own = (each for email, each in _attached(dataset, named) if _upload(each) == _upload(email))
    return _with_excerpts(dataset, {each.pk for each in (*named, *own)})


def _with_excerpts(dataset: Dataset, documents: set[int]) -> set[int]:
    copied: nx.Graph[int] = nx.Graph()
    copied.add_edges_from(excerpting(dataset))
    return documents.union(*(each for each in nx.connected_components(copied) if each & documents))


def _stored(dataset: Dataset) -> QuerySet[Document]:
    return dataset.documents.filter(erased=False).only(*COLUMNS)


def _identity(document: Document) -> tuple[object, ...]:
    return document.sent_for_id, document.external_id, "" if document.external_id else document.digest


def _upload(document: Document) -> tuple[int | None, int | None]:
    return document.file_id, None if document.file_id else document.job_id


def _attached(dataset: Dataset, documents: Sequence[Document]) -> list[tuple[Document, Document]]:
    """Each email with each of its attachments, whose id is the email's own with more after it."""
    by_id: defaultdict[tuple[str, int | None, str], list[Document]] = defaultdict(list)
    for email in documents:
        if email.external_id and _MAIL.search(email.source.strip()):
            by_id[email.source, email.sent_for_id, email.external_id].append(email)
    return [
        (email, part)
        for part in where_in(_stored(dataset), "source", {source for source, *_ in by_id})
        for separator in _SEPARATOR.finditer(part.external_id)
        for email in by_id.get((part.source, part.sent_for_id, part.external_id[: separator.start()]), ())
    ]
