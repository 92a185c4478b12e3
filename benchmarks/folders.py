"""The `folders` suite: an organisation's files, with disagreements and updates planted in them.

Beside each folder stands its key, NAME.json: what was planted, which file is discredited, and the questions."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from benchmarks.score import Figures, Row, Server, contains, miss
from revisor_client import Revisor
from revisor_client.replies import Fact


def folders(server: Server, paths: Iterable[Path]) -> Figures:
    counts: Counter[str] = Counter()
    for folder in paths:
        key = json.loads(folder.with_suffix(".json").read_text(encoding="utf-8"))
        with server.dataset() as dataset:
            memory = Revisor(Path(dataset.path).name, url=server.url.removesuffix("/api/v1"), key=server.key)
            for file in sorted(folder.iterdir()):
                memory.remember_file(file)
            counts += _checks(memory, key) + _questions(memory, key["questions"])
    return {
        "right": counts["right"] / counts["question"],
        "disagreements_opened": counts["disagreement opened"] / counts["disagreement"],
        "updates_applied": counts["update applied"] / counts["update"],
        "updates_left_as_conflicts": counts["update opened"] / counts["update"],
        "discredited": counts["discredited"] / counts["folder"],
        "false_conflicts_per_folder": counts["false conflict"] / counts["folder"],
        "wrongly_retired_per_1000": 1000 * counts["wrongly retired"] / counts["fact"],
    }


def _checks(memory: Revisor, key: Row) -> Counter[str]:
    facts, planted = list(memory.facts(None)), key["planted"]
    conflicts = [conflict.facts for conflict in memory.conflicts()]
    counts = Counter(folder=1, fact=len(facts))
    for plant in planted:
        is_applied = any(fact.state == "superseded" and _states(fact, plant, "old") for fact in facts)
        is_opened = any(_is_on(sides, plant) for sides in conflicts)
        outcome = "applied" if is_applied else "opened" if is_opened else "missed"
        counts.update([plant["kind"], f"{plant['kind']} {outcome}"])
        if outcome != ("applied" if plant["kind"] == "update" else "opened"):
            miss(outcome, plant)
    for sides in conflicts:
        is_about_the_discredited = any(_is_from(fact, key["discredited"]) for fact in sides)
        if not (is_about_the_discredited or any(_is_on(sides, plant) for plant in planted)):
            counts["false conflict"] += 1
            miss("false conflict", [fact.text for fact in sides])
    retired = [fact for fact in facts if fact.state != "alive"]
    counts["discredited"] = any(fact.state == "refuted" and _is_from(fact, key["discredited"]) for fact in retired)
    for fact in retired:
        is_updated = any(plant["kind"] == "update" and _states(fact, plant, "old") for plant in planted)
        if not (is_updated or _is_from(fact, key["discredited"])):
            counts["wrongly retired"] += 1
            miss("wrongly retired", fact.text, *(each.text for each in facts if each.id == fact.successor_id))
    return counts


def _questions(memory: Revisor, questions: list[Row]) -> Counter[str]:
    counts = Counter(question=len(questions))
    for question in questions:
        reply = memory.recall(question["ask"])
        if reply.status == question["status"] and all(contains(reply.answer, part) for part in question["has"]):
            counts["right"] += 1
        else:
            miss(question, reply.status, repr(reply.answer))
    return counts


def _is_on(sides: list[Fact], plant: Row) -> bool:
    return all(any(_states(fact, plant, end) for fact in sides) for end in ("old", "new"))


def _states(fact: Fact, plant: Row, end: str) -> bool:
    """By its quote too, since a fact may spell a value otherwise than its file does."""
    texts = [fact.text, *(passage.quote for passage in fact.passages)]
    return _is_from(fact, plant[f"{end}_file"]) and any(contains(text, plant[end]) for text in texts)


def _is_from(fact: Fact, file: str) -> bool:
    return any(file in source for source in fact.sources)
