from django.contrib.auth.models import User
from django.db import models

from memory.models.datasets import Dataset

# The external id of a file's document is the file's path. For a message or an attachment, this and a key follow.
PART_SEPARATOR = "#"


class File(models.Model):
    """One upload or synced path, with the documents read from it. A new version is a new row with the same path, and
    takes over the documents that it leaves unchanged: their words are in the originals of both."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="files")
    sender = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=500)
    path = models.CharField(max_length=1000, blank=True, help_text="Its identity. Made up, if none was given.")
    folder = models.CharField(max_length=1000, blank=True, help_text="The synced folder that the path is in.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of its bytes.")
    original = models.BinaryField(null=True, help_text="Not kept once a secret in it is masked or a part erased.")
    recorded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["dataset", "digest"])]

    def __str__(self) -> str:
        return self.name
