from django.db import models


class Precision(models.TextChoices):
    YEAR = "year"
    MONTH = "month"
    DAY = "day"
    MOMENT = "moment"


class WithPeriod(models.Model):
    """When something holds in the world, as precisely as it was given. Either end may be unknown."""

    valid_from = models.DateTimeField(null=True, blank=True)
    valid_until = models.DateTimeField(null=True, blank=True)
    from_precision = models.CharField(max_length=6, choices=Precision, blank=True)
    until_precision = models.CharField(max_length=6, choices=Precision, blank=True)

    class Meta:
        abstract = True
