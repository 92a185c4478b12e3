"""Markdown, reduced to the plain form that every reader gives."""

import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt

from language.limits import check_text
from language.reading.contents import Contents, Part
from language.reading.html import to_markdown
from language.reading.text import decode_document

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n((?:[\w-]+:.*\n)(?:[\w-]+:.*\n|[ \t#-].*\n|\n)*?)---[ \t]*(?:\n|\Z)")
_TITLE = re.compile(r"^title:[ \t]*[\"']?(.+?)[\"']?[ \t]*$", re.MULTILINE)
_INLINE_TAG = re.compile(r"<!--|</?(?:a|abbr|b|br|code|del|em|font|i|img|kbd|mark|s|small|span|strong|sub|sup|u)[\s/>]")


def read(data: bytes) -> Contents:
    source = decode_document(data)
    check_text(source, "file")
    if front := _FRONT_MATTER.match(source):
        title = _TITLE.search(front[1])
        source = source[front.end() :]
        if title and not source.lstrip().startswith("# "):
            source = f"# {title[1]}\n\n{source}"
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    # People indent prose far more often than they mean it as code.
    parser.disable("code")
    parser.add_render_rule("html_inline", _inline_html)
    unread: list[str] = []
    return Contents([Part(to_markdown(parser.render(source), unread))], unread)


def _inline_html(_renderer: Any, tokens: Any, index: int, _options: Any, _env: Any) -> str:
    """Anything but a familiar tag is text, like the brackets in List<String>."""
    content = tokens[index].content
    return content if _INLINE_TAG.match(content) else escape(content)
