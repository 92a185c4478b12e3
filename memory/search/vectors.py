"""Embedding a stored belief as its first check did: a fact in the surroundings of its first claim."""

from collections.abc import Collection, Sequence

from django.db.models import Min

from language.engine.placed import vectors_of
from language.engine.protocols import Statement, Vectors
from language.surroundings import Surroundings
from memory.engine import engine
from memory.models import Claim
from memory.models.walks import in_chunks


def pack(vector: Vectors) -> bytes:
    return vector.astype("<f4").tobytes()


def surroundings_of(facts: Collection[int]) -> dict[int, Surroundings]:
    found: dict[int, Surroundings] = {}
    for chunk in in_chunks(facts):
        first = Claim.objects.filter(fact__in=chunk, document__erased=False).values("fact").annotate(first=Min("pk"))
        claims = Claim.objects.with_surroundings().filter(pk__in=first.values("first"))
        found |= {claim.fact_id or 0: claim.surroundings for claim in claims}
    return found


def packed_vectors(wordings: Sequence[tuple[int, str]], around: dict[int, Surroundings] | None = None) -> list[bytes]:
    """For each belief's id and text. `around` stands in for the stored surroundings."""
    around = surroundings_of({pk for pk, _ in wordings}) if around is None else around
    statements = [Statement(text, surroundings=around.get(pk, Surroundings())) for pk, text in wordings]
    return list(map(pack, vectors_of(engine().embedder, statements))) if statements else []
