"""Each word of a document, however it is laid out, lands in a block or in the receipt."""

import csv
import io
import re
from itertools import count, product
from random import Random

import pytest
from docx import Document
from openpyxl import Workbook
from openpyxl.styles import Font
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from language.reading.files import read_file
from tests.language.reading.blocks import texts

WORD = re.compile(r"\bq[a-z]{3}\b|\b7\d{3}\b")


class Author:
    """Writes no word twice, so that a lost one is missed."""

    def __init__(self, seed):
        self.random, self.written = Random(seed), set()
        self._words = ("q" + "".join(letters) for letters in product("abcdeghkmnoprstu", repeat=3))
        self._numbers = map(str, count(7000))

    def words(self, most=3, source=None):
        words = [next(source or self._words) for _ in range(self.random.randint(1, most))]
        self.written.update(words)
        return " ".join(words)

    def cell(self):
        kinds = [str, self.words, self.words, lambda: self.words(1, self._numbers), lambda: f"{self.words(1)}:"]
        return self.random.choice(kinds)()

    def grid(self):
        width = self.random.randint(1, 5)
        kinds = [lambda: [self.cell() for _ in range(width)]] * 5 + [list, lambda: [self.words(7)]]
        return [[self.words()], *(self.random.choice(kinds)() for _ in range(self.random.randint(1, 8)))][::-1]

    def pieces(self, *kinds):
        return [self.random.choice(kinds)() for _ in range(8)]

    def rarely(self):
        return self.random.random() < 0.1


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def as_csv(author):
    csv.writer(file := io.StringIO()).writerows(author.grid() + author.grid())
    return file.getvalue().encode()


def as_xlsx(author):
    sheet = Workbook().active
    for number, row in enumerate(author.grid() + author.grid(), 1):
        sheet.row_dimensions[number].hidden = author.rarely()
        for column, text in enumerate(row, 1):
            sheet.cell(number, column, text).font = Font(strike=author.rarely())
    sheet.column_dimensions["B"].hidden = author.rarely()
    return saved(sheet.parent)


def as_html(author, depth=0):
    def table():
        rows = ("".join(f"<td colspan={1 + author.rarely()}>{cell}" for cell in row) for row in author.grid())
        return f"<table>{''.join(f'<tr>{row}' for row in rows)}</table>"

    def nested():
        tag = author.random.choice(["ul", "li", "blockquote", "div", "dl", "dd", "details", "b", "footer", "h2"])
        return f"<{tag}>{as_html(author, depth + 1).decode() if depth < 1 else author.words()}</{tag}>"

    def leaf():
        tag = author.random.choice(["p", "h1", "h3", "li", "pre", "s", "nav", "dt", "summary", "sup"])
        return f"<{tag}>{author.words()}</{tag}>"

    return " ".join(author.pieces(table, nested, nested, leaf, leaf, author.words)).encode()


def as_docx(author):
    document = Document()

    def table():
        grid = author.grid()
        for row, cells in zip(document.add_table(len(grid), 5).rows, grid, strict=True):
            for cell, text in zip(row.cells, cells, strict=False):
                cell.text = text

    def paragraph():
        style = author.random.choice(["Normal", "Title", "Heading 2", "List Bullet 3", "Quote"])
        font = document.add_paragraph(f"{author.words()} ", style).add_run(author.words()).font
        font.strike, font.hidden = author.rarely(), author.rarely()

    author.pieces(table, paragraph, paragraph)
    document.sections[0].header.paragraphs[0].text = author.words()
    return saved(document)


def as_pdf(author):
    def table():
        rows = [row + [""] * (5 - len(row)) for row in author.grid()]
        return Table(rows, style=author.random.choice([[], [("GRID", (0, 0), (-1, -1), 1, "black")]]))

    def paragraph():
        style = getSampleStyleSheet()[author.random.choice(["BodyText", "Title", "Heading3"])]
        return Paragraph(author.random.choice(["", "• ", "2. "]) + author.words(30), style)

    SimpleDocTemplate(file := io.BytesIO(), pagesize=(900, 500)).build(author.pieces(table, paragraph, paragraph))
    return file.getvalue()


@pytest.mark.parametrize(("write", "files"), [(as_csv, 150), (as_html, 40), (as_xlsx, 25), (as_docx, 8), (as_pdf, 4)])
def test_each_word_lands_in_a_block_or_in_the_receipt(write, files):
    for seed in range(files):
        data = write(author := Author(seed))
        contents = read_file(f"a.{write.__name__.removeprefix('as_')}", data)
        assert not author.written - set(WORD.findall(" ".join([*texts(contents), *contents.unread]))), seed
