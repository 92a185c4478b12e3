"""Web pages, and the HTML inside emails and Markdown."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import count, repeat

from bs4 import BeautifulSoup, NavigableString, PageElement, Tag, UnicodeDammit
from bs4.element import PreformattedString
from lxml import etree

from language.limits import MAX_CELLS, MAX_ELEMENTS, check_characters, check_columns, check_count
from language.reading.apart import too_deep
from language.reading.contents import Contents
from language.reading.grids import write_grid
from language.reading.layout import DEEPEST_LEVEL, Layout
from language.reading.omissions import HIDDEN, STRUCK, Omissions
from language.reading.raised import raised
from language.reading.spans import Span, lay_out
from language.reading.text import ensure_text, join_lines, one_line, tidy, unwrap

_MACHINERY = ("head", "script", "style", "template", "svg", "iframe")
_NAVIGATION = "The text of menus and buttons"
_LEFT_OUT = {
    **dict.fromkeys(("del", "s", "strike"), STRUCK),
    **dict.fromkeys(("nav", "button", "select", "noscript"), _NAVIGATION),
}
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_STRIKING = re.compile(r"text-decoration[^;]{0,40}line-through", re.IGNORECASE)
_RAISING = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = re.compile(
    "html|body|main|article|section|aside|header|footer|div|p|address|center|form|fieldset|legend|figure|figcaption"
    "|details|summary|hgroup|dl|dt|dd|ul|ol|li|hr|table|caption|thead|tbody|tfoot|tr|td|th|blockquote|pre|h[1-6]"
)
_DEEPEST_TABLE = 200
_CAPTION_LEVEL = DEEPEST_LEVEL - 1

# A node, or what to do once a container's nodes are done. A stack of them stands in for recursion,
# since tags that were never closed nest deeper than Python recurses.
_Step = PageElement | Callable[[], object]


def read(data: bytes) -> Contents:
    unread: list[str] = []
    # Unlike other text, a page can declare its encoding.
    markup = ensure_text(UnicodeDammit(data, is_html=True, user_encodings=["utf-8"]).unicode_markup or "")
    write_html(layout := Layout(), markup, unread)
    return Contents([layout.part()], unread)


def write_html(layout: Layout, markup: str, unread: list[str]) -> None:
    """Appends a page or a fragment. What a `blockquote` holds is quoted."""
    _survey(markup)
    # Beautiful Soup warns about XHTML, and about text that looks like an address.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        page = BeautifulSoup(markup, "lxml")
    writer = _Writer(layout, unread)
    title = one_line(page.head.title.get_text()) if page.head and page.head.title else ""
    if title and page.body and not layout.outline.headings and not (page.h1 and writer.line(page.h1) == title):
        layout.title(title)
    writer.write(page)
    unread += writer.omissions.sentences()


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
    def __init__(self, layout: Layout, unread: list[str]) -> None:
        self.layout, self.unread, self.omissions = layout, unread, Omissions()
        self.inline: list[str] = []
        self.lists: list[Iterator[str]] = []  # The markers to come, in each list that is open.
        self.marker = ""  # Of an item that has no text yet.
        self.cells = 0

    def write(self, page: Tag) -> None:
        pending: list[_Step] = [self._end_paragraph, *reversed(page.contents)]
        while pending:
            node = pending.pop()
            if not isinstance(node, PageElement):
                node()
            elif (text := self._inline(node)) is not None:
                self.inline.append(text)
            elif isinstance(node, Tag) and _BLOCKS.fullmatch(node.name):
                self._end_paragraph()
                if not self._write_whole(node):
                    pending += [*self._open(node), self._end_paragraph, *reversed(node.contents)]
            elif isinstance(node, Tag):
                pending += reversed(node.contents)

    def line(self, tag: Tag) -> str:
        """All that a tag holds, on one line."""
        pieces: list[str] = []
        pending: list[PageElement] = [*reversed(tag.contents)]
        while pending:
            node = pending.pop()
            if (text := self._inline(node)) is not None:
                pieces.append(text)
            elif isinstance(node, Tag):
                edge = [Tag(name="br")] if _BLOCKS.fullmatch(node.name) else []
                pending += [*edge, *reversed(node.contents), *edge]
        return join_lines("".join(pieces).split("\n"))

    def _inline(self, node: PageElement) -> str | None:
        """What the node adds to its line, or None if that depends on what it holds."""
        if isinstance(node, NavigableString):
            return "" if isinstance(node, PreformattedString) else re.sub(r"\s+", " ", node)
        if not isinstance(node, Tag) or node.name in _MACHINERY:
            return ""
        if why := _why_left_out(node):
            self.omissions.add(why, node.get_text(" "))
            return ""
        if node.name == "sup" or _RAISING.search(str(node.get("style", ""))):
            # One with a link is the mark of a footnote.
            return "" if node.a else raised(node.get_text())
        return "\n" if node.name == "br" else None

    def _end_paragraph(self) -> None:
        text = "".join(self.inline)
        self.inline.clear()
        for line in filter(None, unwrap("\n".join(map(one_line, text.split("\n")))).split("\n")):
            if self.lists:
                self.layout.item(line, len(self.lists) - 1, self.marker or " ")
                self.marker = ""
            else:
                self.layout.paragraph(line)

    def _open(self, tag: Tag) -> list[_Step]:
        """Begins a container, and returns what ends it."""
        if tag.name in ("ul", "ol"):
            self.lists.append(map("{}.".format, count(_number(tag, "start"))) if tag.name == "ol" else repeat("-"))
            return [self.lists.pop]
        if tag.name == "li" and self.lists:
            self.marker = next(self.lists[-1])
        elif tag.name == "blockquote":
            (quotation := ExitStack()).enter_context(self.layout.quoting())
            return [quotation.close]
        elif tag.name in ("details", "dl"):
            return [lambda: self.layout.outline.close(_CAPTION_LEVEL)]
        elif tag.name == "footer" and tag.parent and tag.parent.name == "body":
            self.layout.outline.close(2)
        return []

    def _write_whole(self, tag: Tag) -> bool:
        """False for a tag that only holds other things."""
        if tag.name in _HEADINGS and not _holds_blocks(tag, "p|table|ul|ol"):  # Or it was never closed.
            self.layout.heading(self.line(tag).removesuffix("¶"), int(tag.name[1]))
        elif tag.name in ("summary", "dt"):
            self.layout.heading(self.line(tag), _CAPTION_LEVEL)
        elif tag.name == "pre" and tag.code:
            self.layout.code(tag.get_text())
        elif tag.name == "pre":
            for line in unwrap(tidy(tag.get_text())).split("\n"):
                self.layout.paragraph(line)
        else:
            return (tag.name == "table" and self._table(tag)) or (tag.name == "dl" and self._definitions(tag))
        return True

    def _definitions(self, tag: Tag) -> bool:
        """Terms with a line each are labels and their values."""
        children = [each for each in tag.children if isinstance(each, Tag) or each.get_text().strip()]
        tags = [each for each in children if isinstance(each, Tag) and not _why_left_out(each)]
        if [each.name for each in tags] != ["dt", "dd"] * (len(children) // 2) or len(children) % 2:
            return False
        if any(map(_holds_blocks, tags)):
            return False
        pairs = [[self.line(term), self.line(value)] for term, value in zip(tags[::2], tags[1::2], strict=True)]
        write_grid(self.layout, pairs, self.unread, has_header=False)
        return True

    def _table(self, table: Tag) -> bool:
        """False for a table that only lays out a page, as in most emails."""
        if table.get("role") == "presentation" or table.find(["table", "h1", "h2", "h3", "blockquote"]):
            return False
        rows = [cells for row in table.find_all("tr") if (cells := row.find_all(["td", "th"], recursive=False))]
        if not rows or max(map(len, rows)) < 2 or (len(rows) < 2 and not table.th):
            return False
        check_columns(max(map(len, rows)))
        if table.caption:
            self.layout.heading(self.line(table.caption), _CAPTION_LEVEL)
        has_header: bool | None = all(cell.name == "th" for cell in rows[0]) or None
        if all([cell.name for cell in row] == ["th", "td"] for row in rows):
            has_header = False
        write_grid(self.layout, [row for row in lay_out(self._spans(rows)) if row], self.unread, has_header=has_header)
        if table.caption:
            self.layout.outline.close(_CAPTION_LEVEL)
        for stray in _strays(table):
            self.layout.paragraph(self._inline(stray) or "")
        return True

    def _spans(self, rows: Iterable[list[Tag]]) -> list[Span]:
        spans = []
        taken: set[tuple[int, int]] = set()
        for row, cells in enumerate(rows):
            column = 0
            if why := _why_row_left_out(cells[0]):
                self.omissions.add(why, ", ".join(cell.get_text(" ") for cell in cells))
            for cell in cells:
                while (row, column) in taken:
                    column += 1
                height, width = _number(cell, "rowspan"), _number(cell, "colspan")
                self.cells += height * width
                check_count(self.cells, MAX_CELLS, "cells")
                taken.update((row + down, column + right) for down in range(height) for right in range(width))
                if not why and self._inline(cell) is None:
                    spans.append(Span(self.line(cell), row, column, height, width))
        return spans


def _holds_blocks(tag: Tag, names: str = _BLOCKS.pattern) -> bool:
    return any(isinstance(child, Tag) and re.fullmatch(names, child.name) for child in tag.children)


def _why_left_out(tag: Tag) -> str:
    style = str(tag.get("style", ""))
    if tag.has_attr("hidden") or tag.get("aria-hidden") == "true" or _HIDING.search(style):
        return HIDDEN
    if tag.get("role") in ("navigation", "search"):
        return _NAVIGATION
    # An accordion's question is a button inside its heading.
    if tag.name == "button" and tag.parent and tag.parent.name in (*_HEADINGS, "dt", "th"):
        return ""
    return STRUCK if _STRIKING.search(style) else _LEFT_OUT.get(tag.name, "")


def _why_row_left_out(cell: Tag) -> str:
    row = cell.parent
    return next(filter(None, (_why_left_out(each) for each in (row, row and row.parent) if each)), "")


def _strays(table: Tag) -> Iterator[PageElement]:
    """What stands in a table but in none of its cells."""
    pending = [*reversed(table.contents)]
    while pending:
        node = pending.pop()
        if not isinstance(node, Tag):
            yield node
        elif node.name not in ("td", "th", "caption", *_MACHINERY):
            pending += reversed(node.contents)


def _number(tag: Tag, attribute: str) -> int:
    value = str(tag.get(attribute, "")).strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 12 else 1
