from django.db import models

from memory.models.constraints import from_0_to_1, one_of
from sessions_app.models import Answer

ALPHA = 0.1


class Rating(models.Model):
    """The score that stands on an answer. Ratings apply in the order of their ids; a changed one keeps its place."""

    class Reason(models.TextChoices):
        WRONG = "wrong"
        OUTDATED = "outdated"
        IRRELEVANT = "irrelevant"

    # These blame the facts, which an analyst should see, and not the guidance.
    ABOUT_FACTS = (Reason.WRONG, Reason.OUTDATED)

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="rating")
    score = models.PositiveSmallIntegerField()
    text = models.TextField(blank=True)
    reason = models.CharField(max_length=10, choices=Reason, blank=True)
    alpha = models.FloatField(default=ALPHA)
    flagged = models.BooleanField(default=False, db_index=True, help_text="It waits for an analyst.")
    # {"kind", "id", "before", "after"} for each weight, as of when it was given.
    moves = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(score__range=(1, 5)), name="score_1_to_5"),
            from_0_to_1("alpha"),
            one_of("reason", ["", "wrong", "outdated", "irrelevant"]),
        ]

    def __str__(self) -> str:
        return f"{self.score} for answer {self.answer_id}"
