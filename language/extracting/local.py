"""The extractor that needs no language model."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from language.engine.protocols import Extraction, Passage, Statement
from language.extracting.base import BaseExtractor, placed
from language.extracting.indexing import Wording, indexed
from language.extracting.units import conversion

if TYPE_CHECKING:
    from language.extracting.tagger import Tagger

PASSAGES_AT_ONCE = 200

_loading = threading.Lock()


class LocalExtractor(BaseExtractor):
    """It holds no state, so one instance serves any number of threads."""

    def warm(self) -> None:
        """Load the models now, so that the first document need not wait for them."""
        self.extract("The models are loaded.")
        conversion("meter")

    def extract_each(self, runs: Sequence[Sequence[Passage]]) -> Iterator[Extraction]:
        for group in _groups(runs):
            wordings = [[_wordings(passage) for passage in run] for run in group]
            for run, found in zip(group, indexed([[*chain(*run)] for run in wordings], shared_tagger()), strict=True):
                claims: dict[int, list[Statement]] = {passage.start: [] for passage in run}
                for wording, claim in found:
                    claims[wording.passage.start].append(placed(claim, wording.passage, *wording.span))
                yield Extraction(list(claims.values()))


def _wordings(passage: Passage) -> list[Wording]:
    is_claim = passage.may_state and (passage.is_cell or not passage.text.endswith(("?", "？")))
    return [Wording(passage, passage.text, (0, len(passage.quote)))] if is_claim else []


def _groups(runs: Sequence[Sequence[Passage]]) -> Iterator[list[Sequence[Passage]]]:
    """Short documents share the models' batches."""
    group: list[Sequence[Passage]] = []
    for run in runs:
        group.append(run)
        if sum(map(len, group)) >= PASSAGES_AT_ONCE:
            yield group
            group = []
    yield group


def shared_tagger() -> "Tagger":
    with _loading:
        return _tagger()


@cache
def _tagger() -> "Tagger":
    from language.extracting.tagger import Tagger

    return Tagger()
