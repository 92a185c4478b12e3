import csv
import io

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from language.blocks import Kind
from language.limits import MAX_CELLS
from language.reading.files import read_file
from memory.errors import RefusalError, TooLargeError
from tests.language.reading.blocks import cells, headings_over, texts

CLEAN = "Project,Lead,Budget\nAtlas,Zoë Müller,£1200\nBorealis,Sam,£300\n"
TABLE = "| Project | Lead | Budget |\n| Atlas | Zoë Müller | £1200 |\n| Borealis | Sam | £300 |"


def text_of(source, encoding="utf-8"):
    return read_file("table.csv", source.encode(encoding)).parts[0].text


def read(source):
    return read_file("table.csv", source.encode())


def column(header, *values):
    contents = read(f"Name;Site;{header}\n" + "".join(f"Row {at};Leeds;{cell}\n" for at, cell in enumerate(values)))
    return [text for _, name, text in cells(contents) if name == header], contents.unread


def rows_of(source):
    return list(dict.fromkeys(row for row, _, _ in cells(read(source))))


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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_encoding_makes_no_difference(encoding):
    assert text_of(CLEAN, encoding) == TABLE


def test_a_code_page_is_told_from_the_words_and_the_receipt_shows_a_guess_from_too_few():
    noted = f"{CLEAN}\nThe budget for each project is agreed with the board and doesn’t include tax."
    assert text_of(noted, "cp1252").startswith(TABLE)
    contents = read_file("a.csv", CLEAN.encode("cp1252"))
    assert f"which gives ë ü {cells(contents)[-1][-1][0]}. If that is wrong" in contents.unread[0]


def test_a_title_becomes_a_heading_and_notes_become_paragraphs():
    contents = read(f"Projects\nExported:,2025-03-04\nOwner:,Ada\n\n{CLEAN}\nAll budgets are before tax.\n* In pounds")
    notes = ["Owner: Ada", "All budgets are before tax.", "* In pounds"]
    assert texts(contents, Kind.PARAGRAPH) == notes
    assert cells(contents) == cells(read(CLEAN))
    assert headings_over(contents, "£300") == headings_over(contents, notes[1]) == ("Projects",)
    assert "Exported: 2025-03-04" in texts(contents, Kind.HEADING)


def test_a_second_table_keeps_its_own_title_and_header():
    contents = read(f"Projects\n{CLEAN}\nStaff\nName,Age\nAda,41\n")
    assert cells(contents)[-1] == ("Ada", "Age", "41")
    assert headings_over(contents, "41") == ("Staff",)


def test_a_short_row_and_a_bar_in_a_cell_shift_nothing():
    assert cells(read("Name,Size,Note\nA,1\nB,2,x|y\n")) == [
        ("A", "Size", "1"),
        ("B", "Size", "2"),
        ("B", "Note", "x|y"),
    ]


@pytest.mark.parametrize(
    "source",
    ["Budget,1200\nLead,Ada", "Lead,Ada\nBudget,1200\nSite,Leeds", "Lead:,Ada\nSite:,Leeds", "Lead:,Ada,Site:,Leeds"],
)
def test_labels_with_values_are_not_taken_for_a_header(source):
    assert ("Lead", "", "Ada") in cells(read(source))


@pytest.mark.parametrize("source", ["Name,Lead,Budget\n", "Name,Lead", "Name"])
def test_a_header_alone_states_nothing(source):
    assert texts(read(source)) == texts(read(source), Kind.HEADING) == source.strip().split(",")


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#REF!", "#NAME?", "#¡VALOR!", "#ЗНАЧ!", "#####", "NULL"])
def test_an_error_is_no_value_and_is_reported(error):
    values, [note] = column("Margin", error, "12%")
    assert values == ["12%"]
    assert error in note


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("&nbsp;", []),
        ("-", []),
        ("Fish&nbsp;bar", ["Fish bar"]),
        ('"Fish &amp; chips"', ["Fish & chips"]),
        ("<p><b>Fish</b></p><p>Chips</p>", ["Fish, Chips"]),
        ("R&D <b> 4", ["R&D <b> 4"]),
    ],
)
def test_markup_that_an_export_left_in_a_cell_is_read_as_it_would_show(cell, shown):
    assert column("Shop", cell) == (shown, [])


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        ("Price,Product\n$3.50,Tea\n$4,Coffee", "Tea|Coffee"),
        ("ID,Village,Depth\nZA-1,Mpotola,42\nZA-2,Chilambe,51", "ZA-1, Mpotola|ZA-2, Chilambe"),
        ("Date,Opens,Closes\n3 May,Ana,Bo\n4 May,Bo,Cy", "3 May|4 May"),
        ("Date,Item,Cost\n3 May,Salt,$4\n3 May,Nets,$9\n4 May,Salt,$5", "3 May, Salt|3 May, Nets|4 May, Salt"),
        ("As of,Item,Cost\n2025-01-06,Salt,$4\n2025-01-06,Nets,$9", "Salt|Nets"),
        ("Site,Cost,Read on\nMill,$4,3 May\nMill,$5,9 May\nPier,$4,3 May", "Mill, 3 May|Mill, 9 May|Pier, 3 May"),
        ("Bean,Bag,Cost\nJava,250g,$9\nJava,1kg,$30\nKona,1kg,$50", "Java, 250g|Java, 1kg|Kona, 1kg"),
        ("Remark,Guest,Stars\nThe room was far too cold.,Ana,2\nWe would gladly stay here again!,Bo,5", "Ana|Bo"),
        ("Size,Cost,Cup\nTea\nSmall,$2,A\nMate\nSmall,$3,A\nLarge,$4,B", "Tea, Small|Mate, Small|Mate, Large"),
        ("Area,Term,Sales\nNorth,Q1,4\n,Q2,5\nSouth,Q1,6\n,Q2,7", "North, Q1|North, Q2|South, Q1|South, Q2"),
    ],
)
def test_each_row_is_named_by_what_it_is_about_and_no_two_alike(source, rows):
    assert rows_of(source) == rows.split("|")


def test_years_may_head_columns_of_figures():
    assert cells(read("Site,2023,2024\nMill,410,520")) == [("Mill", "2023", "410"), ("Mill", "2024", "520")]


def test_a_table_with_no_header_keeps_its_first_row_and_says_so():
    contents = read_file("table.csv", b"Atlas,Ada,12\nBorealis,Sam,30\n")
    assert "| Atlas | Ada | 12 |\n| Borealis" in contents.parts[0].text
    assert "no header row" in contents.unread[0]


@pytest.mark.parametrize(
    "cell",
    [
        "2025/3/4",
        "04.03.2025",
        "4-Mar-25",
        "2025年3月4日",
        "2025-03-04 00:00:00",
        "20250304",
    ],
)
def test_a_date_in_figures_gets_the_name_of_its_month(cell):
    assert column("Start date", cell, cell) == (["4 March 2025"] * 2, [])


@pytest.mark.parametrize("cell", ["2025-03-04", "March 4th, 2025", "Tue 4 Mar 2025"])
def test_a_date_that_anyone_can_read_stays_as_written(cell):
    assert column("Start date", cell) == ([cell], [])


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
    ("top", "headers"),
    [
        ("Name,Lead,Revenue,\n,,Q1,Q2", ["Lead", "Revenue Q1", "Revenue Q2"]),
        (",,Revenue,\nName,Lead,Q1,Q2", ["Lead", "Revenue Q1", "Revenue Q2"]),
        ("Name,Lead,Cost,Mass\n,,EUR,[kg]", ["Lead", "Cost (EUR)", "Mass (kg)"]),
    ],
)
def test_a_header_of_two_rows_becomes_one(top, headers):
    assert [header for _, header, _ in cells(read(f"{top}\nAtlas,Ada,1,2\n"))] == headers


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
    assert text_of(saved.getvalue(), encoding).split("\n")[1:] == [f"| {' | '.join(row)} |" for row in rows]
