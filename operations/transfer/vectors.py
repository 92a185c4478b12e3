"""An export holds no vectors, so that it does not depend on the embedding model. They are made afresh."""

from language.surroundings import Surroundings
from memory.models import ERASED, Claim, Document, Passage
from memory.search.vectors import packed_vectors
from operations.transfer.reading import Export


def vectors_for(export: Export) -> dict[int, bytes]:
    """By the belief's id in the file."""
    wordings = [(belief.id, belief.text) for belief in export.of("belief")]
    vectors = zip(wordings, packed_vectors(wordings, _surroundings(export)), strict=True)
    return {pk: bytes(len(vector)) if text == ERASED else vector for (pk, text), vector in vectors}


def _surroundings(export: Export) -> dict[int, Surroundings]:
    """Read off rows that are never saved, since no model may run once the import's transaction has begun."""
    documents = {
        each.id: Document(source=each.source, topic=each.topic) for each in export.of("document") if not each.erased
    }
    passages = {each.id: Passage(**each.model_dump()) for each in export.of("passage")}
    found = {}
    for each in sorted(export.of("claim"), key=lambda each: each.id):
        if each.fact_id and each.fact_id not in found and each.document_id in documents:
            passage = passages[each.passage_id]
            passage.reply_to = passages.get(passage.reply_to_id)
            said = each.model_dump(include={"start", "text", "names"})
            found[each.fact_id] = Claim(document=documents[each.document_id], passage=passage, **said).surroundings
    return found
