from django.db import models

from memory.models.beliefs import Belief, State
from memory.models.end_users import EndUser


class ViewState(models.Model):
    """How a shared belief stands in one end user's view, where their private facts have made that differ.
    Only settling writes it. Its row stays once the two agree again, so that the past can be read."""

    end_user = models.ForeignKey(EndUser, models.CASCADE, related_name="view_states")
    belief = models.ForeignKey(Belief, models.CASCADE, related_name="view_states")
    state = models.CharField(max_length=12, choices=State, blank=True, help_text="Empty where nothing differs.")
    disputed = models.BooleanField(default=False)
    successor = models.ForeignKey(Belief, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["end_user", "belief"], name="view_state_once")]

    def __str__(self) -> str:
        return str(self.belief)
