"""Word documents."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby
from typing import Any

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE as LINK
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml.etree import XPath

from language.limits import check_characters
from language.reading.contents import Contents
from language.reading.grids import write_grid
from language.reading.layout import DEEPEST_LEVEL, Layout
from language.reading.margins import without_page_number, write_margins
from language.reading.omissions import COMMENTS, HIDDEN, STRUCK, Omissions
from language.reading.packages import open_package
from language.reading.raised import raised
from language.reading.spans import Span, lay_out
from language.reading.text import join_lines, one_line, tidy, unwrap

_HEADING = re.compile(r"heading ([1-9])")
_BODY_TEXT_LEVEL = 9
_BOLD_HEADING_WORDS = 6
_OFF = ("0", "false", "off")
# A text box is stored twice, the second time for old versions of Word.
_REPEATED = XPath(
    ".//*[self::w:moveFrom or local-name() = 'Fallback'][not(parent::w:rPr)] | .//w:sdt[w:sdtPr/w:showingPlcHdr]",
    namespaces=nsmap,
)
_DELETED = XPath(".//w:tr[w:trPr/w:del] | .//w:del[not(parent::w:rPr or parent::w:trPr)]", namespaces=nsmap)
_PICTURES = XPath("count(.//a:graphicData[not(.//w:txbxContent)] | .//w:object | .//w:altChunk)", namespaces=nsmap)


def read(data: bytes) -> Contents:
    open_package(data, ".docx").close()
    document = Document(BytesIO(data))

    def parts(*kinds: str) -> list[Any]:
        return [parse_xml(link.target_part.blob) for link in document.part.rels.values() if link.reltype in kinds]

    writer = _Writer(document.styles.element)
    for root in (document.element.body, *parts(LINK.FOOTNOTES, LINK.ENDNOTES)):
        writer.write(writer.accepted(root))
        writer.layout.outline.close(1)
    lines = [writer.text(each) for root in parts(LINK.HEADER, LINK.FOOTER) for each in _all(writer.accepted(root))]
    write_margins(writer.layout, (without_page_number(one_line(text)) for line in lines for text in line.split("\t")))
    for paragraph in (each for root in parts(LINK.COMMENTS) for each in _all(root)):
        writer.omissions.add(COMMENTS, writer.text(paragraph))
    if pictures := int(_PICTURES(document.element.body)):
        writer.unread.append(f"Pictures and charts are not read, and the document has {pictures}.")
    return Contents([writer.layout.part()], writer.unread + writer.omissions.sentences())


def _all(root: Any) -> list[Any]:
    return list(root.iter(qn("w:p")))


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """The outermost elements with these names, through wrappers such as content controls and tracked insertions."""
    tags = [qn(name) for name in names]
    for child in parent:
        if child.tag in tags:
            yield child
        else:
            yield from _within(child, *names)


def _setting(elements: list[Any], path: str) -> str | None:
    found = (element.find(path, nsmap) for element in elements)
    return next((setting.get(qn("w:val"), "") for setting in found if setting is not None), None)


def _is_on(elements: list[Any], path: str) -> bool:
    return _setting(elements, path) not in (None, *_OFF)


class _Writer:
    def __init__(self, styles: Any) -> None:
        self.styles = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}
        self.lineages: dict[str | None, list[Any]] = {}
        self.layout, self.omissions = Layout(), Omissions()
        self.unread: list[str] = []

    def accepted(self, root: Any) -> Any:
        """With its tracked changes accepted."""
        for element in _REPEATED(root):
            element.getparent().remove(element)
        check_characters(sum(len(text.text or "") for text in root.iter(qn("w:t"))))
        for element in _DELETED(root):
            self.omissions.add(STRUCK, " ".join(element.itertext(qn("w:t"), qn("w:delText"), with_tail=False)))
            element.getparent().remove(element)
        for equation in root.iter(qn("m:oMath")):
            self.omissions.add("The text of equations", " ".join(each.text or "" for each in equation.iter(qn("m:t"))))
        return root

    def write(self, parent: Any) -> None:
        for element in _within(parent, "w:p", "w:tbl"):
            if element.tag == qn("w:p"):
                self._paragraph(element)
            elif _is_frame(element):
                self.write(element)
                continue
            else:
                self._table(element)
            for box in _within(element, "w:txbxContent"):
                self.write(box)

    def text(self, paragraph: Any) -> str:
        # `Paragraph.text` misses tracked insertions, fields and content controls.
        pieces = []
        for look, runs in groupby(_within(paragraph, "w:r"), self._look):
            text = "".join(run.text for run in runs)
            if look in (STRUCK, HIDDEN):
                self.omissions.add(look, text)
            else:
                pieces.append(raised(text) if look == "superscript" else text)
        return tidy("".join(pieces))

    def _look(self, run: Any) -> str | None:
        if run.rPr is None:
            return None
        sources = [run, *self._lineage(run.style)]
        if _is_on(sources, "w:rPr/w:vanish"):
            return HIDDEN
        if _is_on(sources, "w:rPr/w:strike") or _is_on(sources, "w:rPr/w:dstrike"):
            return STRUCK
        return _setting(sources, "w:rPr/w:vertAlign")

    def _lineage(self, name: str | None) -> list[Any]:
        """A style, then those that it is based on."""
        if name not in self.lineages:
            lineage = self.lineages[name] = []
            style = self.styles.get(name)
            while style is not None and len(lineage) < DEEPEST_LEVEL:
                lineage.append(style)
                style = self.styles.get(_setting([style], "w:basedOn"))
        return self.lineages[name]

    def _paragraph(self, element: Any) -> None:
        text = unwrap("\n".join(map(one_line, self.text(element).split("\n"))))
        styles = self._lineage(element.style)
        name = (_setting(styles[:1], "w:name") or "").lower()
        if not text or name.startswith("toc "):
            return
        sources = [element, *styles]
        heading = _HEADING.fullmatch(name)
        outline = int(heading[1]) - 1 if heading else int(_setting(sources, "w:pPr/w:outlineLvl") or _BODY_TEXT_LEVEL)
        if name == "title":
            self.layout.title(text)
        elif outline < _BODY_TEXT_LEVEL:
            self.layout.heading(text, min(outline + 1, DEEPEST_LEVEL - 2))
        elif _setting(sources, "w:pPr/w:numPr/w:numId") not in (None, "0"):
            self.layout.item(text, max(int(_setting(sources, "w:pPr/w:numPr/w:ilvl") or 0), 0))
        elif _is_bold_label(element, text):
            self.layout.heading(text, DEEPEST_LEVEL - 1)
        else:
            for line in text.split("\n"):
                self.layout.paragraph(line)

    def _table(self, table: Any) -> None:
        rows = list(_within(table, "w:tr"))
        spans: list[Span] = []
        above: dict[int, int] = {}
        for index, row in enumerate(rows):
            column = row.grid_before
            for cell in _within(row, "w:tc"):
                if cell.vMerge == "continue" and column in above:
                    top = spans[above[column]]
                    spans[above[column]] = top._replace(height=top.height + 1)
                else:
                    above[column] = len(spans)
                    lines = [line for each in _within(cell, "w:p") for line in self.text(each).split("\n")]
                    spans.append(Span(join_lines(lines), index, column, width=cell.grid_span))
                column += cell.grid_span
        has_header = _is_on(rows[:1], "w:trPr/w:tblHeader") or None
        write_grid(self.layout, lay_out(spans), self.unread, has_header=has_header)


def _is_frame(table: Any) -> bool:
    """A table of one row or one column is a frame around ordinary text."""
    widths = [len(list(_within(row, "w:tc"))) for row in _within(table, "w:tr")]
    return len(widths) < 2 or max(widths) < 2


def _is_bold_label(paragraph: Any, text: str) -> bool:
    """Many people make a heading with the bold button. One with a figure in it is as likely a notice."""
    if len(text.split()) > _BOLD_HEADING_WORDS or re.search(r"[.!,;]$|: |\d|\n", text):
        return False
    return all(_is_on([run], "w:rPr/w:b") for run in _within(paragraph, "w:r") if run.text.strip())
