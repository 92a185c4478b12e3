"""Where ids lie inside nested values. A plan has the shape of its value, with a type of record where an id is."""

from collections.abc import Callable
from typing import Any

Renumber = Callable[[str, int], int]
"""From a record's type and its id in the file to its id in the store."""

# The fields of a revision's `before` and `after`.
CHANGED = {
    "belief_id": "belief",
    "conflict_id": "conflict",
    "document_id": "document",
    "entity_id": "entity",
    "fact_id": "belief",
    "merged_into_id": "entity",
    "named_id": "entity",
    "source_id": "belief",
    "successor_id": "belief",
    "target_id": "belief",
}

_PASSAGE = {"id": "passage", "document_id": "document"}
_FACT = {"id": "belief", "successor_id": "belief", "passages": _PASSAGE}
_CONFLICT = {"id": "conflict", "facts": _FACT}
_RECEIPT = {"documents": {"id": "document", "job_id": "job"}, "facts": _FACT, "conflicts": _CONFLICT, "retired": _FACT}
DETAILS = {
    "citations": {**_PASSAGE, "belief_id": "belief"},
    "conflicts": _CONFLICT,
    "history": _FACT,
    "used": {"id": "belief"},
    "used_belief_ids": "belief",
    "guidance": {"id": "guidance"},
    "used_guidance_ids": "guidance",
    "learned": {"id": "guidance"},
    "remembered": {"id": "job", "receipt": _RECEIPT},
}


def renumbered(value: Any, plan: str | dict[str, Any], renumber: Renumber) -> Any:
    """A list follows the plan of its items."""
    if value is None:
        return None
    if isinstance(value, list):
        return [renumbered(each, plan, renumber) for each in value]
    if isinstance(plan, str):
        return renumber(plan, value)
    return value | {name: renumbered(value[name], inner, renumber) for name, inner in plan.items() if name in value}
