import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.extracting.passages import passages_of, runs_of
from language.extracting.sentences import LONGEST_SENTENCE, sentence_spans
from language.reading.markup import blocks_of


def read(text, **how):
    return list(passages_of(text, blocks_of(text), **how))


LINES = [
    "{} {}.",
    "{}? {}! {}",
    "Thanks!",
    "On Monday the landlord wrote:",
    "# {} {}",
    "{}:",
    "- {}. {}",
    "{indent}- {}",
    "1. {} e.g. {}",
    "> {} {}.",
    "> > {}",
    "| {} | {} |",
    "|---|---|",
    "```",
    "**{}. {}** `{}`",
    '"{}. ({}',
    "{}。{}？",
    "-----",
    "",
    "",
    "{} " * 200,
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(LINES), st.integers(0, 24)), max_size=14), st.sampled_from(["\n", "\r\n"]))
def test_each_word_lands_in_one_passage_wherever_reading_is_taken_up(lines, ending):
    numbers = iter(range(10_000))
    shape = ending.join(line.replace("{indent}", " " * indent) for line, indent in lines)
    text = re.sub("{}", lambda _: f"Word{next(numbers)}x", shape)
    passages = read(text)
    assert all(each.quote == text[each.start : each.end] for each in passages)
    assert re.findall(r"Word\d+x", " ".join(each.quote for each in passages)) == re.findall(r"Word\d+x", text)
    for at in range(len(passages)):
        assert read(text, start=passages[at].start) == passages[at:]


@pytest.mark.parametrize("unit", ["word ", "a", ".", "[", "* ", "_a ", "(", '"', "1,", "On 1 ", "?", "\ud800"])
def test_a_huge_text_without_sentences_is_cut_into_short_ones(unit):
    text = unit * (30_000 // len(unit))
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert max(map(len, pieces)) <= LONGEST_SENTENCE
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Smith of Acme Inc. paid $1.5m in the U.S. in 1970.", "He lives at No. 4."],
        ["why is she in room 3??", "ok.", "ring me.", "It's approx. 5 m.", "Then go."],
        ['He said "Go. Now." and left.', "It is old.[2][14]", "1. Bake it."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_a_passage_keeps_its_markup_and_its_text_has_none():
    quote = "The **largest** customer of [Norvik](http://norvik.example) is Fenmark,\r\nas before."
    first, *rest = read(f"{quote} **It pays late. Chase it.**")
    assert (first.quote, first.text) == (quote, "The largest customer of Norvik is Fenmark, as before.")
    assert [each.text for each in rest] == ["It pays late.", "Chase it."]


def test_what_is_struck_out_is_not_believed_for_spanning_two_sentences():
    assert [each.text for each in read("~~The fee is 5. Pay in cash.~~ The fee is 6.")] == ["The fee is 6."]


def test_what_came_before_does_not_cross_a_heading():
    passages = read("# Hall\n\nIt is old. It leaks.\n\n## Keys\n\nDee has them.")
    around = [(each.surroundings.headings, each.surroundings.before) for each in passages if each.may_state]
    assert around == [(("Hall",), ""), (("Hall",), "It is old."), (("Hall", "Keys"), "")]


def test_a_quotation_has_neither_the_speaker_nor_the_date_of_who_quotes_it():
    own, quoted = read("Agreed.\n\n> The fee is 40.", speaker="Ana", said_on=date(2025, 3, 4))
    assert (own.surroundings.speaker, own.surroundings.said_on) == ("Ana", date(2025, 3, 4))
    assert (quoted.surroundings.speaker, quoted.surroundings.said_on) == ("", None)


def test_a_cell_carries_its_row_and_header_and_the_cell_that_names_the_row_states_nothing():
    passages = read("| Service | Fee |\n|---|---|\n| Dry cut | £18 |\n| Perm | £60 |")
    assert [each.worded for each in passages if each.may_state] == ["Dry cut, Fee: £18", "Perm, Fee: £60"]


def test_runs_keep_to_their_size_and_lose_nothing():
    passages = read("One fact is here. " * 100)
    runs = list(runs_of(passages, 100))
    assert ([each for run in runs for each in run], max(map(len, runs))) == (passages, 5)
