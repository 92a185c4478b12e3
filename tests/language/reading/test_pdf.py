import io

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from language.blocks import Kind
from language.limits import MAX_PAGES
from language.reading.files import read_file
from memory.errors import RefusalError, TooLargeError
from tests.language.reading.blocks import cells, headings_over, texts

STYLES = getSampleStyleSheet()


def drawn(*pages, **options):
    """Each page is a list of (x, y, text)."""
    saved = io.BytesIO()
    canvas = Canvas(saved, **options)
    for page in pages:
        for x, y, text in page:
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return read_file("a.pdf", saved.getvalue())


def lines(*texts, x=72):
    return [(x, 700 - 14 * index, text) for index, text in enumerate(texts)]


def typeset(*story):
    def furnish(canvas, document):
        canvas.drawString(72, 810, "Atlas quarterly report")
        canvas.drawString(72, 30, f"Confidential, page {document.page}")

    saved = io.BytesIO()
    SimpleDocTemplate(saved).build(list(story), onFirstPage=furnish, onLaterPages=furnish)
    return read_file("a.pdf", saved.getvalue())


def test_paragraphs_come_back_whole_across_pages_and_running_headers_are_read_once():
    paragraphs = [" ".join(f"Kiln {n}{m} was inspected by Ada Okafor in March." for m in range(9)) for n in range(18)]
    story = [Paragraph("Atlas", STYLES["Title"]), Paragraph("Kilns", STYLES["Heading2"])]
    story += [Paragraph(text, STYLES["BodyText"]) for text in paragraphs]
    contents = typeset(*story)
    assert texts(contents, Kind.PARAGRAPH) == [*paragraphs, "Atlas quarterly report", "Confidential"]
    assert headings_over(contents, paragraphs[-1]) == ("Atlas", "Kilns")


def test_a_word_broken_at_a_line_end_is_mended_and_a_compound_keeps_its_hyphen():
    page = lines("The board approved the new manage-", "ment plan, which has a strong long-", "term focus.")
    assert (
        drawn(page).parts[0].text == "The board approved the new management plan, which has a strong long-term focus."
    )


def test_columns_are_read_one_after_the_other():
    page = lines("The kiln in Leeds was", "built in 1998.") + lines("The mill in York was", "sold in 2004.", x=320)
    assert drawn(page).parts[0].text == "The kiln in Leeds was built in 1998.\n\nThe mill in York was sold in 2004."


def test_a_table_of_contents_is_dropped_and_a_menu_with_dots_is_not():
    contents = drawn(lines("Drinks . . . . . . . . 2"), lines("Drinks", "Tea . . . . . . . . 3", "Cocoa ......... 4"))
    assert cells(contents) == [("Tea", "", "3"), ("Cocoa", "", "4")]


def test_a_superscript_stays_apart_from_its_number():
    text = "The plot is 900<super>2</super> or 10<super>-12</super> of the CO<sub>2</sub> site."
    assert "The plot is 900² or 10⁻¹² of the CO2 site." in texts(typeset(Paragraph(text)))


@pytest.mark.parametrize("shift", [0, 0.3, 0.9])
def test_bold_that_is_made_by_printing_twice_is_read_once(shift):
    page = [(72 + shift * times, 700, "The full bill is 1100 dollars.") for times in range(2)]
    assert texts(drawn(page)) == ["The full bill is 1100 dollars."]


def test_struck_words_are_named_and_underlined_ones_are_read():
    contents = typeset(Paragraph("The <u>fee</u> is <strike>40 euros</strike> 55 euros."))
    assert "The fee is 55 euros." in texts(contents)
    assert contents.unread == ['Struck-out text was left out: "40 euros".']


def test_a_merged_cell_of_a_ruled_table_counts_in_each_of_its_rows():
    rows = [["Kiln", "Site", "Heat"], ["Big", "Leeds", "900"], ["Small", "", "700"]]
    style = [("GRID", (0, 0), (-1, -1), 1, "black"), ("SPAN", (1, 1), (1, 2))]
    assert ("Small", "Site", "Leeds") in cells(typeset(Table(rows, style=style)))


def test_what_was_typed_into_a_form_is_read():
    saved = io.BytesIO()
    canvas = Canvas(saved)
    canvas.drawString(72, 700, "Booking form")
    canvas.acroForm.textfield(name="guest", tooltip="Guest", value="Ada Okafor", x=72, y=600)
    canvas.showPage()
    canvas.save()
    assert cells(read_file("a.pdf", saved.getvalue())) == [("Guest", "", "Ada Okafor")]


def test_bullets_become_a_list():
    assert drawn(lines("• first point", "• second point")).parts[0].text == "- first point\n- second point"


@pytest.mark.parametrize("style", [[("GRID", (0, 0), (-1, -1), 1, "black")], []])
def test_a_table_that_spans_pages_is_one_table_with_or_without_rules(style):
    rows = [["Kiln", "Site"], *([f"Kiln {number}", "Leeds"] for number in range(60))]
    contents = typeset(Table(rows, colWidths=120, style=style, repeatRows=1))
    assert cells(contents) == [(kiln, "Site", site) for kiln, site in rows[1:]]


def test_a_page_with_no_text_is_reported():
    assert drawn(lines("Ada leads Atlas."), []).unread == ["Page 2 has no text: it may be a scan."]


def test_a_pdf_with_no_text_at_all_is_refused():
    with pytest.raises(RefusalError, match="OCR"):
        drawn([])


def test_a_protected_pdf_is_refused():
    with pytest.raises(RefusalError, match="password"):
        drawn(lines("Secret."), encrypt="word")


def test_too_many_pages_are_refused():
    with pytest.raises(TooLargeError, match="pages"):
        drawn(*[[]] * (MAX_PAGES + 1))
