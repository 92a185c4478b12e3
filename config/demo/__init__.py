"""Demo datasets. Each JSON file here is one, loaded by the ordinary path with nothing judged beforehand."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from config.demo.sessions import hold_sessions
from memory.actions.datasets import create_dataset
from memory.actions.reasoning import Hypothesis, Justification, conclude, investigate
from memory.actions.remember import remember
from memory.api.documents import DocumentIn, new_document
from memory.jobs.run import wait_for
from memory.models import Dataset


def load_demo(user: User, only: Collection[str] = ()) -> list[str]:
    """Returns the names of those loaded. A dataset that already has such a name is left alone."""
    loaded = []
    for path in sorted(Path(__file__).parent.glob("*.json")):
        if (not only or path.stem in only) and not Dataset.objects.filter(name=path.stem).exists():
            demo, dataset = json.loads(path.read_text(encoding="utf-8")), create_dataset(path.stem, user)
            _remember(dataset, demo["documents"], user.username)
            _reason(dataset, demo, user.username)
            _remember(dataset, demo.get("later_documents", []), user.username)
            hold_sessions(dataset, user, demo.get("sessions", []))
            loaded.append(path.stem)
    return loaded


def _remember(dataset: Dataset, documents: list[dict[str, Any]], actor: str) -> None:
    if documents:
        wait_for(remember(dataset, [new_document(DocumentIn(**each)) for each in documents], actor), take_part=True)


def _reason(dataset: Dataset, demo: dict[str, Any], actor: str) -> None:
    """An analyst's part. Evidence is named by its source, and means that document's first fact."""

    def fact(source: str) -> int:
        return dataset.beliefs.get(passages__document__source=source, passages__position=0).pk

    for conclusion in demo.get("conclusions", []):
        conclude(dataset, conclusion["text"], [Justification([fact(each) for each in conclusion["premises"]])], actor)
    for investigation in demo.get("investigations", []):
        hypotheses = [
            Hypothesis(text, {fact(source): weight for source, weight in supports.items()})
            for text, supports in investigation["hypotheses"].items()
        ]
        investigate(dataset, investigation["question"], hypotheses, actor)
