"""The words of a span of Markdown, without its inline markup."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKUP = re.compile(r"[*_`\[<&\\~]")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough")


def words_of(span: str) -> str:
    if _MARKUP.search(span) and len(span) < 2000:
        tokens = _parser().parseInline(span)[0].children or []
        span = "".join(" " if token.type.endswith("break") else token.content for token in tokens)
    return " ".join(span.split())
