"""Word documents."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from docx.text.paragraph import Paragraph
from lxml.etree import XPath

from language.limits import check_characters
from language.reading.contents import Contents, Part
from language.reading.packages import open_package
from language.reading.spans import Span, lay_out
from language.reading.tables import render_grid
from language.reading.text import join_lines, one_line, tidy, unwrap

_HEADING = re.compile(r"heading ([1-9])")
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
_BODY_TEXT_LEVEL = 9
# A text box is stored twice, the second time for old versions of Word.
_GONE = "self::w:del or self::w:moveFrom or local-name() = 'Fallback'"
_OFF = "@w:val = '0' or @w:val = 'false'"
_UNSEEN = XPath(
    f".//*[{_GONE}][not(parent::w:rPr or parent::w:trPr)] | .//w:tr[w:trPr/w:del] | .//w:sdt[w:sdtPr/w:showingPlcHdr]"
    f" | .//w:r[w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike][not({_OFF})]]",
    namespaces=nsmap,
)


def read(data: bytes) -> Contents:
    open_package(data, ".docx").close()
    document = Document(BytesIO(data))
    writer = _Writer(document)
    roots = [document.element.body]
    roots += [parse_xml(link.target_part.blob) for link in document.part.rels.values() if link.reltype in _NOTES]
    for root in roots:
        for element in _UNSEEN(root):
            element.getparent().remove(element)
        check_characters(sum(len(text.text or "") for text in root.iter(qn("w:t"))))
        writer.write(root)
    if pictures := len(document.element.body.xpath(".//pic:pic")):
        writer.unread.append(f"Pictures are not read, and the document has {pictures}.")
    return Contents([Part("".join(writer.pieces).strip())], writer.unread)


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """The outermost elements with these names, through wrappers such as content controls and tracked insertions."""
    tags = [qn(name) for name in names]
    for child in parent:
        if child.tag in tags:
            yield child
        else:
            yield from _within(child, *names)


def _text(paragraph: Any) -> str:
    # `Paragraph.text` misses tracked insertions, fields and content controls.
    return tidy("".join(run.text for run in _within(paragraph, "w:r")))


def _setting(elements: list[Any], path: str) -> str | None:
    found = (element.find(path, nsmap) for element in elements)
    return next((setting.get(qn("w:val"), "") for setting in found if setting is not None), None)


class _Writer:
    def __init__(self, document: Any) -> None:
        self.document = document
        self.pieces: list[str] = []
        self.unread: list[str] = []
        self.level = self.characters = 0
        self.below_title = False
        self.in_list = False
        self.lineages: dict[str | None, list[Any]] = {}

    def write(self, parent: Any) -> None:
        for element in _within(parent, "w:p", "w:tbl"):
            if element.tag == qn("w:tbl"):
                self._table(element)
                continue
            self._paragraph(element)
            for box in _within(element, "w:txbxContent"):
                self.write(box)

    def _add(self, text: str, *, item: bool = False) -> None:
        self.pieces += ["\n" if item and self.in_list else "\n\n", text]
        self.in_list = item
        self.characters += len(text)
        check_characters(self.characters)

    def _styles(self, element: Any) -> list[Any]:
        """The paragraph's style, then those that it is based on."""
        if element.style not in self.lineages:
            lineage = self.lineages[element.style] = []
            style = Paragraph(element, self.document).style
            while style is not None and style not in lineage:
                lineage.append(style)
                style = style.base_style
        return self.lineages[element.style]

    def _paragraph(self, element: Any) -> None:
        text = unwrap("\n".join(map(one_line, _text(element).split("\n"))))
        styles = self._styles(element)
        name = (styles[0].name or "").lower() if styles else ""
        if not text or name.startswith("toc "):
            return
        sources = [element, *(style.element for style in styles)]
        heading = _HEADING.fullmatch(name)
        outline = int(heading[1]) - 1 if heading else int(_setting(sources, "w:pPr/w:outlineLvl") or _BODY_TEXT_LEVEL)
        if name == "title" or outline < _BODY_TEXT_LEVEL:
            self.below_title |= name == "title"
            self.level = 1 if name == "title" else min(outline + 1 + self.below_title, 6)
            self._add(f"{'#' * self.level} {one_line(text)}")
        elif _setting(sources, "w:pPr/w:numPr/w:numId") not in (None, "0"):
            depth = int(_setting(sources, "w:pPr/w:numPr/w:ilvl") or 0)
            self._add(f"{'  ' * min(depth, 8)}- {one_line(text)}", item=True)
        else:
            self._add(text)

    def _table(self, table: Any) -> None:
        rows = [(row, list(_within(row, "w:tc"))) for row in _within(table, "w:tr")]
        # A table of one row or one column is a frame around ordinary text.
        if len(rows) < 2 or all(len(cells) < 2 for _, cells in rows):
            self.write(table)
            return
        spans: list[Span] = []
        above: dict[int, int] = {}
        for index, (row, cells) in enumerate(rows):
            column = row.grid_before
            for cell in cells:
                if cell.vMerge == "continue" and column in above:
                    top = spans[above[column]]
                    spans[above[column]] = top._replace(height=top.height + 1)
                else:
                    above[column] = len(spans)
                    text = join_lines([_text(paragraph) for paragraph in _within(cell, "w:p")])
                    spans.append(Span(text, index, column, width=cell.grid_span))
                column += cell.grid_span
        headed = _setting([rows[0][0]], "w:trPr/w:tblHeader") in ("", "1", "true")
        if text := render_grid(lay_out(spans), self.unread, level=min(self.level + 1, 6), headed=headed):
            self._add(text)
