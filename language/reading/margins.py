"""The headers and footers of pages, which often hold a document's date or owner."""

import re
from collections.abc import Iterable

from language.reading.layout import Layout

_NUMBER = r"(?:\d{1,3}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?"
_ALONE = re.compile(rf"[-–— ]*(?:p\. ?)?{_NUMBER}[-–— ]*", re.IGNORECASE)
_NAMED = re.compile(rf"^page {_NUMBER}\b[-–—,|· ]*|[-–—,|· ]{{0,4}}\bpage {_NUMBER}[-–— ]*$", re.IGNORECASE)


def without_page_number(text: str) -> str:
    return "" if _ALONE.fullmatch(text) else _NAMED.sub("", text)


def write_margins(layout: Layout, texts: Iterable[str]) -> None:
    """Each once, after the body and under none of its sections."""
    layout.outline.close(1)
    for text in dict.fromkeys(texts):
        layout.paragraph(text)
