"""What a trainer learns from, and how it is divided."""

import json
import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

DATA = Path(__file__).parent / "data"
VALIDATION_PERCENT = 7

Row = dict[str, Any]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Example:
    first: str
    second: str
    label: str
    group: str  # Examples that share wording share a group, and so stay on one side of the split.
    kind: str
    span: tuple[int, int] | None = None  # The characters of `second` that a reader should point at.

    @property
    def for_validation(self) -> bool:
        return zlib.crc32(self.group.encode()) % 100 < VALIDATION_PERCENT


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def dice(*seeds: str) -> random.Random:
    """Chance that depends only on the example at hand, so that new data leaves the cached examples as they were."""
    return random.Random("\n".join(seeds))


def some(items: Sequence[Item], count: int, chance: random.Random) -> list[Item]:
    return chance.sample(items, min(count, len(items)))
