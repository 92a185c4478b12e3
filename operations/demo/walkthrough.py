"""A story, and one copy of it that somebody is walking through."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import BaseModel

from memory.access.roles import open_dataset
from memory.actions.datasets import create_dataset
from memory.actions.remember import remember
from memory.errors import StateError
from memory.models import Dataset
from operations.demo.steps import AnyStep, Remember, Say


class Story(BaseModel):
    """One of the JSON files beside this module."""

    name: str
    number: int
    title: str
    summary: str
    page: str
    opening: Remember
    setup: list[AnyStep] = []
    steps: list[AnyStep]

    def is_told_in(self, dataset: Dataset) -> bool:
        """The name alone proves nothing, since anybody may choose it. A copy also begins with the story's text."""
        first = dataset.documents.order_by("pk").values_list("digest", flat=True)
        is_named = re.fullmatch(rf"{self.name}(-\d+)?", dataset.name) is not None
        return is_named and first.first() == self.opening.new_documents[0].digest


@cache
def stories() -> dict[str, Story]:
    read = [Story.model_validate_json(path.read_bytes()) for path in Path(__file__).parent.glob("*.json")]
    return {story.name: story for story in sorted(read, key=lambda story: story.number)}


@dataclass(frozen=True)
class Walkthrough:
    story: Story
    dataset: Dataset
    user: User

    @classmethod
    def start(cls, story: Story, user: User) -> "Walkthrough":
        """Always in a new dataset. If the story's name is taken, it gets a number."""
        names = (story.name if number == 1 else f"{story.name}-{number}" for number in count(1))
        # Together, so that an interrupted start leaves a dataset that is known for a copy, or nothing.
        with transaction.atomic():
            dataset = create_dataset(next(n for n in names if not Dataset.objects.filter(name=n).exists()), user)
            remember(dataset, story.opening.new_documents, user)
        walkthrough = cls(story, dataset, user)
        walkthrough.prepare()
        return walkthrough

    @classmethod
    def find(cls, story: Story, user: User) -> "Walkthrough | None":
        """The latest copy of which the user is a member."""
        named = Dataset.objects.filter(memberships__user=user, name__startswith=story.name).order_by("-pk")
        return next((cls(story, dataset, user) for dataset in named if story.is_told_in(dataset)), None)

    @classmethod
    def of(cls, dataset: Dataset, user: User) -> "Walkthrough | None":
        return next((cls(story, dataset, user) for story in stories().values() if story.is_told_in(dataset)), None)

    def taken(self) -> int:
        """How many steps lie behind the user. A question that belongs before a change to the dataset is not offered
        after it, even to somebody who never asked it."""
        steps = self.story.steps
        taken = [step.is_taken(self.dataset, self.user) for step in steps]
        passed = max((at + 1 for at, step in enumerate(steps) if taken[at] and not isinstance(step, Say)), default=0)
        return next((at for at in range(passed, len(steps)) if not taken[at]), len(steps))

    def take(self, number: int) -> None:
        """Steps count from 1. Only the next can be taken, so a second click changes nothing."""
        if number != self.taken() + 1 or number > len(self.story.steps):
            raise StateError("step", f"Step {number} is not the next one.")
        self.prepare()
        self._take(self.story.steps[number - 1])

    def prepare(self) -> None:
        for step in (self.story.opening, *self.story.setup):
            if not step.is_taken(self.dataset, self.user):
                self._take(step)

    def _take(self, step: AnyStep) -> None:
        step.take(open_dataset(self.user, self.dataset.name, step.role), self.user)
