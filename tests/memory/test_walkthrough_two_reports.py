"""Walkthrough 1, on the real engine."""

from typing import NamedTuple

import pytest


class Story(NamedTuple):
    first: str
    second: str
    question: str
    old: str
    new: str
    correction: str
    other_question: str
    people: tuple[str, str]


STORIES = {
    "project": Story(
        "Ingrid Solberg leads Project Osprey. The project has a budget of 2 million euros.",
        "Project Osprey is led by Dario Venn. Its budget is 5 million euros.",
        "What is the budget of Project Osprey?",
        "2 million",
        "5 million",
        "The approved budget for Project Osprey is 5 million euros. The earlier 2 million euro figure is outdated.",
        "Who leads Project Osprey?",
        ("Solberg", "Venn"),
    ),
    "hospital": Story(
        "The director of Larchfield Hospital is Priya Raman, and the hospital has 240 beds.",
        "# Larchfield Hospital\n\n- Director: Owen Tackley\n- There are 310 beds in total.",
        "How many beds does Larchfield Hospital have?",
        "240",
        "310",
        "A recount confirms that Larchfield Hospital has 310 beds. The figure of 240 was a mistake.",
        "Who is the director of Larchfield Hospital?",
        ("Raman", "Tackley"),
    ),
    "festival": Story(
        "The Tidewater Festival opens on 12 June 2026. It is organised by Maud Keane.",
        "Felix Adeyemi is the organiser of the Tidewater Festival. The festival's opening day is 3 July 2026.",
        "When does the Tidewater Festival open?",
        "12 June",
        "3 July",
        "The council confirms that the Tidewater Festival opens on 3 July 2026. The 12 June date no longer applies.",
        "Who organises the Tidewater Festival?",
        ("Keane", "Adeyemi"),
    ),
}


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_two_reports_disagree_until_a_correction_settles_one_point(owner, story):
    owner.remember(story.first, source="first report")
    assert owner.conflicts() == []

    receipt = owner.remember(story.second, source="second report")
    conflicts = owner.conflicts()
    assert len(conflicts) == len(receipt["conflicts"]) == 2
    for conflict in conflicts:
        assert [fact["sources"] for fact in conflict["facts"]] == [["first report"], ["second report"]]
        assert conflict["reason"]
        assert conflict["confidence"] >= 0.6
    assert {fact["state"] for fact in owner.facts()} == {"alive"}

    reply = owner.ask(story.question, session_id="first")
    assert (reply["status"], reply["value"]) == ("conflict", None)
    assert all(part in reply["answer"] for part in (story.old, story.new, "first report", "second report"))
    assert all(citation["quote"] in story.first + story.second for citation in reply["citations"])
    old, new = owner.fact(story.old), owner.fact(story.new)
    assert sorted(reply["used_belief_ids"]) == [old["id"], new["id"]]
    assert {used["weight"] for used in reply["used"]} == {0.5}

    owner.call("PUT", f"/answers/{reply['qa_id']}/feedback", {"score": 5, "text": f"{story.new} is right"})
    for fact in owner.facts():
        assert fact["weight"] == pytest.approx(0.55 if fact["id"] in reply["used_belief_ids"] else 0.5)
    assert owner.ask(story.question, session_id="second")["status"] == "conflict"

    owner.remember(story.correction, source="correction")
    reply = owner.ask(story.question)
    assert reply["status"] == "answered"
    assert story.new in reply["value"]
    assert story.old not in reply["answer"]
    (retired,) = owner.facts("superseded")
    assert (retired["id"], retired["importance"]) == (old["id"], 0.2)
    (successor,) = (fact for fact in owner.facts("alive") if fact["id"] == retired["successor_id"])
    assert story.new in successor["text"]
    assert successor["importance"] == 0.95
    edges = {(edge["kind"], edge["source_id"], edge["target_id"]) for edge in owner.get("/graph")["edges"]}
    assert ("contradicts", new["id"], old["id"]) in edges

    assert len(owner.conflicts()) == 1
    reply = owner.ask(story.other_question)
    assert reply["status"] == "conflict"
    assert all(person in reply["answer"] for person in story.people)
