import io

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from language.limits import MAX_PAGES
from language.reading.files import read_file
from memory.errors import RefusalError, TooLargeError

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
    return read_file("a.pdf", saved.getvalue()).parts[0].text


def test_paragraphs_come_back_whole_across_pages_without_running_headers():
    paragraphs = [" ".join(f"Kiln {n}{m} was inspected by Ada Okafor in March." for m in range(9)) for n in range(18)]
    story = [Paragraph("Atlas", STYLES["Title"]), Paragraph("Kilns", STYLES["Heading2"])]
    story += [Paragraph(text, STYLES["BodyText"]) for text in paragraphs]
    assert typeset(*story) == "\n\n".join(["# Atlas", "## Kilns", *paragraphs])


def test_a_word_broken_at_a_line_end_is_mended_and_a_compound_keeps_its_hyphen():
    page = lines("The board approved the new manage-", "ment plan, which has a strong long-", "term focus.")
    assert (
        drawn(page).parts[0].text == "The board approved the new management plan, which has a strong long-term focus."
    )


def test_columns_are_read_one_after_the_other():
    page = lines("The kiln in Leeds was", "built in 1998.") + lines("The mill in York was", "sold in 2004.", x=320)
    assert drawn(page).parts[0].text == "The kiln in Leeds was built in 1998.\n\nThe mill in York was sold in 2004."


def test_a_table_of_contents_is_dropped():
    assert drawn(lines("Kilns . . . . . . . . 3", "Ada leads Atlas.")).parts[0].text == "Ada leads Atlas."


def test_bullets_become_a_list():
    assert drawn(lines("• first point", "• second point")).parts[0].text == "- first point\n- second point"


@pytest.mark.parametrize("style", [[("GRID", (0, 0), (-1, -1), 1, "black")], []])
def test_a_table_that_spans_pages_is_one_table_with_or_without_rules(style):
    rows = [["Kiln", "Site"], *([f"Kiln {number}", "Leeds"] for number in range(60))]
    text = typeset(Table(rows, colWidths=120, style=style, repeatRows=1))
    assert text.split("\n") == [f"| {kiln} | {site} |" for kiln, site in [rows[0], ["---"] * 2, *rows[1:]]]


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
