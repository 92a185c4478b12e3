import pytest

from language.blocks import Kind
from language.editions.alignment import align
from language.editions.entries import Entry, Relation
from tests.language.editions.documents import aligned, pairs

VALUE, SAME, WORDING, STAMP = Relation.VALUE, Relation.SAME, Relation.WORDING, Relation.STAMP


def test_rows_and_columns_are_matched_in_any_order():
    found = aligned(
        "Service,Fee,Minutes\nCut,£20,30\nPerm,£60,90\nShave,£9,15",
        "Service,Minutes,Fee\nTint,45,£35\nPerm,90,£65\nCut,30,£20",
    )
    assert pairs(found, VALUE) == [("£60", "£65")]
    assert {found.later[at].row for at in found.added} == {"Tint"}
    assert {found.earlier[at].row for at in found.dropped} == {"Shave"}
    assert (found.kept, found.restated, found.unchanged) == (2 / 3, 2 / 3, 3 / 4)


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("£2.5", "£2.50", SAME),
        ("2025-03-04", "4 March 2025", SAME),
        ("Ana", "Ben", VALUE),
        ("A+", "A-", VALUE),
        ("10 to 4", "10 to 5", VALUE),
        ("up to 5 kg", "up to 8 kg", VALUE),
        ("45", "45 min", WORDING),
        ("Dr Patel", "Dr Anita Patel", WORDING),
    ],
)
def test_cells_are_compared_by_value(old, new, relation):
    (link,) = align(*([Entry(text, Kind.CELL, (), "Detail", "Thing")] for text in (old, new))).links
    assert link.relation == relation


def test_a_new_remark_is_for_the_judge():
    table = "Job,Openings,Comment\nCook,1,{}\nPorter,2,Nights are putting people off"
    found = aligned(table.format("Four CVs were sent so far"), table.format("The chair has still to read them"))
    assert not pairs(found, VALUE)
    assert len(pairs(found, WORDING)) == 1


def test_a_column_that_dates_the_table_is_no_change_but_a_deadline_is():
    table = "Item,Fee,As of,Valid until\nCut,£20,{0},{1}\nPerm,£60,{0},{1}"
    found = aligned(table.format("1 May 2024", "30 April 2025"), table.format("1 May 2025", "30 April 2026"))
    assert set(pairs(found, STAMP)) == {("1 May 2024", "1 May 2025")}
    assert set(pairs(found, VALUE)) == {("30 April 2025", "30 April 2026")}


def test_a_renamed_column_is_known_by_its_values():
    found = aligned("Item,Cost\nCut,£20\nPerm,£60\nTint,£35", "Item,Price\nCut,£20\nPerm,£65\nTint,£35")
    assert pairs(found, VALUE) == [("£60", "£65")]


def test_a_new_year_s_column_does_not_replace_an_old_year_s():
    found = aligned("Site,2023,2024\nLeeds,10,12\nYork,7,8", "Site,2024,2025\nLeeds,12,15\nYork,8,9")
    assert not pairs(found, VALUE)
    assert len(pairs(found, SAME)) == 2


def test_renumbered_rows_go_by_their_names():
    found = aligned("No,Dish,Price\n1,Soup,£5\n2,Pie,£9\n3,Tart,£6", "No,Dish,Price\n1,Olives,£3\n2,Soup,£5\n3,Pie,£10")
    assert pairs(found, VALUE) == [("£9", "£10")]


def test_two_people_with_one_surname_are_two_rows():
    found = aligned('Name,Desk\n"Smith, Jo",12\n"Wu, Al",14', 'Name,Desk\n"Smith, Ed",31\n"Wu, Al",14')
    assert not pairs(found, VALUE)


def test_tables_with_the_same_rows_are_told_apart_by_their_headings():
    def page(title, *sections):
        tables = (f"## {name}\n\n| Ticket | Price |\n|-|-|\n| Adult | {price} |\n\n" for name, price in sections)
        return f"# {title}\n\n{''.join(tables)}"

    old, new = page("2024", ("Weekday", "£8"), ("Weekend", "£10")), page("2025", ("Weekend", "£11"), ("Weekday", "£8"))
    assert pairs(aligned(old, new, "a.md"), VALUE) == [("£10", "£11")]


def test_prose_is_aligned_by_its_words_and_its_place():
    found = aligned(
        "Adopted in May 2023.\n\nWe dig under licence. Hats are worn. The clamp release fee is $150. "
        "Finds go to the washing shed each evening. Do not feed the otters. Lunch is at one.",
        "Adopted in May 2025.\n\nWe dig under licence. Hats are worn. The clamp release fee is $250. "
        "Finds go to the new store each evening. Lunch is at one. Bulky items are left behind Block 4.",
        "a.txt",
    )
    assert pairs(found, VALUE) == [("The clamp release fee is $150.", "The clamp release fee is $250.")]
    assert [old[:8] for old, _ in pairs(found, WORDING)] == ["Adopted ", "Finds go"]
    assert [found.earlier[at].text for at in found.dropped] == ["Do not feed the otters."]
    assert [found.later[at].text for at in found.added] == ["Bulky items are left behind Block 4."]


def test_sentences_that_differ_only_in_figures_are_not_taken_for_one_another():
    rules = "Hats are worn. Gates are shut. Boots are cleaned. {} Lunch is at one. Tea is at four."
    old, new = "Kiln 1 fires at 900 degrees. Kiln 2 fires at 950 degrees.", "Kiln 3 fires at 990 degrees."
    assert not pairs(aligned(rules.format(old), rules.format(new), "a.txt"), VALUE)
    assert not pairs(aligned(rules.format("Kiln 1 fires at 900 degrees."), rules.format(new), "a.txt"), VALUE)
