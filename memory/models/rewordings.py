from collections.abc import Iterable

from django.db import models

from memory.models.beliefs import Belief


class Rewording(models.Model):
    """A fix that keeps a fact's meaning. It is no evidence, so it is neither a document nor a claim.
    Revisions name it, and its words stay here, where erasing can delete them."""

    fact = models.ForeignKey(Belief, models.CASCADE, related_name="rewordings")
    former_text = models.TextField()
    text = models.TextField()
    undone = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text


def wording_of(rewordings: Iterable[Rewording]) -> str:
    """How a fact reads, given all its rewordings: as the last that is in force, or as it did before the first."""
    ordered = sorted(rewordings, key=lambda each: each.pk)
    return next((each.text for each in reversed(ordered) if not each.undone), ordered[0].former_text)
