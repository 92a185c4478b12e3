"""A shared claim is judged against shared facts alone, so that no call to a judge holds two end users' words.
The private facts that it may bear on are then judged again, each in its own end user's view."""

from collections.abc import Sequence

from memory.checking.findings import Findings
from memory.models import Dataset, State
from memory.search.cache import index_of

NEIGHBOURS = 100
CLOSENESS_FLOOR = 0.35


def private_neighbours(dataset: Dataset, results: Sequence[Findings]) -> set[int]:
    shared = [found for found in results if found.claim.document.end_user_id is None]
    if not shared:
        return set()
    with index_of(dataset) as index:
        texts, vectors = [found.claim.text for found in shared], [found.vector for found in shared]
        nearest = index.of_end_users().nearest_each(texts, vectors, [State.ALIVE], NEIGHBOURS)
    return {pk for near in nearest for pk, closeness in near if closeness >= CLOSENESS_FLOOR}
