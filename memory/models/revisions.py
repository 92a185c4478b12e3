from django.db import models

from memory.models.datasets import Dataset


class Revision(models.Model):
    """One numbered change to a dataset: the audit trail and the live feed."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="revisions")
    number = models.PositiveBigIntegerField()
    cause = models.CharField(max_length=32, help_text="The name of the action.")
    actor = models.CharField(max_length=200)
    reason = models.TextField(blank=True)
    document = models.ForeignKey("memory.Document", models.CASCADE, null=True, blank=True, related_name="revisions")
    # Each is {"kind", "id", "before", "after"}, with ids and states but none of the users' text.
    changes = models.JSONField()
    undoes = models.PositiveBigIntegerField(null=True, blank=True)
    undone_by = models.PositiveBigIntegerField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="revision_number_once")]

    def __str__(self) -> str:
        return f"Revision {self.number}: {self.cause}"
