"""The names in a query or a form. Ignoring one that narrows a call would hand over more than was asked for."""

from collections.abc import Collection
from typing import Any

from django.utils.datastructures import MultiValueDict

from memory.errors import RefusalError

LONGEST_SHOWN = 100


def require_known(
    given: "MultiValueDict[str, Any]", known: Collection[str], noun: str, *, repeatable: Collection[str] = ()
) -> None:
    """Of a name given twice, one value would be ignored too."""
    for name, values in given.lists():
        if name not in known:
            takes = ", ".join(f"`{each}`" for each in sorted(known)) or "none"
            shown = name[:LONGEST_SHOWN]
            raise RefusalError(shown, f"There is no {noun} {shown!r} here. This takes {takes}.")
        if len(values) > 1 and name not in repeatable:
            raise RefusalError(name, f"`{name}` is given {len(values)} times, and takes one value.")
