"""The JSON that is stored with an answer."""

from collections.abc import Iterator
from typing import Any


def parts_of(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in it, however deep."""
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts_of(each)


def without_words(details: dict[str, Any]) -> dict[str, Any]:
    emptied: dict[str, Any] = {name: [] for name, value in details.items() if isinstance(value, list)}
    return details | emptied | {"remembered": None}
