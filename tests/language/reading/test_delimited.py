import csv
import io

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from language.limits import MAX_CELLS
from language.reading.files import read_file
from memory.errors import RefusalError, TooLargeError

CLEAN = "Project,Lead,Budget\nAtlas,Zoë Müller,£1200\nBorealis,Sam,£300\n"
TABLE = "| Project | Lead | Budget |\n| --- | --- | --- |\n| Atlas | Zoë Müller | £1200 |\n| Borealis | Sam | £300 |"


def text_of(source, encoding="utf-8"):
    return read_file("table.csv", source.encode(encoding)).parts[0].text


def column(header, *cells):
    source = f"Name;{header}\n" + "".join(f"row;{cell}\n" for cell in cells)
    contents = read_file("table.csv", source.encode())
    return [line.split("|")[2].strip() for line in contents.parts[0].text.split("\n")[2:]], contents.unread


@pytest.mark.parametrize(
    "source",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " ,  "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", ",,"),
        CLEAN + "Project,Lead,Budget\n",
        "sep=~\n" + CLEAN.replace(",", "~"),
    ],
)
def test_separators_padding_and_empty_rows_make_no_difference(source):
    assert text_of(source) == TABLE


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_makes_no_difference(encoding):
    assert text_of(CLEAN, encoding) == TABLE


def test_a_title_becomes_a_heading_and_notes_become_paragraphs():
    source = f"Projects\nExported:,2025-03-04\nOwner:,Ada\n\n{CLEAN}\nAll budgets are before tax.\n"
    assert text_of(source) == f"# Projects\n\nOwner: Ada\n\n{TABLE}\n\nAll budgets are before tax."


def test_a_second_table_keeps_its_own_header():
    assert text_of(f"{CLEAN}\nStaff\nName,Age\nAda,41\n").endswith(
        "# Staff\n\n| Name | Age |\n| --- | --- |\n| Ada | 41 |"
    )


def test_short_rows_are_padded_and_pipes_escaped():
    assert text_of("Name,Size,Note\nA,1\nB,2,x|y\n").endswith("| A | 1 |  |\n| B | 2 | x\\|y |")


def test_labels_with_values_are_not_taken_for_a_header():
    assert text_of("Budget,1200\nDeadline,2025-03-03\n") == "- Budget: 1200\n- Deadline: 3 March 2025"


def test_a_table_with_no_header_keeps_its_first_row_and_says_so():
    contents = read_file("table.csv", b"Atlas,Ada,12\nBorealis,Sam,30\n")
    assert "| Atlas | Ada | 12 |\n| Borealis" in contents.parts[0].text
    assert "no header row" in contents.unread[0]


@pytest.mark.parametrize(
    "cell",
    [
        "2025-03-04",
        "2025/3/4",
        "04.03.2025",
        "4-Mar-25",
        "March 4th, 2025",
        "Tue 4 Mar 2025",
        "2025-03-04 00:00:00",
        "20250304",
    ],
)
def test_a_date_is_spelled_one_way(cell):
    assert column("Start date", cell, cell) == (["4 March 2025"] * 2, [])


def test_the_column_decides_whether_the_day_or_the_month_comes_first():
    assert column("Due", "04/03/2025", "17/03/2025")[0] == ["4 March 2025", "17 March 2025"]
    assert column("Due", "04/03/2025", "03/17/2025")[0] == ["3 April 2025", "17 March 2025"]


@pytest.mark.parametrize("others", [[], ["17/03/2025", "03/17/2025"]])
def test_an_ambiguous_date_stays_as_typed_and_is_reported(others):
    cells, unread = column("Due", "04/03/2025", *others)
    assert cells[0] == "04/03/2025"
    assert "04/03/2025 could be day/month or month/day" in unread[0]


@pytest.mark.parametrize("cell", ["1.2.10", "20250304", "10.0.0.1", "007", "612 345 678", "31/02/2025", "(3)"])
def test_codes_that_look_like_dates_or_amounts_are_left_alone(cell):
    assert column("Code", cell) == ([cell], [])


def test_decimal_commas_become_points():
    assert column("Cost", "1.234,50 €", "12,5", "1.200", "(3,25)") == (["1,234.50 €", "12.5", "1,200", "-3.25"], [])


def test_an_ambiguous_number_stays_as_typed_and_is_reported():
    cells, unread = column("Cost", "1.234", "17")
    assert cells == ["1.234", "17"]
    assert "1.234 could have thousands or decimals" in unread[0]


def test_a_spreadsheet_serial_is_a_date_only_under_a_header_that_says_so():
    assert column("Start date", "45720")[0] == ["4 March 2025"]
    assert column("Spend to date", "45720")[0] == ["45720"]


def test_an_accountants_loss_gets_a_minus_sign():
    assert column("Profit", "120", "(3400)", "75-")[0] == ["120", "-3400", "-75"]


@pytest.mark.parametrize(
    ("top", "header"),
    [
        ("Details,,Revenue,\nName,Lead,Q1,Q2", "| Name | Lead | Revenue Q1 | Revenue Q2 |"),
        ("Name,Lead,Cost,Mass\n,,EUR,[kg]", "| Name | Lead | Cost (EUR) | Mass (kg) |"),
    ],
)
def test_a_header_of_two_rows_becomes_one(top, header):
    assert text_of(f"{top}\nAtlas,Ada,1,2\n").split("\n")[::2] == [header, "| Atlas | Ada | 1 | 2 |"]


def test_rows_are_labelled_by_a_name_rather_than_a_price():
    assert text_of("Price,Product\n$3.50,Tea\n").endswith("| Tea | $3.50 |")


def test_an_open_quote_is_refused_with_its_line():
    with pytest.raises(RefusalError, match="Line 2 has a quotation mark"):
        text_of('Name,Note\nA,"open\nB,fine\n')


def test_too_many_cells_are_refused():
    with pytest.raises(TooLargeError, match="cells"):
        text_of("a,b,c,d\n" * (MAX_CELLS // 4 + 1))


WORDS = st.from_regex(r'[A-Zé][a-zü]{1,6}(, [a-z]{2,5}|; [a-z]{2}| "[a-z]{2}")?', fullmatch=True)


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.lists(WORDS, min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_every_cell_survives_however_the_table_is_saved(rows, separator, line_end, encoding):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, lineterminator=line_end).writerows([["KEY", "LEFT", "RIGHT"], *rows])
    assert text_of(saved.getvalue(), encoding).split("\n")[2:] == [f"| {' | '.join(row)} |" for row in rows]
