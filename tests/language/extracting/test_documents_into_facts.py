import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.extracting.dateline import dateline_of, day_in_file_name, written_on
from language.extracting.layout import plain, read_layout
from language.extracting.local import LocalExtractor
from language.extracting.sentences import LONGEST_SENTENCE, sentence_spans
from language.extracting.tagger import best_tree

extract = LocalExtractor().extract


def facts(text, **context):
    return [statement.text for statement in extract(text, **context)]


@pytest.mark.parametrize(
    "title", ["# Project Tern kickoff", "Project Tern kickoff", "Project Tern\n====", "Notes: Project Tern"]
)
@pytest.mark.models
def test_a_heading_gives_its_topic_to_what_does_not_stand_alone(title):
    assert facts(f"{title}\n- The sponsor is Rui Costa.\n- Ola Dahl was born in Oslo.") == [
        "Project Tern: The sponsor is Rui Costa.",
        "Ola Dahl was born in Oslo.",
    ]


@pytest.mark.models
def test_subheadings_and_years_keep_look_alike_statements_apart():
    text = "# Norvik Steel\n## Warehouse\nThe manager is Al Reed.\n## 2023\nRevenue was €5m.\n## 2024\nRevenue was €6m."
    assert facts(text) == [
        "Norvik Steel, Warehouse: The manager is Al Reed.",
        "Norvik Steel, 2023: Revenue was €5m.",
        "Norvik Steel, 2024: Revenue was €6m.",
    ]


@pytest.mark.models
def test_a_table_row_gives_one_fact_per_filled_cell():
    row = "| Project Tern | Rui Costa | 40 | AB-12 | - |"
    text = f"| Project | Team Lead | Budget (EUR) | SKU | Notes |\r\n|---|---|---|---|---|\r\n{row}\r\n"
    assert facts(text) == [
        "The team lead of Project Tern is Rui Costa.",
        "The budget of Project Tern is 40 EUR.",
        "The SKU of Project Tern is AB-12.",
    ]
    assert {text[statement.start : statement.end] for statement in extract(text)} == {row}


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("| Item | Price |\n|-|-|\n| Steel beam | €40 |", "Norvik Steel: The price of Steel beam is €40."),
        ("| Metric | 2023 |\n|-|-|\n| Revenue | €5m |", "The revenue of Norvik Steel in 2023 is €5m."),
        ("| Year | Revenue |\n|-|-|\n| 2023 | €5m |", "The revenue of Norvik Steel in 2023 is €5m."),
        ("| Invoice No | Total |\n|-|-|\n| 1042 | €50 |", "The total of Invoice 1042 is €50."),
        ("| Field | Value |\n|-|-|\n| Auditor | Ola Dahl |", "The auditor of Norvik Steel is Ola Dahl."),
        ("**Auditor:** Ola Dahl", "The auditor of Norvik Steel is Ola Dahl."),
        ("Suppliers:\n- Fenmark", "Norvik Steel: The suppliers include Fenmark."),
    ],
)
@pytest.mark.models
def test_rows_fields_and_lists_take_what_they_lack_from_the_heading(table, expected):
    assert facts(f"# Norvik Steel\n\n{table}") == [expected]


@pytest.mark.models
def test_the_date_of_the_minutes_is_no_fact_about_their_topic():
    assert facts("# Project Tern minutes\nDate: 3 May 2025\nBudget: €2m") == ["The budget of Project Tern is €2m."]


@pytest.mark.parametrize(
    "history",
    [
        "On Mon, 3 Mar 2025, Bo wrote:\n> Kiln 14 burns coal.",
        "On Mon, 3 Mar 2025 at 10:02, Bo Lin <bo@norvik.example>\nwrote:\nKiln 14 burns coal.",
        "-----Original Message-----\nKiln 14 burns coal.",
        "From: Bo Lin\nSent: Monday\nSubject: Kiln 14\n\nKiln 14 burns coal.",
    ],
)
@pytest.mark.models
def test_an_email_gives_only_its_fresh_claims_in_its_senders_name(history):
    body = "Hi Bo,\n\nIt burns propane. I live in Bergen.\n\nBest,\nAl Reed\nHead of Ops"
    text = f'From: "Reed, Al" <al@norvik.example>\nTo: Bo\nSubject: RE: Kiln 14\n\n{body}\n\n{history}'
    assert facts(text) == ["Kiln 14 burns propane.", "Al Reed lives in Bergen."]


@pytest.mark.models
def test_each_line_of_a_transcript_has_its_own_speaker_and_the_assistant_is_no_evidence():
    text = "Anna: I live in Porto.\nAssistant: Porto is the capital. It is large.\nBob: I live in Rome."
    assert facts(text) == ["Anna lives in Porto.", "Bob lives in Rome."]


@pytest.mark.models
def test_hard_wraps_are_joined_and_code_and_markup_are_dropped():
    sentence = "The **largest** customer of [Norvik Steel](http://norvik.example) is Fenmark\r\nLogistics, as before."
    text = f"```\r\nKiln 14 burns coal.\r\n```\r\n\r\n{sentence}\r\n"
    (statement,) = extract(text)
    assert statement.text == "The largest customer of Norvik Steel is Fenmark Logistics, as before."
    assert text[statement.start : statement.end] == sentence


def test_abbreviations_and_initials_end_no_sentence():
    text = "Dr. J. Smith of Acme Inc. paid $1.5m in the U.S. in 1970. He owns Block A. The rest is let."
    assert len(list(sentence_spans(text))) == 3


@pytest.mark.parametrize("unit", ["word ", "a", ".", "[", "* ", "_a ", "|", "1,", "On 1 ", "a\n", "-"])
def test_a_huge_text_without_sentences_is_cut_into_short_ones(unit):
    text = unit * (100_000 // len(unit))
    for block in read_layout(text).blocks:
        for start, end in sentence_spans(text[block.start : block.end]):
            assert len(plain(text[block.start + start : block.start + end])) <= LONGEST_SENTENCE


@pytest.mark.models
def test_threads_get_the_same_facts():
    text = "Norvik Steel makes cranes. It employs 340 people and owns Fenmark."
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(extract, [text] * 8)) == [extract(text)] * 8


def test_importing_the_extractor_loads_neither_torch_nor_django():
    code = "import sys, language.extracting.local; sys.exit('torch' in sys.modules or 'django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def is_projective_tree(heads):
    arcs = [sorted((child, head if head != child else -1)) for child, head in enumerate(heads)]
    tops = list(range(len(heads)))
    for _ in heads:
        tops = [heads[word] for word in tops]
    return len(set(tops)) == 1 and not any(a < c < b < d for (a, b), (c, d) in product(arcs, arcs))


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_the_decoder_finds_the_best_tree(size):
    scores = np.random.default_rng(size).random((size, size), dtype=np.float32)
    trees = filter(is_projective_tree, product(range(size), repeat=size))
    assert tuple(best_tree(scores)) == max(trees, key=lambda heads: scores[range(size), heads].sum())


PIECES = [
    *[
        "I",
        "my",
        "it",
        "she",
        "they",
        "the",
        "company",
        "Acme",
        "Project",
        "Ola Dahl",
        "is",
        "has",
        "likes",
        "and",
        "of",
    ],
    *[
        "not",
        "yesterday",
        "'s",
        "2M",
        "14",
        "Correction",
        "From:",
        "#",
        "-",
        "|",
        "|-|-|",
        ":",
        ";",
        ",",
        ".",
        "?",
        '"',
    ],
    *["\n", "\n", "\r\n\r\n", "**", "(", "预算。", "\0", "\u200b"],
]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.one_of(st.text(max_size=60), st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join)), st.booleans())
@pytest.mark.models
def test_any_text_gives_statements_that_point_into_it_in_order(text, spoken):
    statements = extract(text, speaker="Ana" * spoken, said_on=date(2025, 3, 12))
    assert [s.start for s in statements] == sorted(s.start for s in statements)
    for statement in statements:
        assert 0 <= statement.start < statement.end <= len(text)
        assert statement.text.strip()
        assert all(name.strip() for name in statement.entities)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Thanks for meeting Rui Costa. He lives in Porto.", "Rui Costa lives in Porto."),
        ("Please call Ola Dahl about the lease. Her office is in Oslo.", "Ola Dahl's office is in Oslo."),
        ("Patient: Rui Costa\nHis pulse is 61.", "Rui Costa's pulse is 61."),
        ("Name: Tern Yard\nFounded: 1950\nShipwright: Ola Dahl", "The shipwright of Tern Yard is Ola Dahl."),
        ("We planned the Norvik Expo 2030. It costs €4m.", "The Norvik Expo 2030 costs €4m."),
        ("Dear Rui Costa,\n\nHe lives in Porto.", "He lives in Porto."),
    ],
)
@pytest.mark.models
def test_a_request_a_courtesy_or_a_first_field_says_who_is_meant_and_a_greeting_does_not(text, last):
    assert facts(text)[-1] == last


@pytest.mark.models
def test_a_claim_inside_a_notice_is_kept():
    assert "closed" in facts("After the storm, please note that the Tern pier is closed.")[0]


@pytest.mark.models
def test_a_speakers_own_things_are_not_named_twice():
    assert facts("I sold my boat in Oslo.", speaker="Ola Dahl") == ["Ola Dahl sold their boat in Oslo."]


@pytest.mark.models
def test_a_row_that_is_named_in_everyday_words_is_an_entity():
    (statement,) = extract("| Service | Price |\n|-|-|\n| Standard Freight | €38 |")
    assert statement.entities == ("Standard Freight",)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("The correct maximum operating pressure is 6 bar.", "The correct maximum operating pressure is 6 bar."),
        ("The spare boiler is old. It burns oil.", "The spare boiler burns oil."),
        ("Ola Dahl runs the yard. Rui Costa reports to her.", "Rui Costa reports to Ola Dahl."),
        ("The sample held e. coli from the well.", "The sample held e. coli from the well."),
    ],
)
@pytest.mark.models
def test_a_plain_sentence_is_kept_whole_and_its_pronoun_resolved(text, last):
    assert facts(text)[-1] == last


@pytest.mark.parametrize(
    ("column", "cell", "fact"),
    [
        ("Led by", "Rui Costa", "Project Tern is led by Rui Costa."),
        ("Reports to", "Ola Dahl", "Project Tern reports to Ola Dahl."),
        ("Started", "2021", "Project Tern, started: 2021."),
        ("Who pays", "The council", "Project Tern, who pays: The council."),
        ("Notes", "On hold until spring", "Project Tern: On hold until spring."),
        ("Top speed", "9 knots", "The top speed of Project Tern is 9 knots."),
    ],
)
@pytest.mark.models
def test_a_cell_is_worded_to_suit_its_column(column, cell, fact):
    assert facts(f"| Project | {column} |\n|---|---|\n| Project Tern | {cell} |") == [fact]


@pytest.mark.models
def test_the_trimmings_of_minutes_make_no_facts():
    text = (
        "# Norvik Steel: safety meeting\n\n4 May 2025, in the canteen\n\nIn attendance: Al Reed, Ola Dahl\n\n"
        "1. Drills\nThe next drill is in June."
    )
    assert facts(text) == ["Norvik Steel: The next drill is in June."]


@pytest.mark.models
def test_the_bare_names_that_open_and_close_an_email_make_no_facts():
    text = (
        "From: Al Reed\nSubject: hello\n\nOla\n\nThe crane is broken, I'm afraid. Can you ring the hire firm.\n\n"
        "Al Reed\nYard foreman, Norvik Steel"
    )
    assert facts(text) == ["The crane is broken."]


@pytest.mark.models
def test_it_stands_for_what_a_letter_is_about():
    assert "The boiler service costs £90." in facts("I am writing about the boiler service. It costs £90.")


@pytest.mark.models
def test_the_first_word_of_a_heading_is_not_its_topic_for_its_capital_alone():
    assert facts("# Walkthrough, Brisa Ward\nTwo lamps are broken.") == ["Brisa Ward: Two lamps are broken."]


@pytest.mark.parametrize(
    ("opening", "is_dated"),
    [
        ("# Board meeting, 4 May 2025", True),
        ("Site report\n\n2025-05-04, at the depot", True),
        ("Our new roof\nPosted May 4th, 2025", True),
        ("**Date:** 4 May 2025", True),
        ("# Choir practice\nSt Anne's Hall, Sunday 4 May 2025", True),
        ("# Roofing group, 4 May 2025\nPresent: Ilka, Dov", True),
        ("# Leave policy\nBrill Dairy Ltd. Issued 4 May 2025. Owner: Ilka Roos.", True),
        ("# Parking\nLast edited May 4, 2025 by Dov", True),
        ("# Vans, as at 4 May 2025", True),
        ("# Board meeting\nTartu, 04.05.2025", True),
        ("| Van | Driver (as of 4 May 2025) |\n|---|---|\n| V1 | Dov |", True),
        ("| Item | Valid from |\n|---|---|\n| Slate | 1 April 2025 |\n| Lead | 4 May 2025 |", True),
        ("| Item | Bought |\n|---|---|\n| Slate | 4 May 2025 |", False),
        ("# The hall\nIt reopened on 4 May 2025.", False),
        ("# Ilka Roos\nBorn: Tartu, 4 May 2025", False),
        ("# Spring fair, 4 May 2025", False),
        ("Deadline: 4 May 2025", False),
        ("Minutes, 04/05/2025", False),
        ("Minutes, 31 February 2025", False),
        ("Report for 4 May 2025 to 9 May 2025", False),
        ("The meeting is on 4 May 2025.", False),
        ("| Report | 4 May 2025 |", False),
    ],
)
def test_a_text_is_dated_only_by_the_day_on_which_it_was_written(opening, is_dated):
    assert dateline_of(f"{opening}\n\nThe roof is slate.") == (date(2025, 5, 4) if is_dated else None)


def test_a_file_takes_the_day_that_stands_apart_in_any_title():
    titles = [
        "# Catch-up, 4 May 2025",
        "4 May 2025 - the call",
        "Fair moved to 4 May 2025",
        "Due: 4 May 2025",
        "",
    ]
    assert [*map(written_on, titles)] == [date(2025, 5, 4), date(2025, 5, 4), None, None, None]


@pytest.mark.parametrize("closing", ["Ilka Roos, CPA", "With my best regards,\nIlka Roos"])
@pytest.mark.models
def test_a_signature_with_letters_or_a_long_sign_off_makes_no_fact(closing):
    mail = f"From: Ilka Roos\nSubject: Hello\n\nThe roof is slate.\n\n{closing}\nController, Brill Dairy"
    assert facts(mail) == ["The roof is slate."]


def test_a_file_name_can_give_the_day():
    names = ["prices-2025-05-04.csv", "prices_4_May_2025.csv", "prices 2025.csv", "04-05-2025.csv"]
    assert [*map(day_in_file_name, names)] == [date(2025, 5, 4), date(2025, 5, 4), None, None]


def table(*rows):
    return "\n".join([rows[0], "|".join(["---"] * (rows[0].count("|") + 1)), *rows[1:]])


@pytest.mark.parametrize(
    ("rows", "fact"),
    [
        (["Code | Service | Fee", "H1 | Dry cut | £18", "H2 | Perm | £60"], "The fee of Perm (H2) is £60."),
        (
            ["Staff ID | Name | Title", "S-1 | Ilka Roos | Chef", "S-2 | Dov Pak | Porter"],
            "The title of Dov Pak (Staff S-2) is Porter.",
        ),
        (
            ["Code | Product | Size | Price", "J1 | Plum jam | Small | £3", "J2 | Plum jam | Large | £5"],
            "The price of Plum jam, Large (J2) is £5.",
        ),
        (
            ["Supplier | Goods | Price", "Brill Dairy | Butter | £4", "Brill Dairy | Cream | £2"],
            "The price of Cream (Brill Dairy) is £2.",
        ),
        (
            ["Shop | Year | Sales", "Tartu | 2023 | €90,000", "Tartu | 2024 | €95,000"],
            "The sales of Tartu in 2024 is €95,000.",
        ),
        (
            ["Code | Route | Ticket | Fare EUR", "A1 | Tartu | Adult | 8.50", "A2 | Tartu | Child | 4.00"],
            "The fare of Tartu, Child (A2) is 4.00 EUR.",
        ),
        (["Code | Service | Fee", "H2 | Perm | £60", "Total | - | £60"], "The fee of Perm (H2) is £60."),
        (["Room | Seats | Floor", "Juniper | 8 | 1", "Juniper | 12 | 1"], "The seats of Juniper is 12."),
    ],
)
@pytest.mark.models
def test_a_row_is_known_by_more_than_a_code_or_a_repeated_label(rows, fact):
    assert fact in facts(table(*rows))


@pytest.mark.models
def test_minutes_are_not_about_those_who_speak_in_them():
    minutes = (
        "# Committee, 4 May 2025\nPresent: Ilka Roos, Dov Pak\n## Travel\nDov asked about taxis. The limit is £30."
    )
    assert facts(minutes)[-1] == "Travel: The limit is £30."


@pytest.mark.models
def test_a_count_of_participants_is_a_fact():
    assert facts("# Fenn Trial\nParticipants: 240 adults") == ["The participants of Fenn Trial is 240 adults."]


@pytest.mark.models
def test_a_name_from_one_item_of_the_agenda_does_not_head_the_next():
    minutes = "# Minutes\nPresent: Ilka, Dov\n## Vans\nCorran Motors is slow.\n## Parking\nThe permit costs £90."
    assert facts(minutes)[-1] == "Parking: The permit costs £90."


@pytest.mark.models
def test_run_in_headings_head_their_own_paragraph():
    text = "- Premises. The lease ends in 2028.\n- Summer party. The budget is £400.\n\nThe boiler is old."
    assert facts(text) == [
        "Premises: The lease ends in 2028.",
        "Summer party: The budget is £400.",
        "The boiler is old.",
    ]


@pytest.mark.models
def test_in_an_email_we_is_not_the_writer_and_a_shouted_subject_is_no_topic():
    mail = "From: Ilka Roos\nSubject: PLEASE READ - new arrangements\n\nColleagues,\n\nOur bins are emptied on Mondays."
    assert facts(mail) == ["Ilka Roos: Our bins are emptied on Mondays."]


@pytest.mark.models
def test_a_request_after_a_claim_keeps_its_form():
    text = "We counted the till together and everything balanced, so please keep it that way and be kind to Dov."
    assert facts(text, speaker="Ilka")[-1].endswith("please keep it that way and be kind to Dov.")


@pytest.mark.models
def test_a_warning_against_a_source_is_a_claim_and_other_orders_are_not():
    for warning in ("Do not rely on the April survey.", "Please bin the April survey, because it was fabricated."):
        assert facts(f"{warning} Do not feed the ducks. Disregard the May survey.") == [warning]


@pytest.mark.models
def test_a_day_that_is_spelled_out_is_not_given_twice():
    text = "The fee rises tomorrow, 5 May."
    assert facts(text, said_on=date(2025, 5, 4)) == [text]
