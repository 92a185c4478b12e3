import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.extracting.names import acronym, are_namesakes, is_short_form, name_key


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The Acme Logistics Ltd.", "ACME Logistics"),
        ("Dr. José O’Neil's", "Jose O'Neil"),
        ("Marl & Tennick", "Marl and Tennick"),
        ("the U.S.A.", "USA"),
        ("Invoice AB-12", "invoice AB 12"),
    ],
)
def test_spellings_of_one_name_share_a_key(a, b):
    assert name_key(a) == name_key(b)


def test_symbols_and_ids_keep_keys_apart():
    names = ["C", "C++", "C#", "Block", "Block A", "Block SA", "Python 3.1", "Python 31", "東京", "京都"]
    assert len({name_key(name) for name in names}) == len(names)


@pytest.mark.parametrize(
    ("short", "full"),
    [("falcon", "project falcon"), ("acme", "acme logistics"), ("berg", "anna berg"), ("anna berg", "anna m berg")],
)
def test_a_distinctive_part_is_a_short_form(short, full):
    assert is_short_form(short, full)
    assert not are_namesakes(short, full)


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("kiln", "kiln 14"),
        ("14", "kiln 14"),
        ("acme foods", "acme logistics"),
        ("project", "project falcon"),
        ("york", "new york"),
        ("england", "bank of england"),
    ],
)
def test_a_generic_or_different_name_is_no_short_form(short, full):
    assert not is_short_form(short, full)


@pytest.mark.parametrize(
    ("a", "b"),
    [("kiln 14", "kiln 15"), ("block a", "block b"), ("greta lind", "oskar lind"), ("henry vii", "henry viii")],
)
def test_names_that_differ_by_an_id_or_a_first_name_are_namesakes(a, b):
    assert are_namesakes(a, b)


def test_an_acronym_skips_small_words():
    assert acronym("The Museum of Modern Art") == name_key("MMA")
    assert acronym("Acme") == acronym("Kiln 14") == ""


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=20), st.text(max_size=20))
def test_namesakes_are_symmetric_and_never_short_forms(a, b):
    a, b = name_key(a), name_key(b)
    assert are_namesakes(a, b) == are_namesakes(b, a)
    assert not (are_namesakes(a, b) and is_short_form(a, b))
