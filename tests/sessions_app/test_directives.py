import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.guidance.amendments import amended
from sessions_app.guidance.arranging import arrange
from sessions_app.guidance.directives import any_clash, directives_in
from sessions_app.guidance.exclusions import Exclusion
from sessions_app.guidance.formats import BRIEF_WORDS, Layout, Length, split_request
from sessions_app.guidance.orders import Order
from sessions_app.guidance.shaping import laid_out, regroup
from sessions_app.guidance.subjects import Subject, Vocabulary

KNOWN = Vocabulary({"lyon", "oslo", "porto", "turin", "mina", "raj", "falcon"}, lambda terms: terms == {"intern"})


def read(instruction):
    return directives_in(instruction, KNOWN)


def spelled(instruction):
    def name(subject):
        return " ".join(sorted(subject.terms)) if subject else "*"

    return " ".join(
        f"{name(each.earlier)}<{name(each.later)}"
        if isinstance(each, Order)
        else f"{'+' if each.lifted else '-'}{name(each.subject)}"
        for each in read(instruction)
        if isinstance(each, Order | Exclusion)
    )


@pytest.mark.parametrize(
    ("instruction", "formats"),
    [
        ("Answer in two bullet points.", [Layout("bullets", 2)]),
        ("3 bullets pls", [Layout("bullets", 3)]),
        ("Keep it to a couple of crisp bullets.", [Layout("bullets", 2)]),
        ("Use four bullets instead of two.", [Layout("bullets", 4)]),
        ("Instead of two bullets, give me four.", [Layout("bullets", 4)]),
        ("Switch from 2 bullet points to 4 from now on.", [Layout("bullets", 4)]),
        ("Two bullets is too few, make it five.", [Layout("bullets", 5)]),
        ("Never use more than three bullets.", [Layout("bullets", 3)]),
        ("I want a four-bullet format.", [Layout("bullets", 4)]),
        ("Just this once, use five bullets.", [Layout("bullets", 5)]),
        ("For this one use bullets.", [Layout("bullets")]),
        ("I prefer bullet points to prose.", [Layout("bullets")]),
        ("Use a numbered list.", [Layout("numbers")]),
        ("Stop using bullet points.", [Layout("prose")]),
        ("Go back to paragraphs, the bullets annoy me.", [Layout("prose")]),
        ("Limit replies to two sentences.", [Layout("prose", 2)]),
        ("Stay under fifty words.", [Length(50)]),
        ("Be concise.", [Length(BRIEF_WORDS)]),
        ("Your answers are too long.", [Length(BRIEF_WORDS)]),
        ("I like detailed answers.", [Length(None)]),
        ("Keep customer notes short and friendly.", []),
        ("Avoid long layovers when booking flights abroad.", []),
        ("Use a formal tone.", []),
    ],
)
def test_a_format_is_read_however_it_is_worded(instruction, formats):
    assert read(instruction) == formats


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Put Lyon before Oslo.", "lyon<oslo"),
        ("tackle the lyon office ahead of the oslo one", "lyon<oslo"),
        ("Oslo has to come after Lyon.", "lyon<oslo"),
        ("Before Oslo, always cover Lyon.", "lyon<oslo"),
        ("After Lyon, go to Oslo.", "lyon<oslo"),
        ("Never list Oslo before Lyon.", "lyon<oslo"),
        ("Don't go to Oslo until Lyon is done.", "lyon<oslo"),
        ("Prioritise Lyon over Oslo.", "lyon<oslo"),
        ("Lyon first, Oslo after that.", "lyon<oslo"),
        ("Put Lyon before Oslo, not after.", "lyon<oslo"),
        ("I need to talk to Dr Mina before I meet Raj.", "mina<raj"),
        ("Quito must precede Lima.", "quito<lima"),
        ("Lyon before Oslo before Porto.", "lyon<oslo oslo<porto"),
        ("Do Lyon, then Oslo, then Porto.", "lyon<oslo oslo<porto"),
        ("The order should be Lyon, Oslo and Porto.", "lyon<oslo oslo<porto"),
        ("Put Lyon before Oslo and Mina before Raj.", "lyon<oslo mina<raj"),
        ("Put Lyon before Oslo and Porto.", "lyon<oslo lyon<porto"),
        ("Put Lyon before Oslo, and Porto last.", "lyon<oslo *<porto"),
        ("Start with Turin and end with Porto.", "*<porto turin<*"),
        ("Mina goes last.", "*<mina"),
        ("Ask me before you book anything.", ""),
        ("Visit Lyon before June.", ""),
        ("Leave the Porto office out of the plan.", "-porto"),
        ("Don't mention Lyon or Oslo.", "-lyon -oslo"),
        ("Exclude interns from the numbers.", "-intern"),
        ("Never mention Mina's salary.", "-mina salari"),
        ("Turin is out of scope.", "-turin"),
        ("Include Porto again.", "+porto"),
        ("Don't skip Porto.", "+porto"),
        ("Never book Lyon without asking Mina.", ""),
        ("A video call is fine for Turin.", ""),
    ],
)
def test_orders_and_exclusions_are_read_however_they_are_worded(instruction, expected):
    assert sorted(spelled(instruction).split()) == sorted(expected.split())


@pytest.mark.parametrize(
    ("new", "old", "clashes"),
    [
        ("Use 4 bullets.", "Two bullet points, please.", True),
        ("Use bullets.", "Two bullet points, please.", False),
        ("Lyon after Oslo.", "Lyon before Oslo.", True),
        ("Oslo before Porto.", "Lyon before Oslo.", False),
        ("Start with Oslo.", "Lyon first.", True),
        ("Oslo before Lyon.", "Lyon first.", True),
        ("Porto goes last.", "Lyon first.", False),
        ("Bring Porto back.", "Skip Porto.", True),
    ],
)
def test_only_a_contradiction_clashes(new, old, clashes):
    assert any_clash(read(new), read(old)) is clashes


def test_a_bare_number_changes_the_earlier_count():
    assert amended("Answer in two bullets.", "Actually, make that five.", "five") == "Answer in five bullets."
    assert amended("Answer in two bullets.", "Make that 200 words.", "200") is None


def test_a_request_keeps_its_format_apart_from_its_question():
    assert split_request("List the sites in 3 bullet points.") == ("List the sites.", [Layout("bullets", 3)])
    assert split_request("How many words are in the preamble?")[1] == []
    assert split_request("Who wrote a novel in prose?")[0] == "Who wrote a novel in prose?"


@given(st.lists(st.integers(), max_size=40), st.integers(1, 12))
def test_regrouping_keeps_every_item_in_its_order(items, count):
    groups = regroup(items, count)
    assert [item for group in groups for item in group] == items
    assert len(groups) == min(count, len(items))
    assert not groups or max(map(len, groups)) - min(map(len, groups)) <= 1


@given(st.integers(1, 20), st.sampled_from(["bullets", "numbers", "prose"]), st.none() | st.integers(1, 9))
def test_no_layout_drops_an_item(size, style, count):
    text = laid_out([f"Item <{at}>." for at in range(size)], Layout(style, count))
    assert sorted(range(size), key=lambda at: text.index(f"<{at}>")) == list(range(size))


@given(
    st.permutations("abcdef"), st.sets(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcdefg")), max_size=8)
)
def test_every_rule_is_either_kept_or_reported_as_a_loop(items, pairs):
    orders = {(a, b): Order(Subject(frozenset(a)), Subject(frozenset(b))) for a, b in pairs if a != b}
    arranged = arrange([{item} for item in items], orders.values())
    result = [items[at] for at in arranged.places]
    assert sorted(result) == sorted(items)
    for (a, b), order in orders.items():
        assert order in arranged.looped or "g" in (a, b) or result.index(a) < result.index(b)


def test_rules_chain_through_something_that_the_answer_lacks():
    orders = read("Lyon before Oslo before Porto.")
    assert arrange([{"porto"}, {"lyon"}], orders).places == [1, 0]
