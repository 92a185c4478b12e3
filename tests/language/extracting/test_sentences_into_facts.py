from datetime import date

import pytest

from language.extracting.local import LocalExtractor

pytestmark = pytest.mark.models

extract = LocalExtractor().extract


def facts(text, **context):
    return [statement.text for statement in extract(text, **context)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Ines Barr leads Project Avocet and its budget is 2 million euros.",
            ["Ines Barr leads Project Avocet.", "Project Avocet's budget is 2 million euros."],
        ),
        (
            "Project Tern is led by Rui Costa and has a budget of 2M.",
            ["Project Tern is led by Rui Costa.", "Project Tern has a budget of 2M."],
        ),
        (
            "Project Tern, led by Tom Hall, has 12 staff.",
            ["Project Tern is led by Tom Hall.", "Project Tern has 12 staff."],
        ),
        (
            "Tom Hall leads Project Tern, which has 12 staff.",
            ["Tom Hall leads Project Tern.", "Project Tern has 12 staff."],
        ),
        (
            "Tom Hall leads the Tern project and its budget is 2M.",
            ["Tom Hall leads the Tern project.", "The Tern project's budget is 2M."],
        ),
        (
            "According to Rui, the dam is safe and the road is open.",
            ["According to Rui, the dam is safe.", "According to Rui, the road is open."],
        ),
        ("Kiln 14 is hot; Kiln 15 is cold.", ["Kiln 14 is hot.", "Kiln 15 is cold."]),
        ("Tom is allergic to nuts and latex.", ["Tom is allergic to nuts.", "Tom is allergic to latex."]),
    ],
)
def test_coordinated_claims_are_split(text, expected):
    assert facts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Tom does not like olives and capers.",
        "Project Tern is led by Rui Costa and Ines Barr.",
        "The flag is red and white.",
        "Smith and Sons sells fish and chips.",
        "The fee is between 5 and 7 euros.",
        "If it rains, the match is off and the bar closes.",
        "Rui said that the dam is safe and the road is open.",
        "Norvik Steel designs and builds cranes.",
        "Let It Be was recorded in London.",
        "Use of phones is banned.",
        "asdf qwer 12",
    ],
)
def test_a_sentence_that_is_unsafe_to_change_is_kept_as_written(text):
    assert facts(text) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("im vegetarian", "Ana Ruiz is vegetarian"),
        ("I've started eating fish again.", "Ana Ruiz has started eating fish again."),
        ("i dont eat meat anymore", "Ana Ruiz doesn't eat meat anymore"),
        ("I no longer study law.", "Ana Ruiz no longer studies law."),
        ("Remember that my badge number is 4471.", "Ana Ruiz's badge number is 4471."),
        ("Actually, I prefer light mode.", "Actually, Ana Ruiz prefers light mode."),
        ("We live in Ghent.", "Ana Ruiz lives in Ghent."),
        ("I'm vegan, what should I cook?", "Ana Ruiz is vegan."),
        ("Moved to Leeds.", "Ana Ruiz: Moved to Leeds."),
        ("No longer vegetarian.", "Ana Ruiz: No longer vegetarian."),
    ],
)
def test_the_first_person_becomes_the_speaker(text, expected):
    (statement,) = extract(text, speaker="Ana Ruiz")
    assert (statement.text, statement.about_speaker, statement.entities[0]) == (expected, True, "Ana Ruiz")


def test_without_a_speaker_the_first_person_is_left_alone():
    (statement,) = extract("I live in Porto.")
    assert (statement.text, statement.about_speaker) == ("I live in Porto.", False)


def test_an_opinion_on_something_else_is_not_about_the_speaker():
    assert not extract("I think the Falcon budget is 5M.", speaker="Ana")[0].about_speaker


def test_we_is_the_organisation_when_there_is_one():
    last = extract("I work at Norvik Steel. We have 300 staff.", speaker="Ana")[-1]
    assert (last.text, last.about_speaker) == ("Norvik Steel: We have 300 staff.", False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Norvik Steel Ltd makes cranes. It employs 340 people.", "Norvik Steel Ltd employs 340 people."),
        ("Norvik Steel makes cranes. The company's auditor is Ola Dahl.", "Norvik Steel's auditor is Ola Dahl."),
        ("Norvik Steel is a foundry. They no longer buy coal.", "Norvik Steel no longer buys coal."),
        ("Greta Lindqvist is an engineer. Ms Lindqvist lives in Bergen.", "Greta Lindqvist lives in Bergen."),
        ("Anna Berg met Marko Ilic. He works at Norvik. She lives in Bergen.", "Anna Berg lives in Bergen."),
        ("The CFO of Norvik is Ola Dahl. He lives in Oslo.", "Ola Dahl lives in Oslo."),
        ("The author of The Salt Road is Ola Dahl. Its publisher is Fenmark.", "The Salt Road's publisher is Fenmark."),
        ("We had a card from Ignatius Bellweather. He lives in Perth.", "Ignatius Bellweather lives in Perth."),
        ("My sister lives in Leeds. She's a nurse.", "Ana's sister is a nurse."),
        ("I have a dog. He is called Rex.", "Ana's dog is called Rex."),
    ],
)
def test_references_become_the_fullest_name(text, expected):
    assert facts(text, speaker="Ana")[-1] == expected


@pytest.mark.parametrize(
    "last",
    [
        "The earlier 3 million figure is outdated.",
        "Ines Barr took over as lead.",
        "The sponsor is Rui Costa.",
        "It was approved in May.",
    ],
)
def test_a_statement_that_does_not_name_its_topic_is_given_it(last):
    statement = extract(f"Project Avocet's budget is 5 million euros. {last}")[-1]
    assert statement.text == f"Project Avocet: {last}"
    assert "Project Avocet" in statement.entities


def test_the_topic_moves_on_with_the_text():
    text = "The Lisbon office runs Project Tern. The audit is in May. "
    text += "The Oslo office runs Project Skua. The audit is in June."
    assert facts(text)[1::2] == ["Lisbon office: The audit is in May.", "Oslo office: The audit is in June."]


def test_a_list_of_unrelated_facts_has_no_topic():
    lines = [
        "Norvik Steel makes cranes.",
        "Ola Dahl was born in Oslo.",
        "Lake Orrin is deep.",
        "Kiln 14 burns propane.",
        "The speed limit is 30 mph.",
    ]
    assert facts("\n".join(lines)) == lines


@pytest.mark.parametrize(
    "text",
    [
        "Morning! Thanks, that will do. Hmm, okay. One moment.",
        "Who leads Project Tern?",
        "whats the budget",
        "Book a table for two. Keep answers short. Always reply in French. Don't use emojis.",
        "Please send me your risks by Friday. Thanks to everyone who came. We are sorry for the delay.",
        "",
    ],
)
def test_questions_requests_and_small_talk_make_no_facts(text):
    assert facts(text, speaker="Ana") == []


@pytest.mark.parametrize("cue", ["Sorry, I got that wrong. ", "# Correction\n", "Erratum\n", "Correction:\n"])
def test_a_cue_that_stands_alone_is_carried_into_the_next_claim(cue):
    assert facts(f"{cue}Ansgar Tower is 138 m high. Kiln 14 burns gas.") == [
        "Correction: Ansgar Tower is 138 m high.",
        "Kiln 14 burns gas.",
    ]


@pytest.mark.parametrize(
    ("relative", "absolute"),
    [
        ("yesterday", "on 31 December 2021"),
        ("until tomorrow", "until 2 January 2022"),
        ("last month", "in December 2021"),
        ("two years ago", "in 2020"),
        ("last Saturday", "on 25 December 2021"),
        ("last week", "in the week of 20 December 2021"),
        ("in the last year", "in the last year"),
        ("about two years ago", "about two years ago"),
    ],
)
def test_relative_dates_are_resolved_only_in_a_dated_document(relative, absolute):
    text = f"The dam was closed {relative}."
    assert facts(text, said_on=date(2022, 1, 1)) == [f"The dam was closed {absolute}."]
    assert facts(text) == [text]


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("Revenue at Norvik Steel was EUR 5 million in March 2024.", ("Norvik Steel",)),
        ("Invoice AB-12 was signed by Chief Executive Ola Dahl on Monday.", ("Invoice AB-12", "Ola Dahl")),
        ("In Leeds, the CFO of the Bank of England visited kiln 14.", ("Bank of England", "Leeds", "kiln 14")),
        ("Training starts at noon.", ()),
        ("Budget is 2M.", ()),
        ("Headcount is 40.", ()),
        ("Apple is a technology company.", ("Apple",)),
        ("Bill lives in Leeds.", ("Bill", "Leeds")),
    ],
)
def test_entities_are_names_and_never_dates_amounts_or_roles(text, entities):
    assert extract(text)[0].entities == entities


@pytest.mark.parametrize(
    ("text", "triple"),
    [
        ("The budget of Project Tern is 2 million euros.", ("Project Tern", "budget", "2 million euros")),
        ("Room 12 seats 40 people.", ("Room 12", "seats", "40 people")),
        ("Ola Dahl was born in Oslo.", ("Ola Dahl", "was born in", "Oslo")),
        ("Ola Dahl does not own Norvik Steel.", ("Ola Dahl", "does not own", "Norvik Steel")),
    ],
)
def test_a_statement_has_a_triple_to_label_the_graph(text, triple):
    (statement,) = extract(text)
    assert (statement.subject, statement.relation, statement.object) == triple


@pytest.mark.parametrize(
    "sentences",
    [
        ["项目预算是两百万。", "负责人是张伟。"],
        ["El presupuesto del proyecto es de 2 millones. ", "Vivo en Madrid."],
        ["Бюджет составляет два миллиона."],
    ],
)
def test_other_languages_are_split_and_kept_intact(sentences):
    statements = extract("".join(sentences), speaker="Ana")
    assert [(s.text, s.english) for s in statements] == [(sentence.strip(), False) for sentence in sentences]


@pytest.mark.parametrize(
    "text", ["luv pad thai", "Vincent van Gogh painted La Berceuse.", "no gluten", "Zoë uses nginx"]
)
def test_short_or_odd_english_counts_as_english(text):
    assert extract(text)[0].english
