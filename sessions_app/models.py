from django.contrib.auth.models import User
from django.db import models

from memory.models import Belief, Dataset, Entity
from memory.models.constraints import one_of


class Session(models.Model):
    """A conversation. It belongs to its user and, behind a key, to one of that key's end users."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sessions")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    end_user = models.CharField(max_length=200, blank=True)
    key = models.CharField(max_length=200, help_text="The session_id that its caller uses.")
    title = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user", "end_user", "key"], name="session_once")]

    def __str__(self) -> str:
        return self.title or self.key


class Answer(models.Model):
    """One recorded question and reply."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="answers")
    query = models.TextField()
    status = models.CharField(max_length=10)
    text = models.TextField()
    value = models.TextField(blank=True)
    # The citations, conflicts, history and what was remembered, as they were when it was given.
    details = models.JSONField(default=dict)
    beliefs = models.ManyToManyField(Belief, related_name="answers", help_text="What it used.")
    entities = models.ManyToManyField(Entity, related_name="answers")
    revision = models.PositiveBigIntegerField(help_text="The dataset's revision at the time.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [one_of("status", ["answered", "conflict", "unknown"])]

    def __str__(self) -> str:
        return self.query
