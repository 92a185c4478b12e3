"""Files that are small for what they ask of a reader. Run with names of shapes, this reads them under caps on memory,
time and file size, and prints what became of each."""

import io
import json
import resource
import sys
import time
import zipfile
import zlib

from language import limits
from language.errors import RefusalError
from language.reading.files import read_file

SHEET = '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>{}</sheetData>{}</worksheet>'
BODY = '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>{}</w:body></w:document>'
MAIL = "From: ana@example.org\nSubject: Shapes\n"


def repacked(document, member, xml):
    saved, packed = io.BytesIO(), io.BytesIO()
    document.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            new.writestr(name, xml if name == member else old.read(name))
    return packed.getvalue()


def workbook(rows, after=""):
    """Each row is its number and its cells, and each cell its column and its text."""
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    def cell(row, column, text):
        return f'<c r="{get_column_letter(column)}{row}" t="inlineStr"><is><t>{text}</t></is></c>'

    xml = "".join(f'<row r="{row}">{"".join(cell(row, *each) for each in cells)}</row>' for row, cells in rows)
    return repacked(Workbook(), "xl/worksheets/sheet1.xml", SHEET.format(xml, after))


def word(xml):
    from docx import Document

    return repacked(Document(), "word/document.xml", BODY.format(xml))


def word_cell(text, span=1):
    return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>'


def pdf_bomb():
    inner = zlib.compressobj(1)
    stream = zlib.compress(b"".join(inner.compress(bytes(2**20)) for _ in range(600)) + inner.flush())
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>",
        b"<</Length %d/Filter[/FlateDecode/FlateDecode]>>\nstream\n%s\nendstream" % (len(stream), stream),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n"


def table(columns, rows, separator, label="Kiln", header="Column"):
    lines = [[f"{header} {column}" for column in range(columns)], *([["---"] * columns] if separator == "|" else [])]
    lines += [[f"{label} {row}", *map(str, range(1, columns))] for row in range(rows)]
    edge = separator.strip(",")
    return "\n".join(edge + separator.join(line) + edge for line in lines)


def mail_of(parts):
    return MAIL + 'Content-Type: multipart/mixed; boundary="b"\n\n' + "".join(f"--b\n{each}\n" for each in parts)


SPANNED = "<table><tr><td>a<td>b<tr><td>c<td colspan={} rowspan={}>{}</table>"
# Each has the words that its refusal must hold.
REFUSED = {
    "wide.csv": (lambda: table(10_000, 4, ","), "1,000 columns"),
    "wide.md": (lambda: table(10_000, 4, "|"), "1,000 columns"),
    "wide.txt": (lambda: table(10_000, 4, "|"), "1,000 columns"),
    "long-labels.csv": (lambda: table(900, 100, ",", label="Kiln " * 190), "its label and header"),
    "long-row.csv": (lambda: "a,b\nc," + "word " * 11_000, "in one row"),
    "commas.csv": (lambda: "a" + "," * 5_000_000, "1,000,000 characters"),
    "wide.xlsx": (lambda: workbook((row, [(c, "a") for c in range(1, 5001)]) for row in (1, 2)), "1,000 columns"),
    "sparse.xlsx": (lambda: workbook((each * 1000, [(each * 16, "a")]) for each in range(1, 1001)), "200,000 cells"),
    "merged.xlsx": (
        lambda: workbook([(1, [(1, "a")])], '<mergeCells><mergeCell ref="A1:XFD1048576"/></mergeCells>'),
        "merged cells",
    ),
    "huge-span.html": (lambda: SPANNED.format(10**9, 10**9, "d"), "200,000 cells"),
    "many-spans.html": (lambda: SPANNED.format(400, 400, "d") * 1000, "200,000 cells"),
    "long-span.html": (
        lambda: f"<table><tr><td rowspan=3000>{'word ' * 10_000}<td>a{'<tr><td>b' * 3000}</table>",
        "1,000,000 characters",
    ),
    "many-tags.html": (lambda: "<b></b>" * 2_000_000, "elements"),
    "long.html": (lambda: "<p>The kiln is hot.</p>" * 100_000, "1,000,000 characters"),
    "deep-tables.html": (lambda: "<table><tr><td>a" * 6_000, "nested too deeply"),
    "huge-span.docx": (
        lambda: word(f"<w:tbl>{('<w:tr>' + word_cell('a') + word_cell('b', 10**9) + '</w:tr>') * 2}</w:tbl>"),
        "200,000 cells",
    ),
    "many-tags.docx": (lambda: word("<w:p/>" * 5_000_000), "elements"),
    "long.docx": (lambda: word(f"<w:p><w:r><w:t>{'word ' * 100}</w:t></w:r></w:p>" * 20_000), "1,000,000 characters"),
    "bomb.docx": (lambda: word(" " * limits.MAX_UNPACKED_BYTES), "Unpacked"),
    "bomb.pdf": (pdf_bomb, "of memory"),
    "one-line.txt": (lambda: "a" * (limits.MAX_FILE_BYTES - 1), "1,000,000 characters"),
    "one-line.md": (lambda: "[a" * 500_001, "1,000,000 characters"),
    "too-large.txt": (lambda: "a" * (limits.MAX_FILE_BYTES + 1), "50 MB"),
    "deep.json": (lambda: "[" * 100_000, "nested too deeply"),
    "many.jsonl": (lambda: '{"text": "a"}\n' * 500_000, "20,000 messages"),
    "long-message.jsonl": (lambda: json.dumps({"text": "word " * 300_000}), "1,000,000 characters"),
    "many-parts.eml": (lambda: mail_of(["\na"] * 500_000), "1,000 parts"),
    "deep.eml": (lambda: MAIL + f"Content-Type: message/rfc822\n\n{MAIL}" * 990, "nested too deeply"),
}
READ = {
    "widest.csv": lambda: table(limits.MAX_COLUMNS, 4, ","),
    "padded.csv": lambda: "Name,Site\nAda,Leeds\n" + ",\n" * 1_000_000,
    "longest-line.txt": lambda: "word " * 200_000,
    "far-corner.xlsx": lambda: workbook([(1, [(1, "a"), (2, "b")]), (1_048_576, [(16_384, "c")])]),
    "returns.txt": lambda: "a" + "\r" * 900_000 + "b",
    "deep.md": lambda: "a\n\n" + ">" * 50_000 + " b",
    "deep.html": lambda: "<blockquote>a" * 5_000,
}


def outcome(name):
    made = (REFUSED[name][0] if name in REFUSED else READ[name])()
    data, started = made.encode() if isinstance(made, str) else made, time.monotonic()
    try:
        read_file(name, data)
        status, cause = 200, ""
    except RefusalError as refusal:
        status, cause = refusal.status, refusal.cause
    return {"name": name, "status": status, "seconds": round(time.monotonic() - started, 1), "cause": cause}


if __name__ == "__main__":
    for kind, most in ((resource.RLIMIT_AS, 2**31), (resource.RLIMIT_CPU, 60), (resource.RLIMIT_FSIZE, 2**24)):
        resource.setrlimit(kind, (most, most))
    for each in sys.argv[1:] or [*REFUSED, *READ]:
        print(json.dumps(outcome(each)), flush=True)
