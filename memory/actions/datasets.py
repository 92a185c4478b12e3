"""Creating, configuring, deleting and reindexing datasets."""

import re

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from memory.actions.draft import locked
from memory.actions.purge import purge
from memory.engine import engine
from memory.errors import RefusalError, StateError
from memory.models import Belief, Dataset, Membership, Policy, Role
from memory.search.cache import pack
from memory.waking.sockets import notify

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def create_dataset(name: str, admin: User, policy: str = Policy.FLAG) -> Dataset:
    if not NAME.fullmatch(name):
        raise RefusalError("name", "A dataset's name has 1 to 64 letters, digits, hyphens or underscores.")
    try:
        with transaction.atomic():
            dataset = Dataset.objects.create(name=name, policy=policy, embedding_model=settings.EMBEDDING_MODEL)
            Membership.objects.create(dataset=dataset, user=admin, role=Role.ADMIN)
    except IntegrityError as error:
        raise StateError("name", f"A dataset named {name!r} already exists.") from error
    return dataset


def configure_dataset(dataset: Dataset, **choices: str | float) -> Dataset:
    """Its policy and thresholds steer later verdicts. They change no belief, and so make no revision."""
    with locked(dataset) as current:
        for name, value in choices.items():
            setattr(current, name, value)
        if current.suspect_threshold > current.effect_threshold:
            raise RefusalError("suspect_threshold", "The threshold for review cannot be above the one to take effect.")
        current.save(update_fields=list(choices))
    return current


def delete_dataset(dataset: Dataset) -> None:
    with locked(dataset) as current:
        notify(current.pk)
        current.delete()
    purge(dataset)


def reindex(dataset: Dataset) -> int:
    """Embed every belief with the present model. Returns how many there are."""
    embedder = engine().embedder
    while True:
        dataset.refresh_from_db()
        beliefs = list(dataset.beliefs.only("text"))
        for belief, vector in zip(beliefs, embedder.embed([belief.text for belief in beliefs]), strict=True):
            belief.vector = pack(vector)
        with locked(dataset) as current:
            if current.revision == dataset.revision:
                Belief.objects.bulk_update(beliefs, ["vector"], batch_size=200)
                Dataset.objects.filter(pk=dataset.pk).update(embedding_model=embedder.name)
                dataset.embedding_model = embedder.name
                return len(beliefs)
