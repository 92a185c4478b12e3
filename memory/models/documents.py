from datetime import datetime

from django.db import models

from language.engine.protocols import Statement
from memory.models.beliefs import Belief
from memory.models.datasets import Dataset
from memory.models.jobs import Job


class Document(models.Model):
    """Text as it was given. Ids rise in order of arrival, because they are taken under the dataset's lock."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="documents")
    text = models.TextField()
    source = models.CharField(max_length=500, blank=True)
    speaker = models.CharField(max_length=200, blank=True)
    topic = models.CharField(max_length=200, blank=True, help_text="What it is about, where it does not say.")
    observed_at = models.DateTimeField(null=True, blank=True)
    recorded_at = models.DateTimeField(auto_now_add=True)
    external_id = models.CharField(max_length=1000, blank=True)
    digest = models.CharField(max_length=64)
    # Counts the rare repeats that are new documents: a change of mind, or a file edited back to an old version.
    repeat = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, models.CASCADE, related_name="documents")
    read = models.BooleanField(default=False, help_text="Its passages are stored.")
    read_to = models.PositiveIntegerField(default=0, help_text="Those that start before this offset are.")
    withdrawn = models.BooleanField(default=False)
    replaced = models.BooleanField(default=False)
    discredited = models.BooleanField(default=False)
    erased = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "digest", "repeat"], name="document_once")]
        indexes = [models.Index(fields=["dataset", "external_id"])]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        return self.source or self.speaker or f"document {self.pk}"

    @property
    def removed(self) -> bool:
        return self.withdrawn or self.replaced

    @property
    def stands(self) -> bool:
        return not (self.removed or self.discredited)

    def is_version_of(self, other: "Document") -> bool:
        return self.pk != other.pk and bool(self.external_id) and self.external_id == other.external_id


class PassageQuerySet(models.QuerySet["Passage"]):
    def standing(self) -> "PassageQuerySet":
        return self.filter(document__withdrawn=False, document__replaced=False, document__discredited=False)

    def with_documents(self) -> "PassageQuerySet":
        return self.select_related("document").defer("document__text")


class Passage(models.Model):
    """The place in a document that states a fact. It has no fact until its first check."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
    fact = models.ForeignKey(Belief, models.CASCADE, null=True, blank=True, related_name="passages")
    position = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField(help_text="The document's own words.")
    text = models.TextField(help_text="The statement, made to stand alone.")
    subject = models.TextField(blank=True)
    relation = models.TextField(blank=True)
    object = models.TextField(blank=True)
    names = models.JSONField(default=list)
    about_speaker = models.BooleanField(default=False)
    english = models.BooleanField(default=True)
    doubts = models.BooleanField(default=False, help_text="It may discredit another document.")
    # Usually the document's time and id. A passage that a new version leaves unchanged keeps the old version's,
    # so that saving a file again is not fresh evidence.
    said_at = models.DateTimeField()
    arrival = models.PositiveBigIntegerField()
    # The job that still has to check it, if any.
    awaits = models.ForeignKey(Job, models.CASCADE, null=True, blank=True, related_name="unchecked")

    objects = PassageQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "position"], name="passage_once"),
            models.CheckConstraint(condition=models.Q(start__lte=models.F("end")), name="passage_runs_forward"),
            models.CheckConstraint(
                condition=models.Q(fact__isnull=False) | models.Q(awaits__isnull=False), name="passage_never_dropped"
            ),
        ]
        indexes = [models.Index(fields=["said_at"], condition=models.Q(doubts=True), name="passage_that_doubts")]

    def __str__(self) -> str:
        return self.text

    @property
    def order(self) -> tuple[datetime, int, int]:
        return self.said_at, self.arrival, self.position

    @property
    def statement(self) -> Statement:
        return Statement(
            text=self.text,
            start=self.start,
            end=self.end,
            subject=self.subject,
            relation=self.relation,
            object=self.object,
            entities=tuple(self.names),
            about_speaker=self.about_speaker,
            english=self.english,
        )
