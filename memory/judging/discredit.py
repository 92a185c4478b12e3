"""Finding the document, if any, that a statement discredits."""

from collections.abc import Sequence

from memory.engine.current import Engine
from memory.engine.protocols import Evidence, Judgement, Verdict
from memory.judging.findings import Findings
from memory.models import Dataset, Document, Passage, State
from memory.search.cache import index_of
from memory.search.words import terms

TARGETS_TRIED = 5
NEAR_FACTS = 8
# A second target this far behind the first is no reason to ask a person.
CLEAR_LEAD = 0.25


def find_discredited(
    dataset: Dataset, engine: Engine, found: Findings, batch: Sequence[Passage]
) -> list[tuple[Document, Judgement]]:
    """More than one result means that the target is unclear."""
    passage = found.passage
    if not (openings := _likely_targets(dataset, found, batch)):
        return []
    evidence = list(map(_evidence, openings))
    judged = [
        (opening.document, judgement)
        for opening, judgement in zip(openings, engine.judge.discredits(passage.statement, evidence), strict=True)
        if judgement.verdict == Verdict.DISCREDITS and judgement.confidence >= dataset.suspect_threshold
    ]
    best = max((judgement.confidence for _, judgement in judged), default=0)
    return [(document, judgement) for document, judgement in judged if judgement.confidence > best - CLEAR_LEAD]


def evidence_in_doubt(dataset: Dataset, found: Findings, batch: Sequence[Passage]) -> tuple[Evidence, ...]:
    """The documents that `find_discredited` will ask the judge about."""
    return tuple(map(_evidence, _likely_targets(dataset, found, batch)))


def _evidence(opening: Passage) -> Evidence:
    return Evidence(opening.document.source, opening.document.speaker, opening.text)


def shared_words(text: str, opening: Passage) -> float:
    """How much of a document's label and opening a text repeats. The label counts most."""
    said, document = set(terms(text)), opening.document
    label, first = set(terms(f"{document.source} {document.speaker}")), set(terms(opening.text))
    return len(said & label) / max(len(label), 1) + len(said & first) / max(len(first), 1) / 2


def _likely_targets(dataset: Dataset, found: Findings, batch: Sequence[Passage]) -> list[Passage]:
    """The opening passages of the documents that the statement names, or whose facts are near it."""
    passage = found.passage
    if not passage.doubts or passage.document.removed:
        return []
    with index_of(dataset) as index:
        near = dict(index.nearest(passage.text, found.vector, [State.ALIVE, State.SUPERSEDED], NEAR_FACTS))
    closeness: dict[int, float] = {}
    for document, fact in Passage.objects.filter(fact__in=near).values_list("document_id", "fact_id"):
        closeness[document] = max(closeness.get(document, 0), near[fact])
    said = set(terms(passage.text))
    labels = dataset.documents.filter(read=True).values_list("pk", "source", "speaker")
    named = {pk: len(said & set(terms(f"{source} {speaker}"))) for pk, source, speaker in labels}
    wanted = {*closeness, *sorted(named, key=named.__getitem__)[-4 * TARGETS_TRIED :], *(p.document_id for p in batch)}
    openings = [
        opening
        for opening in Passage.objects.filter(document__in=wanted, position=0).with_documents()
        if opening.order < passage.order
        and opening.document_id != passage.document_id
        and not (opening.document.removed or opening.document.is_version_of(passage.document))
    ]
    openings.sort(key=lambda each: -shared_words(passage.text, each) - closeness.get(each.document_id, 0))
    return openings[:TARGETS_TRIED]
