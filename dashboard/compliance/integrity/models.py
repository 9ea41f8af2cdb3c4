from django.db import models
from django.utils import timezone


class Check(models.Model):
    """One run of the server's check of its own trail."""

    actor = models.CharField(max_length=150)
    asked_at = models.DateTimeField(default=timezone.now)
    percent = models.PositiveSmallIntegerField(default=0)
    finished_at = models.DateTimeField(null=True)
    entries = models.BigIntegerField(default=0)
    fault = models.TextField(blank=True)  # The first that was found.

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.fault or f"All {self.entries:,} entries and their derived data are intact."
