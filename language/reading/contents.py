"""What a reader hands back."""

from dataclasses import dataclass, field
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


@dataclass
class Contents:
    """The parts of a file, and a sentence on each thing that could not be read."""

    parts: list[Part] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
