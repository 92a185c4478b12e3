"""What a reader hands back."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from language.blocks import Block


@dataclass(frozen=True)
class Part:
    """One future document. `key` tells it from the file's other parts, and survives edits to them."""

    text: str
    speaker: str = ""
    observed_at: datetime | None = None
    key: str = ""
    blocks: tuple[Block, ...] = ()
    written_at: datetime | None = None  # What its text or its name says, where its format gives no `observed_at`.


@dataclass
class Contents:
    """The parts of a file, and a sentence on each thing that could not be read."""

    parts: list[Part] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def include(self, inner: "Contents", key: str, name: str) -> None:
        """Adds what an attachment, or a file inside this one, holds."""
        self.parts += [replace(part, key=f"{key}/{part.key}" if part.key else key) for part in inner.parts]
        self.unread += [f"{name}: {note}" for note in inner.unread]
