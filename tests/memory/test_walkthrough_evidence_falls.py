"""One sentence discredits a report, and everything that rested on it follows. Real engine, nothing pinned."""

from dataclasses import dataclass

import pytest

from memory.search import cache
from tests.memory.actions.cases import conclude, latest, state, states, undo


@dataclass
class Story:
    report: tuple[str, str]  # Source and text.
    rival: tuple[str, str]
    question: str
    hypotheses: tuple[str, str, str]
    conclusion: str
    audit: str
    rephrased: str
    answers: tuple[str, str]  # Before and after.


STORIES = [
    Story(
        ("QA report", "The QA report of March 2024 shows that Tessaro knew of the brake defect."),
        ("Supplier email", "In January 2024 a supplier warned Tessaro by email that the brakes could fail."),
        "Did Tessaro know of the brake defect before the recall?",
        ("Tessaro knew of the defect by March.", "Tessaro knew of the defect by January.", "Tessaro did not know."),
        "Tessaro shipped faulty scooters for three months.",
        "An audit found that the QA report was back-dated.",
        "When did Tessaro know of the brake defect?",
        ("March", "January"),
    ),
    Story(
        ("Night watchman's log", "The warehouse fire started in the boiler room, according to the watchman's log."),
        ("Electrician's statement", "Scorched wiring was found behind the fuse box of the warehouse."),
        "What caused the warehouse fire?",
        ("The boiler caused the warehouse fire.", "Faulty wiring caused the warehouse fire.", "It was arson."),
        "The boiler contractor is liable for the damage.",
        "Police established that the night watchman's log had been fabricated.",
        "What was the cause of the fire at the warehouse?",
        ("boiler", "wiring"),
    ),
]


@pytest.mark.parametrize("story", STORIES, ids=["recall", "fire"])
def test_evidence_falls(owner, story):
    report, rival = (owner.remember(text, source=by)["facts"][0]["id"] for by, text in (story.report, story.rival))
    supports = [[{"id": report, "weight": 0.8}], [{"id": rival, "weight": 0.6}], []]
    hypotheses = [{"text": text, "supports": its} for text, its in zip(story.hypotheses, supports, strict=True)]
    path = f"/investigations/{owner.post('/investigations', question=story.question, hypotheses=hypotheses)['id']}"
    conclusion = conclude(owner, story.conclusion, report)
    assert [each["state"] for each in owner.get(path)["hypotheses"]] == ["alive", "candidate", "candidate"]
    assert story.answers[0] in owner.ask(story.question)["answer"]
    before = states(owner)

    audit = owner.remember(story.audit, source="Findings")["facts"][0]["id"]
    assert [state(owner, pk) for pk in (report, conclusion, audit)] == ["refuted", "forgotten", "alive"]
    assert [each["state"] for each in owner.get(path)["hypotheses"]] == ["superseded", "alive", "candidate"]
    assert audit in [step["belief"]["id"] for step in owner.get(f"/beliefs/{conclusion}")["why"]["steps"][:2]]

    cache._entries.clear()  # All that a restart loses.
    for question in (story.question, story.rephrased):
        reply = owner.ask(question)
        assert story.answers[1] in reply["answer"]
        assert story.answers[0] not in reply["answer"]
        assert {each["source"] for each in reply["citations"]} == {story.rival[0]}
    board = owner.post("/scoreboard", query=story.question)
    assert (board["revisor"]["retired"], board["plain"]["retired"]) == (0, 1)
    assert report in [each["id"] for each in board["plain"]["beliefs"]]

    undo(owner, latest(owner)["number"])
    assert before.items() <= states(owner).items()
    assert story.answers[0] in owner.ask(story.question)["answer"]
