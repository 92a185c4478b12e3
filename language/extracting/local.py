"""The extractor that needs no language model."""

import threading
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from language.engine.protocols import Excerpt, Extraction, Statement
from language.extracting.document import Document
from language.extracting.layout import plain, read_layout
from language.extracting.pieces import read_pieces
from language.extracting.units import conversion

if TYPE_CHECKING:
    from language.extracting.tagger import Tagger

_loading = threading.Lock()


class LocalExtractor:
    """Reads plain text or Markdown. It holds no state, so one instance serves any number of threads."""

    def warm(self) -> None:
        """Load the models now, so that the first document need not wait for them."""
        self.extract("The models are loaded.")
        conversion("meter")

    def extract(self, text: str, *, speaker: str = "", said_on: date | None = None) -> list[Statement]:
        return next(self.extract_each([Excerpt(text, speaker=speaker, said_on=said_on)])).statements

    def extract_each(self, excerpts: Sequence[Excerpt]) -> Iterator[Extraction]:
        tagger = shared_tagger()
        layouts = [read_layout(each.text) for each in excerpts]
        speakers = [plain(each.speaker) or layout.sender for each, layout in zip(excerpts, layouts, strict=True)]
        texts = [(each.text, layouts[at].blocks, bool(speakers[at])) for at, each in enumerate(excerpts)]
        for each, speaker, pieces in zip(excerpts, speakers, read_pieces(texts, tagger), strict=True):
            yield Extraction(list(Document(pieces, tagger, speaker, each.said_on).statements()))


def shared_tagger() -> "Tagger":
    with _loading:
        return _tagger()


@cache
def _tagger() -> "Tagger":
    from language.extracting.tagger import Tagger

    return Tagger()
