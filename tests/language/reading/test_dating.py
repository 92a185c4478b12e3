import io
from datetime import UTC, date, datetime

import pytest
from openpyxl import Workbook

from language.reading.files import read_file
from tests.language.reading.blocks import said

DAY = date(2025, 5, 4)
BODY = "The roof is slate.\n\n" * 8


def day_of(text, name="a.md"):
    written = read_file(name, text if isinstance(text, bytes) else text.encode()).parts[0].written_at
    return written and written.date()


@pytest.mark.parametrize(
    "opening",
    [
        "---\ncreated: 2024-01-01\nupdated: 2025-05-04T10:00\ndue: 2025-09-01\n---",
        "**Date:** 4 May 2025",
        "# Choir practice\nSt Anne's Hall, Sunday 4 May 2025",
        "# Roofing group, 4 May 2025\nPresent: Ilka, Dov",
        "MINUTES OF THE MEETING HELD ON 4TH MAY 2025 IN THE HALL",
        "# Leave policy\nBrill Dairy Ltd. Issued 4 May 2025. Owner: Ilka Roos.",
        "# Parking, 2 January 2024\n_Last edited May 4, 2025 by Dov_",
        "# Vans, as at 4 May 2025",
        "# Board meeting\nTartu, 04.05.2025",
        "# Meeting, Sunday 5/4/25",
        "# Meeting 04/05/2025\n\nThe lease ends on 30/09/2026.",
        "# News, May 2025\n\nPosted 4 May 2025",
        "# Fees\n\nEffective 4 May 2025",
        "| Van | Driver (as of 4 May 2025) |\n|---|---|\n| V1 | Dov |",
        "| Item | Valid from |\n|---|---|\n| Slate | 1 April 2025 |\n| Lead | 4 May 2025 |",
        "[2025-05-01 09:14] Dov: Hello\n[2025-05-04 09:17] Ilka: Hello",
    ],
)
def test_a_file_is_dated_by_the_day_on_which_it_was_written(opening):
    assert day_of(f"{opening}\n\n{BODY}") == DAY


@pytest.mark.parametrize(
    "line",
    [
        "# The hall\nIt reopened on 4 May 2025.",
        "# The hall\nThe licence was issued on 4 May 2025.",
        "# The hall\nAs of 4 May 2025, it seats ninety.",
        "# Ilka Roos\nBorn: Tartu, 4 May 2025",
        "# Fair moved to 4 May 2025",
        "# Our wedding\n\nSunday 4 May 2025, Alder Farm",
        "# Licences\n\n- Van, issued 4 May 2025",
        "Deadline: 4 May 2025",
        "Minutes, 31 February 2025",
        "Report for 4 May 2025 to 9 May 2025",
        "The meeting is on 4 May 2025.",
        "# Fees\n\nEffective 4 May 2999",
        "# Agenda, 4 May 2999",
        "| Item | Bought |\n|---|---|\n| Slate | 4 May 2025 |",
        "Look.\n\nOn 4 May 2025 at 10:00, Dov <dov@example.org> wrote:\n> Updated 4 May 2025",
    ],
)
def test_a_date_that_is_a_facts_value_or_still_to_come_dates_nothing(line):
    assert day_of(f"{line}\n\n{BODY}") is None


def test_a_footer_dates_a_page_and_makes_no_fact():
    page = "<h1>FAQ</h1>" + "<p>The roof is slate.</p>" * 9 + "<footer>Last updated: 4 May 2025</footer>"
    assert day_of(page, "a.html") == DAY
    assert {text for text, *_ in said(read_file("a.html", page.encode()))} == {"The roof is slate."}
    assert day_of(f"{BODY}Next meeting, 4 May 2025") is None


def test_a_sheets_title_dates_it():
    sheet = Workbook().active
    for row in (["Stock at the yard, 4 May 2025"], [], ["Item", "Count"], ["Slate", 90], ["Lead", 4]):
        sheet.append(row)
    sheet.parent.save(file := io.BytesIO())
    assert day_of(file.getvalue(), "a.xlsx") == DAY


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("prices-2025-05-04.txt", DAY),
        ("07_prices_4_May_2025.txt", DAY),
        ("scan_20250504_0930.txt", DAY),
        ("2025_05_04-minutes.txt", DAY),
        ("fees_May2025.txt", date(2025, 5, 1)),
        ("prices 2025.txt", None),
        ("04-05-2025.txt", None),
        ("invoice_120250504.txt", None),
    ],
)
def test_a_name_can_give_the_day_or_the_month(name, day):
    assert day_of(BODY, name) == day


def test_a_date_with_two_readings_is_named_in_the_receipt_unless_the_name_settles_it():
    text = f"# Minutes, 04/05/2025\n\n{BODY}"
    assert (day_of(text), day_of(text, "minutes_May.md")) == (None, DAY)
    assert "04/05/2025 could be day/month or month/day" in read_file("a.md", text.encode()).unread[0]


def test_each_entry_of_a_diary_has_its_own_day():
    text = "# Log\n\n## 28 April 2025\n\nThe pump is loud.\n\n## 4 May\n\nThe pump is quiet."
    days = [moment.date() for _, _, moment, _ in said(read_file("a.md", text.encode()))]
    assert (days, day_of(text)) == ([date(2025, 4, 28), DAY], DAY)


def test_a_file_of_today_comes_after_what_was_said_this_morning():
    before = datetime.now(UTC)
    assert read_file(f"{before.date()}.md", BODY.encode()).parts[0].written_at >= before
