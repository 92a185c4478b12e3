import io
import zipfile
from datetime import date, time

import pytest
from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl import Workbook

from language.limits import MAX_UNPACKED_BYTES
from language.reading.files import read_file
from memory.errors import RefusalError, TooLargeError


def read(name, source):
    saved = io.BytesIO()
    source.save(saved)
    return read_file(name, saved.getvalue())


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0.0%", "12.5%"),
        (2.5, "0", "3"),
        (1200.5, '"$"#,##0.00', "$1,200.50"),
        (1200, "#,##0\\ [$€-407]", "1,200 €"),
        (-1200, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_)', "-$1,200"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (42, "00000", "00042"),
        (12345.678, "0.00E+00", "12345.678"),
        (date(2025, 3, 4), "mm-dd-yy", "4 March 2025"),
        (date(2025, 3, 1), "mmm-yy", "March 2025"),
        (time(14, 30), "h:mm", "14:30"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, code, shown):
    book = workbook(["Name", "Value"], ["Atlas", value])
    book.active["B2"].number_format = code
    assert read("a.xlsx", book).parts[0].text.endswith(f"| Atlas | {shown} |")


def test_merged_cells_give_a_title_grouped_headers_and_repeated_labels():
    book = workbook(["Sales"], [], ["Region", "Revenue"], [None, "Q1", "Q2"], ["North", 1, 2], [None, 3, 4])
    book.active.title = "Atlas"
    for area in ("A1:C1", "A3:A4", "B3:C3", "A5:A6"):
        book.active.merge_cells(area)
    assert read("a.xlsx", book).parts[0].text == (
        "# Atlas\n\n## Sales\n\n| Region | Revenue Q1 | Revenue Q2 |\n"
        "| --- | --- | --- |\n| North | 1 | 2 |\n| North | 3 | 4 |"
    )


def test_errors_uncomputed_formulas_and_hidden_sheets_are_reported():
    book = workbook(["Name", "Cost", "Tax"], ["Atlas", "#REF!", "=1+1"], ["Borealis", 1, 2])
    book.create_sheet("Old").sheet_state = "hidden"
    contents = read("a.xlsx", book)
    assert "| Atlas |  |  |" in contents.parts[0].text
    error, formula, hidden = contents.unread
    assert "B2 has an error" in error
    assert "C2 has a formula with no saved result" in formula
    assert '"Old" is hidden' in hidden


def test_a_stray_cell_far_away_does_not_inflate_the_sheet():
    book = workbook(["Name", "Cost"], ["Atlas", 1])
    book.active["XFD1048576"] = " "
    assert read("a.xlsx", book).parts[0].text == "| Name | Cost |\n| --- | --- |\n| Atlas | 1 |"


def test_a_word_document_keeps_its_headings_lists_and_tables_in_order():
    document = Document()
    document.add_heading("Atlas", 0)
    document.add_heading("Staff", 1)
    document.add_paragraph("Ada ").add_run("leads it.").bold = True
    document.add_paragraph("Sam", "List Bullet")
    document.add_paragraph("Jo", "List Number")
    table = document.add_table(3, 2)
    for (row, column), text in {(0, 0): "Name", (0, 1): "Site", (1, 0): "Sam", (1, 1): "Leeds", (2, 0): "Jo"}.items():
        table.cell(row, column).text = text
    table.cell(1, 1).merge(table.cell(2, 1))
    document.add_paragraph("That is all.")
    assert read("a.docx", document).parts[0].text == (
        "# Atlas\n\n## Staff\n\nAda leads it.\n\n- Sam\n- Jo\n\n"
        "| Name | Site |\n| --- | --- |\n| Sam | Leeds |\n| Jo | Leeds |\n\nThat is all."
    )


def test_tracked_changes_read_as_if_accepted():
    document = Document()
    paragraph = document.add_paragraph("The budget is ")
    paragraph.add_run("1M ").font.strike = True
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>2M</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>3M.</w:t></w:r></w:ins>"))
    assert read("a.docx", document).parts[0].text == "The budget is 3M."


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_a_protected_office_file_is_refused(name):
    with pytest.raises(RefusalError, match="password"):
        read_file(name, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512))


def test_an_archive_that_unpacks_too_large_is_refused():
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/document.xml", bytes(MAX_UNPACKED_BYTES + 1))
    with pytest.raises(TooLargeError, match="Unpacked"):
        read_file("a.docx", saved.getvalue())
