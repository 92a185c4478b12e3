"""A document's blocks as JSON. Each names only the fields in which it differs from the one before, so that a long
heading is stored once."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from language.blocks import Block, Kind
from language.masking.masks import Masked, each_text, masked
from language.masking.remnants import Remnants

Stored = list[dict[str, Any]]

_BEFORE_FIRST = Block(Kind.PARAGRAPH, 0, 0)
_WORDED = ("headings", "speaker", "header", "row")
_WRITE: dict[str, Callable[[Any], Any]] = {"kind": str, "headings": list, "observed_at": datetime.isoformat}
_READ: dict[str, Callable[[Any], Any]] = {"kind": Kind, "headings": tuple, "observed_at": datetime.fromisoformat}


def packed(blocks: Iterable[Block]) -> Stored:
    stored, before = [], vars(_BEFORE_FIRST)
    for block in blocks:
        changed = {name: value for name, value in vars(block).items() if value != before[name]}
        stored.append({"start": block.start, "end": block.end} | _converted(changed, _WRITE))
        before = vars(block)
    return stored


def unpacked(stored: Stored) -> list[Block]:
    blocks, block = [], _BEFORE_FIRST
    for fields in stored:
        blocks.append(block := replace(block, **_converted(fields, _READ)))
    return blocks


def without_secrets(stored: Stored, before: str, after: Masked) -> Stored:
    """For the text once it is masked. A heading or a row may hold a piece of a secret, which no rule would know."""
    remnants = Remnants()
    if stored and after.secrets:
        remnants.learn(before)
        remnants.spare(after.text)
    clean = cache(lambda text: remnants.masked(masked(text)))
    return [
        fields
        | {name: each_text(fields[name], clean) for name in _WORDED if name in fields}
        | dict(zip(("start", "end"), after.span(fields["start"], fields["end"]), strict=True))
        for fields in stored
    ]


def _converted(fields: dict[str, Any], ways: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    return {name: ways[name](value) if name in ways and value is not None else value for name, value in fields.items()}
