from django.db import models

from memory.models.claims import Claim


class Rivalry(models.Model):
    """What the judge said of two sides of a conflict that no edge joins, when a person thought of keeping one.
    It changes no state and can be asked for again, so it is in no revision and no export."""

    kept = models.ForeignKey(Claim, models.CASCADE, related_name="+")
    other = models.ForeignKey(Claim, models.CASCADE, related_name="+")
    chance = models.FloatField(help_text="That they clash.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kept", "other"], name="rivalry_once")]
