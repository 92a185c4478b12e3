from django.contrib.auth.models import User
from django.db import models

from memory.models.access import Role
from memory.models.constraints import one_of
from memory.models.datasets import Dataset


class Invitation(models.Model):
    """Offers a role to whoever opens its link. Deleted when it is accepted."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=8, choices=Role)
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is meant for.")
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [one_of("role", Role.values)]

    def __str__(self) -> str:
        return f"Invitation to {self.dataset} as {self.role}"
