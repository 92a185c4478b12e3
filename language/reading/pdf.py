"""PDF: find the lines and ruled tables on each page."""

import re
from bisect import bisect_left
from collections import Counter
from io import BytesIO
from itertools import islice
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text
from pdfplumber.utils.exceptions import PdfminerException

from language.errors import RefusalError
from language.limits import MAX_PAGES, check_characters, check_count
from language.reading.apart import raise_if_exhausted
from language.reading.contents import Contents
from language.reading.omissions import COMMENTS, Omissions
from language.reading.pdf_glyphs import as_seen
from language.reading.pdf_layout import Line, Table, compose
from language.reading.spans import Span, lay_out
from language.reading.text import one_line

_UNKNOWN_GLYPH = re.compile(r"\(cid:\d+\)")
_MARGIN = 0.12
# As a share of the font size, so that tightly set text keeps its spaces.
_WORD_GAP = 0.15
_CELL_GAP = 1.5
_SCAN_COVER = 0.5
_STAMP_WORDS = 20


def read(data: bytes) -> Contents:
    try:
        pdf = pdfplumber.open(BytesIO(data))
    except PdfminerException as error:
        if error.args and isinstance(error.args[0], PDFEncryptionError):
            raise RefusalError("file", "The PDF is password-protected. Save a copy with no password.") from error
        raise
    check_count(sum(1 for _ in islice(PDFPage.create_pages(pdf.doc), MAX_PAGES + 1)), MAX_PAGES, "pages")
    unread: list[str] = []
    omissions = Omissions()
    pages, characters = [], 0
    with pdf:
        for page in pdf.pages:
            try:
                characters += len(page.chars)
                check_characters(characters)
                page.objects["char"] = as_seen(page.chars, [*page.lines, *page.rects], omissions)
                pages.append([*_items(page, unread, omissions), *_fields(page, omissions)])
            except PdfminerException as error:
                raise_if_exhausted(error)
                unread.append(f"Page {page.page_number} is damaged.")
            page.close()
    if not any(pages):
        raise RefusalError("file", "The PDF has no readable text: it may be a scan. Run it through OCR first.")
    return Contents([compose(pages, unread).part()], unread + omissions.sentences())


def _items(page: Any, unread: list[str], omissions: Omissions) -> list[Line | Table]:
    # The order of drawing follows the columns of a page, where sorting by position would mix them.
    words = page.extract_words(use_text_flow=True, x_tolerance_ratio=_WORD_GAP, return_chars=True)
    if upright := [word for word in words if word["upright"]]:
        turned = (char["text"] for char in page.chars if not char["upright"])
        omissions.add("Text that is set sideways", "".join(turned))
        words = upright
    # A lone glyph with no known character is nearly always a bullet.
    words = [{**word, "text": "•"} if _UNKNOWN_GLYPH.fullmatch(word["text"]) else word for word in words]
    legible = [word for word in words if not _UNKNOWN_GLYPH.search(word["text"])]
    pictured = sum(image["width"] * image["height"] for image in page.images) > _SCAN_COVER * page.width * page.height
    if not words:
        unread.append(f"Page {page.page_number} has no text: it may be a scan.")
    elif pictured and len(words) < _STAMP_WORDS:
        unread.append(f"Page {page.page_number} is mostly a picture: it may be a scan.")
    elif len(legible) < len(words):
        unread.append(f"Page {page.page_number} has text in a font that cannot be read.")
    tables = [table for table in page.find_tables() if len(table.rows) > 1 and len(table.columns) > 1]
    items: list[Any] = []
    placed = set()
    for word in legible:
        table = next((table for table in tables if _inside(word, table.bbox)), None)
        if table is None and items and isinstance(items[-1], list) and _follows(items[-1][-1], word):
            items[-1].append(word)
        elif table is None:
            items.append([word])
        elif table.bbox not in placed:
            placed.add(table.bbox)
            items += [Table(rows, page.page_number)] if (rows := _rows(table)) else []
    return [_line(item, page) if isinstance(item, list) else item for item in items]


def _rows(table: Any) -> list[list[str]]:
    lefts, tops = (sorted({cell[side] for cell in table.cells}) for side in (0, 1))
    texts = table.extract(x_tolerance_ratio=_WORD_GAP)
    spans = [
        Span(text, down, across, bisect_left(tops, box[3]) - down, bisect_left(lefts, box[2]) - across)
        for down, (row, cells) in enumerate(zip(table.rows, texts, strict=True))
        for across, (box, text) in enumerate(zip(row.cells, cells, strict=True))
        if box
    ]
    return [row for row in lay_out(spans) if row]


def _fields(page: Any, omissions: Omissions) -> list[Table]:
    """What was typed into a form, which is no part of its page."""
    pairs = []
    for each in resolve1(page.page_obj.annots) or ():
        if isinstance(note := resolve1(each), dict):
            field = parent | note if isinstance(parent := resolve1(note.get("Parent")), dict) else note
            name, value, comment = (_string(field, *keys) for keys in (("TU", "T"), ("V",), ("Contents",)))
            if name and value:
                pairs.append([name, value])
            elif "A" not in note and "Dest" not in note:
                omissions.add(COMMENTS, comment)
    return [Table(pairs, page.page_number, has_header=False)] if pairs else []


def _string(field: dict[str, Any], *keys: str) -> str:
    value = next((resolve1(field[key]) for key in keys if key in field), None)
    if isinstance(value, PSLiteral):
        return str(value.name)
    return decode_text(value) if isinstance(value, bytes) else ""


def _inside(word: dict[str, Any], box: tuple[float, float, float, float]) -> bool:
    left, top, right, bottom = box
    return left <= (word["x0"] + word["x1"]) / 2 <= right and top <= (word["top"] + word["bottom"]) / 2 <= bottom


def _follows(before: dict[str, Any], word: dict[str, Any]) -> bool:
    return word["x0"] >= before["x0"] and abs(word["bottom"] - before["bottom"]) < 0.6 * max(
        word["height"], before["height"]
    )


def _line(words: list[dict[str, Any]], page: Any) -> Line:
    chars = [char for word in words for char in word["chars"]]
    size = Counter(round(char["size"] * 2) / 2 for char in chars).most_common(1)[0][0]
    cells: list[tuple[float, float, str]] = []
    for word in words:
        # A soft hyphen that was drawn is a break at the end of a line.
        text = one_line(word["text"].replace("\xad", "-"))
        if cells and word["x0"] - cells[-1][1] < _CELL_GAP * size:
            cells[-1] = (cells[-1][0], word["x1"], f"{cells[-1][2]} {text}")
        else:
            cells.append((word["x0"], word["x1"], text))
    top = min(word["top"] for word in words) - page.bbox[1]
    return Line(
        cells=tuple(cells),
        page=page.page_number,
        top=top,
        size=size,
        bold=all("overprinted" in char or "bold" in str(char["fontname"]).lower() for char in chars),
        marginal=not _MARGIN < top / page.height < 1 - _MARGIN,
    )
