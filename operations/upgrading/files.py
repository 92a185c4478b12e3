"""Version 0.1.0 knew a file only by the external ids of its documents, and kept no original."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from memory.actions.file_names import Sources, name_in
from memory.models import Dataset, Document, File, Source
from memory.models.files import PART_SEPARATOR
from memory.models.walks import in_chunks

# What 0.1.0 could read.
SUFFIXES = re.compile(r"\.(?:te?xt|md|markdown|pdf|docx|html?|eml|[ct]sv|xls[xm]|jsonl?|ndjson)")


def give_files_their_rows(dataset: Dataset) -> None:
    """Files that shared a name get sources of their own, each as trusted as the name was."""
    documents = dataset.documents.filter(file=None, sent_for=None).exclude(external_id="").defer("text", "metadata")
    by_path = defaultdict(list)
    for document in documents.order_by("pk"):
        if path := _path_of(document):
            by_path[path].append(document)
    sources, trusts = Sources(taken=()), dict(dataset.sources.values_list("name", "trust"))
    # The first file of each name keeps it, so those are named before any other.
    first = {name_in(path): path for path in reversed(by_path)}
    for path in sorted(by_path, key=lambda path: first[name_in(path)] != path):
        name = name_in(path)
        source = sources.take(name, path)
        if name in trusts and source not in trusts:
            Source.objects.create(dataset=dataset, name=source, trust=trusts[name])
        for version in _versions(by_path[path]):
            file = File.objects.create(dataset=dataset, sender_id=version[-1].sender_id, name=name, path=path)
            File.objects.filter(pk=file.pk).update(recorded_at=version[-1].recorded_at)
            for chunk in in_chunks(document.pk for document in version):
                Document.objects.filter(pk__in=chunk).update(file=file, source=source)


def _path_of(document: Document) -> str:
    """Its source was the last step of the path, and its external id the path, with a key for a part."""
    name, known_as = document.source, document.external_id
    if not SUFFIXES.fullmatch(PurePosixPath(name.strip()).suffix.lower()):
        return ""
    ends = [at for at, character in enumerate(known_as + PART_SEPARATOR) if character == PART_SEPARATOR]
    return next((known_as[:end] for end in ends if name_in(known_as[:end]) == name), "")


def _versions(documents: list[Document]) -> list[list[Document]]:
    """The last holds the latest of each part that has not been replaced. The rest go by the job that brought them."""
    current = set({each.external_id: each for each in documents if not each.replaced}.values())
    earlier = defaultdict(list)
    for document in documents:
        if document not in current:
            earlier[document.job_id].append(document)
    return [version for version in (*earlier.values(), [each for each in documents if each in current]) if version]
