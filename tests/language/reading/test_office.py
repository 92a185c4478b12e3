import io
import zipfile
from datetime import date, time

import pytest
from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from language.blocks import Kind
from language.limits import MAX_UNPACKED_BYTES
from language.reading.files import read_file
from memory.errors import RefusalError, TooLargeError
from tests.language.reading.blocks import cells, headings_over, texts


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
        (5, "+0;-0;0", "+5"),
        (-5, "+0;-0;0", "-5"),
        (0, "+0;-0;0", "0"),
        (-0.05, "+0.0%;[Red]\\-0.0%", "-5.0%"),
        (-1200, '#,##0;"▲ "#,##0', "-1,200"),
        (-1200, "#,##0;[Red]#,##0", "-1,200"),
        (-120, '0" Cr";0" Dr"', "120 Dr"),
        (-3, '0" kg";(0" kg")', "-3 kg"),
        (0, '"$"0;-"$"0;"Free"', "Free"),
        (0, '"$"0;-"$"0;"-"??', "$0"),
        (45720, 'yyyy"年"m"月"d"日"', "4 March 2025"),
        (45720, '[$-411]ggge"年"m"月"d"日"', "4 March 2025"),
        (45720, '[$-411]ggge"年"m"月"', "March 2025"),
        (45720, '[$-411]ggge"年"', "2025"),
        (45720, "[$-404]e/m/d;@", "4 March 2025"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, code, shown):
    book = workbook(["Name", "Value"], ["Atlas", value])
    book.active["B2"].number_format = code
    assert read("a.xlsx", book).parts[0].text.endswith(f"| Atlas | {shown} |")


def test_merged_cells_give_a_title_grouped_headers_and_repeated_labels():
    head = [["Sales"], [], ["Region", "Site", "Revenue"], [None, None, "Q1", "Q2"]]
    book = workbook(*head, ["North", "Mill", 1, 2], [None, "Pier", 3, 4], ["South", "Mill", 5, 6])
    book.active.title = "Atlas"
    for area in ("A1:D1", "A3:A4", "B3:B4", "C3:D3", "A5:A6"):
        book.active.merge_cells(area)
    contents = read("a.xlsx", book)
    assert cells(contents)[2:4] == [("North, Pier", "Revenue Q1", "3"), ("North, Pier", "Revenue Q2", "4")]
    assert headings_over(contents, "4") == ("Atlas", "Sales")


@pytest.mark.parametrize(
    ("number", "value", "shown"), [(31, 45720, "4 March 2025"), (57, 45720, "4 March 2025"), (32, 0.5, "12:00")]
)
def test_a_date_format_that_an_east_asian_excel_saves_by_number_alone_is_a_date(number, value, shown):
    book = workbook(["Name", "Due"], ["Atlas", value])
    book.active["B2"].number_format = "0"
    book.active["B2"]._style.numFmtId = number
    assert cells(read("a.xlsx", book)) == [("Atlas", "Due", shown)]


def test_struck_and_hidden_cells_are_named_and_not_believed():
    rows = [["Tea", 2, 91], ["Mate", 3, 92], ["Cocoa", 4, 93], ["Chai", 5, 94], ["Soda", None, 95]]
    book = workbook(["Item", "Price", "Cost"], *rows)
    sheet = book.active
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["C"].hidden = True
    sheet["A4"].font = sheet["B5"].font = Font(strike=True)
    sheet["B6"] = CellRichText(TextBlock(InlineFont(strike=True), "$6"), " $7")
    contents = read("a.xlsx", book)
    assert cells(contents) == [("Tea", "Price", "2"), ("Soda", "Price", "$7")]
    hidden, struck = contents.unread
    assert '"Mate, 3, 92"' in hidden
    assert 'struck-out text was left out: "Cocoa, 4", "5", "$6"' in struck


def test_a_sheet_with_no_name_falls_under_no_other_sheets():
    book = workbook(["Item", "Price"], ["Tea", 2])
    book.active.title = "Drinks"
    book.create_sheet("Sheet2").append(["We close on Sundays."])
    assert headings_over(read("a.xlsx", book), "We close on Sundays.") == ()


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
    assert read("a.xlsx", book).parts[0].text == "| Name | Cost |\n| Atlas | 1 |"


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
    contents = read("a.docx", document)
    assert texts(contents, Kind.PARAGRAPH, Kind.ITEM) == ["Ada leads it.", "Sam", "Jo", "That is all."]
    assert cells(contents) == [("Sam", "Site", "Leeds"), ("Jo", "Site", "Leeds")]
    assert headings_over(contents, "That is all.") == ("Atlas", "Staff")


def test_a_superscript_in_word_stays_apart_from_its_number():
    document = Document()
    paragraph = document.add_paragraph("The plot is 900")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" or 10")
    document.styles.add_style("Raised", 2).font.superscript = True
    paragraph.add_run("-3", "Raised")
    assert texts(read("a.docx", document)) == ["The plot is 900² or 10⁻³"]


def test_a_line_in_bold_heads_what_follows_and_a_footer_is_read_once():
    document = Document()
    document.add_paragraph().add_run("Parking").bold = True
    document.add_paragraph("It is free.")
    document.sections[0].footer.paragraphs[0].text = "Updated 4 March 2025\tPage 1 of 2"
    document.add_comment(document.paragraphs[1].runs, "Is it still?")
    contents = read("a.docx", document)
    assert headings_over(contents, "It is free.") == ("Parking",)
    assert texts(contents) == ["Parking", "It is free.", "Updated 4 March 2025"]
    assert contents.parts[0].written_at.date().isoformat() == "2025-03-04"
    assert contents.unread == ['The text of comments was left out: "Is it still?".']


def test_tracked_changes_read_as_if_accepted():
    document = Document()
    paragraph = document.add_paragraph("The budget is ")
    paragraph.add_run("1M ").font.strike = True
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>2M</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>3M.</w:t></w:r></w:ins>"))
    contents = read("a.docx", document)
    assert texts(contents) == ["The budget is 3M."]
    assert contents.unread == ['Struck-out text was left out: "2M", "1M".']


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
