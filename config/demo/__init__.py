"""Demo datasets. Each JSON file here is one, loaded by the ordinary path with nothing judged beforehand."""

import json
from pathlib import Path

from django.contrib.auth.models import User

from memory.actions.datasets import create_dataset
from memory.actions.remember import remember
from memory.api.documents import DocumentIn, new_document
from memory.jobs.run import wait_for
from memory.models import Dataset


def load_demo(user: User) -> list[str]:
    """Returns the names of those loaded. A dataset that already has such a name is left alone."""
    loaded = []
    for path in sorted(Path(__file__).parent.glob("*.json")):
        if not Dataset.objects.filter(name=path.stem).exists():
            demo = json.loads(path.read_text(encoding="utf-8"))
            documents = [new_document(DocumentIn(**fields)) for fields in demo["documents"]]
            wait_for(remember(create_dataset(path.stem, user), documents, user.username), take_part=True)
            loaded.append(path.stem)
    return loaded
