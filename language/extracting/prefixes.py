"""The "Acme: " that a statement takes from its document."""

import re
from collections.abc import Sequence

_TOPIC = re.compile(r"[^:]{1,60}: ")


def topic_of(text: str) -> str:
    """With its colon, or nothing."""
    return found[0] if (found := _TOPIC.match(text)) else ""


def without_repeated_topics(texts: Sequence[str]) -> list[str]:
    seen, bare = set(), []
    for text in texts:
        topic = topic_of(text)
        bare.append(text.removeprefix(topic) if topic in seen else text)
        seen.add(topic)
    return bare
