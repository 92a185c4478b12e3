import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.extracting.units import UNITS, conversion
from language.extracting.values import Agreement, Bound, Comparison, Kind, compare_values, values_in


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("2M EUR", "two million euros"),
        ("£1,500,000", "1.5 million pounds"),
        ("€1.250.000,50", "EUR 1,250,000.50"),
        ("$2.5bn", "two and a half billion dollars"),
        ("half a million", "500k"),
        ("a hundred and five staff", "105 staff"),
        ("twenty-five per cent", "25%"),
        ("5 miles", "8 km"),
        ("0.5 g", "500mg"),
        ("20 °C", "68 degrees Fahrenheit"),
        ("a 90-day notice", "three months of notice"),
        ("a fortnight", "14 days"),
        ("It weighs 22 pounds.", "It weighs 10 kg."),
        ("2025-10-14", "Tuesday, October 14th, 2025"),
        ("14/10/2025", "the 14th of Oct 2025"),
        ("2:30 pm", "14:30"),
        ("the third floor", "the 3rd floor"),
        ("between 5 and 7 km", "5-7 kilometres"),
        ("2000 seats", "2,000 seats"),
    ],
)
def test_two_spellings_of_one_value_are_equal(a, b):
    assert compare_values(a, b).agreement is Agreement.EQUAL


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("more than 40", "47"),
        ("about 200 km", "195 km"),
        ("10-15 days", "12 days"),
        ("in 2021", "on 3 May 2021"),
        ("in Q2 2021", "in May 2021"),
        ("€4m", "€4m in 2023"),
        ("aged 40", "40 years old"),
        ("250 requests", "lowered from 600 to 250 requests"),
        ("no figure", "12"),
    ],
)
def test_a_vaguer_or_partial_text_is_contained(a, b):
    assert compare_values(a, b).agreement is compare_values(b, a).agreement is Agreement.CONTAINED


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("3 million euros", "3 million dollars"),
        ("20 mg", "200 mg"),
        ("20 mg", "20 g"),
        ("more than 40", "40"),
        ("-5 °C", "5 °C"),
        ("1871", "1872"),
        ("14 October 2025", "14 November 2025"),
        ("9am", "9pm"),
        ("Tuesdays", "Fridays"),
    ],
)
def test_different_values_are_given_as_written(a, b):
    assert compare_values(f"It was {a} then.", f"It was {b} then.") == Comparison(Agreement.DIFFERENT, (a,), (b,))


def test_ids_names_and_the_pronoun_one_are_no_values():
    assert compare_values("May Lin may sign QX-20417 for B12.", "No one saw one of them.").agreement is Agreement.ABSENT


def test_a_value_knows_its_kind_unit_and_bound():
    (value,) = values_in("It cost more than $3.2 million.")
    assert (value.kind, value.amount, value.unit, value.bound) == (Kind.MONEY, 3.2e6, "USD", Bound.MORE_THAN)


def test_every_unit_is_known_to_the_unit_library():
    assert all(conversion(unit)[0] > 0 for unit in set(UNITS.values()))


PIECES = ["1", "20", "000", "2024", ",", ".", "-", "/", ":", " ", " ", "€", "m", "%", "one", " to ", "May", "½", "İ"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.one_of(st.text(max_size=40), st.lists(st.sampled_from(PIECES), max_size=12).map("".join)))
def test_any_text_gives_true_spans_and_agrees_with_itself(text):
    assert all(text[value.start : value.end] == value.text for value in values_in(text))
    assert compare_values(text, text).agreement in (Agreement.EQUAL, Agreement.ABSENT)
