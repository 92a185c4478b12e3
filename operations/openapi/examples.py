"""Examples and descriptions by field name, so that a name reads alike in every route, and a new route has them too.
A field's own `examples` or `description` comes first."""

from typing import Any

Node = dict[str, Any]

FACT = "Project Falcon has a budget of 2 million euros."
QUESTION = "What is the budget of Project Falcon?"
MOMENT = "2025-03-31T14:00:00Z"
EXAMPLES: dict[str, Any] = {
    **dict.fromkeys(("text", "quote", "answer"), FACT),
    **dict.fromkeys(("query", "question"), QUESTION),
    **dict.fromkeys(("speaker", "end_user", "actor", "invited_by"), "ana"),
    **dict.fromkeys(("value", "object"), "2 million euros"),
    **dict.fromkeys(("weight", "relevance", "rank"), 0.5),
    "name": "falcon",
    "source": "Board minutes",
    "sources": ["Board minutes"],
    "external_id": "minutes/2025-03.md",
    "subject": "Project Falcon",
    "relation": "has a budget of",
    "reason": "The audited accounts give another figure.",
    "summary": "Stated in Board minutes.",
    "confidence": 0.9,
    "trust": 0.8,
    "feedback_influence": 0.2,
    "score": 5,
    "session_id": "budget-talk",
    "title": "Falcon's budget",
    "content": "Always answer in bullet points.",
    "q": "budget",
    "since": "0",
}
PARAMETERS = {
    "name": "The dataset's name.",
    "limit": "How many to return at most.",
    "offset": "How many to skip.",
    "q": "Words to search for.",
    "end_user": "Whom a key speaks for. Each end user has their own sessions and guidance.",
    "session_id": "As given to `recall`, or returned by it.",
    "qa_id": "An answer's id, as `recall` returns it.",
    "story": "A walkthrough's name.",
    "number": "A revision's number.",
    "state": "Keeps those in this state.",
    "status": "Keeps those with this status.",
    "kind": "Keeps those of this kind.",
    "cause": "Keeps those with this cause.",
    "actor": "Keeps those whose actor's name holds this.",
}
_PYTHON_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": float, "array": list}


def named_example(name: str, node: Node) -> Any:
    """None where the field has no example of its own, and its name has none that fits its type."""
    if node.get("examples"):
        return node["examples"][0]
    node = _not_null(node)
    if node.get("format") == "date-time":
        return MOMENT
    example = EXAMPLES.get(name)
    if name == "sources" and node.get("items", {}).get("type") != "string":
        return None
    return example if isinstance(example, _PYTHON_TYPES.get(node.get("type", ""), ())) and "enum" not in node else None


def example_of(node: Node, schemas: Node, name: str = "") -> Any:
    """A small valid value. Of an object: what it requires and what has its own example, or else its first field."""
    if (example := named_example(name, node)) is not None:
        return example
    node = _not_null(node)
    if "$ref" in node:
        return example_of(schemas[node["$ref"].rpartition("/")[2]], schemas)
    if "enum" in node:
        return node["enum"][0]
    if fields := node.get("properties"):
        shown = [each for each in fields if each in node.get("required", ()) or "examples" in fields[each]]
        return {each: example_of(fields[each], schemas, each) for each in shown or list(fields)[:1]}
    if "items" in node:
        return [example_of(node["items"], schemas)]
    plain = {
        "integer": max(1, int(node.get("minimum", 1))),
        "number": 0.5,
        "boolean": False,
        "string": name,
        "object": {},
    }
    return plain.get(node.get("type", ""))


def _not_null(node: Node) -> Node:
    return next((each for each in node.get("anyOf") or node.get("allOf", ()) if each.get("type") != "null"), node)
