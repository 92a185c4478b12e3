from django.db import models

from memory.models.constraints import from_0_to_1
from sessions_app.models import Answer

ALPHA = 0.1


class Rating(models.Model):
    """The score that stands on an answer. Ratings apply in the order of their ids; a changed one keeps its place."""

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="rating")
    score = models.PositiveSmallIntegerField()
    text = models.TextField(blank=True)
    alpha = models.FloatField(default=ALPHA)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(score__range=(1, 5)), name="score_1_to_5"),
            from_0_to_1("alpha"),
        ]

    def __str__(self) -> str:
        return f"{self.score} for answer {self.answer_id}"
