"""Web pages, and the HTML inside emails and Markdown."""

import re
import warnings
from collections.abc import Iterable
from itertools import count

from bs4 import BeautifulSoup, NavigableString, PageElement, Tag, UnicodeDammit
from bs4.element import PreformattedString
from lxml import etree

from language.limits import MAX_CELLS, MAX_ELEMENTS, check_characters, check_columns, check_count
from language.reading.apart import too_deep
from language.reading.contents import Contents, Part
from language.reading.spans import Span, lay_out
from language.reading.tables import render_grid, render_pairs
from language.reading.text import ensure_text, join_lines, one_line, quoted, tidy, unwrap

_MACHINERY = ("head", "script", "style", "nav", "noscript", "template", "svg", "iframe", "button", "select")
_NOT_CONTENT = (
    f"{', '.join(_MACHINERY)}, body > footer, [hidden], "
    "[aria-hidden=true], [role=navigation], [role=contentinfo], [role=search], del, s, strike, sup:has(> a)"
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = re.compile(
    "html|body|main|article|section|aside|header|footer|div|p|address|center|form|fieldset|legend|figure|figcaption"
    "|details|summary|hgroup|dl|dt|dd|li|hr|caption|thead|tbody|tfoot|tr|td|th"
)
_DEEPEST_TABLE = 200
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def read(data: bytes) -> Contents:
    unread: list[str] = []
    # Unlike other text, a page can declare its encoding.
    markup = ensure_text(UnicodeDammit(data, is_html=True, user_encodings=["utf-8"]).unicode_markup or "")
    return Contents([Part(to_markdown(markup, unread))], unread)


def to_markdown(markup: str, unread: list[str]) -> str:
    _survey(markup)
    # Beautiful Soup warns about XHTML, and about text that looks like an address.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        page = BeautifulSoup(markup, "lxml")
    title = one_line(page.head.title.get_text()) if page.head and page.head.title else ""
    for tag in [*page.select(_NOT_CONTENT), *page.find_all(style=_HIDDEN)]:
        tag.extract()
    text = "\n\n".join(_Writer(unread).blocks(page.children))
    return f"# {title}\n\n{text}" if title and text and not page.h1 else text


def _survey(markup: str) -> None:
    """Refuse a page that holds too much before Beautiful Soup, which is fifty times slower, builds it."""
    check_count(markup.count("<") - markup.count("</"), MAX_ELEMENTS, "elements of markup")
    page = etree.fromstring(markup.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if page is not None:
        etree.strip_elements(page, *_MACHINERY, with_tail=False)
        check_characters(int(page.xpath("string-length(normalize-space())")))
        check_count(sum(1 for cell in page.iter("td", "th")), MAX_CELLS, "cells")
        if page.xpath("boolean(//table[ancestor::table[$depth]])", depth=_DEEPEST_TABLE):
            raise too_deep()


class _Writer:
    def __init__(self, unread: list[str]) -> None:
        self.unread = unread
        self.level = self.cells = 0

    def blocks(self, nodes: Iterable[PageElement]) -> list[str]:
        blocks: list[str] = []
        inline: list[str] = []
        characters = 0

        def end_paragraph() -> None:
            blocks.append(unwrap("\n".join(map(one_line, "".join(inline).split("\n")))))
            inline.clear()

        # A stack, since tags that were never closed nest deeper than Python recurses. None ends a container.
        pending: list[PageElement | None] = [*reversed(list(nodes))]
        while pending:
            node = pending.pop()
            if node is None:
                end_paragraph()
            elif isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
                inline.append(re.sub(r"\s+", " ", node))
            elif not isinstance(node, Tag):
                continue
            elif node.name == "br":
                inline.append("\n")
            elif node.name == "sup":
                # Run together, 10<sup>6</sup> would read as 106.
                inline.append(node.get_text().translate(_RAISED))
            elif (block := self._block(node)) is not None:
                end_paragraph()
                blocks.append(block)
                characters += len(block)  # Spans and indentation make it longer than its markup.
                check_characters(characters)
            else:
                if _CONTAINERS.fullmatch(node.name) or node.name == "table":
                    end_paragraph()
                    pending.append(None)
                pending += reversed(node.contents)
        end_paragraph()
        return [block for block in blocks if block]

    def _block(self, tag: Tag) -> str | None:
        """The Markdown of a tag that has a form of its own."""
        if tag.name in _HEADINGS:
            self.level = int(tag.name[1])
            text = self._line(tag).removesuffix("¶").strip()
            return text and f"{'#' * self.level} {text}"
        if tag.name in ("ul", "ol"):
            return self._list(tag)
        if tag.name == "blockquote":
            text = "\n\n".join(self.blocks(tag.children))
            return text and quoted(text)
        if tag.name == "pre":
            text = tidy(tag.get_text()).strip("\n")
            return f"```\n{text}\n```" if tag.code else unwrap(text)
        if tag.name == "table":
            return self._table(tag)
        return None

    def _line(self, tag: Tag) -> str:
        return one_line(" ".join(self.blocks(tag.children)))

    def _cell(self, tag: Tag) -> str:
        return join_lines("\n".join(self.blocks(tag.children)).split("\n"))

    def _list(self, tag: Tag) -> str:
        numbers = count(_number(tag, "start"))
        lines = []
        for child in tag.children:
            text = "\n".join(self.blocks([child])).replace("\n", "\n  ")
            if text and isinstance(child, Tag) and child.name in ("ul", "ol"):
                lines.append(f"  {text}")
            elif text:
                lines.append(f"{next(numbers)}. {text}" if tag.name == "ol" else f"- {text}")
        return "\n".join(lines)

    def _table(self, table: Tag) -> str | None:
        """None for a table that only lays out a page, as in most emails."""
        if table.get("role") == "presentation" or table.table or table.select_one("td :is(h1, h2, h3, blockquote)"):
            return None
        rows = [cells for row in table.find_all("tr") if (cells := row.find_all(["td", "th"]))]
        if len(rows) < 2 or max(map(len, rows)) < 2:
            return None
        check_columns(max(map(len, rows)))
        grid = lay_out(self._spans(rows))
        level = min(self.level + 1, 6)
        if all([cell.name for cell in row] == ["th", "td"] for row in rows):
            text = render_pairs(grid)
        else:
            headed = all(cell.name == "th" for cell in rows[0])
            text = render_grid([row for row in grid if row], self.unread, level=level, headed=headed)
        caption = self._line(table.caption) if table.caption else ""
        return f"{'#' * level} {caption}\n\n{text}" if caption else text

    def _spans(self, rows: Iterable[Iterable[Tag]]) -> list[Span]:
        spans = []
        taken: set[tuple[int, int]] = set()
        for row, cells in enumerate(rows):
            column = 0
            for cell in cells:
                while (row, column) in taken:
                    column += 1
                height, width = _number(cell, "rowspan"), _number(cell, "colspan")
                self.cells += height * width
                check_count(self.cells, MAX_CELLS, "cells")
                taken.update((row + down, column + right) for down in range(height) for right in range(width))
                spans.append(Span(self._cell(cell), row, column, height, width))
        return spans


def _number(tag: Tag, attribute: str) -> int:
    value = str(tag.get(attribute, "")).strip()
    return max(int(value), 1) if value.isdecimal() else 1
