"""The extractor that needs no language model."""

import threading
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from memory.engine.protocols import Statement
from memory.extracting.document import Document
from memory.extracting.layout import plain, read_layout
from memory.extracting.pieces import read_pieces
from memory.extracting.units import conversion

if TYPE_CHECKING:
    from memory.extracting.tagger import Tagger

_loading = threading.Lock()


class LocalExtractor:
    """Reads plain text or Markdown. It holds no state, so one instance serves any number of threads."""

    def warm(self) -> None:
        """Load the models now, so that the first document need not wait for them."""
        self.extract("The models are loaded.")
        conversion("meter")

    def extract(self, text: str, *, speaker: str = "", said_on: date | None = None) -> list[Statement]:
        tagger = shared_tagger()
        layout = read_layout(text)
        speaker = plain(speaker) or layout.sender
        pieces = read_pieces(text, layout.blocks, tagger, in_chat=bool(speaker))
        return list(Document(pieces, tagger, speaker, said_on).statements())


def shared_tagger() -> "Tagger":
    with _loading:
        return _tagger()


@cache
def _tagger() -> "Tagger":
    from memory.extracting.tagger import Tagger

    return Tagger()
