import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from dashboard.compliance.exports.wording import filters_in_words, period_in_words
from dashboard.core.files import part_of


class Format(models.TextChoices):
    EVIDENCE = "evidence", "Evidence pack"
    CSV = "csv", "CSV of actions"
    CSV_ENTRIES = "csv-entries", "CSV of entries"
    JSONL = "jsonl", "JSON Lines"
    OCSF = "ocsf", "OCSF 1.8"


# Stored files are found by these names, so each must stay as it is.
_FILE_NAMES = {
    Format.EVIDENCE.value: "hookwatch-evidence-{}.zip",
    Format.CSV.value: "hookwatch-actions-{}.csv",
    Format.CSV_ENTRIES.value: "hookwatch-csv-{}.csv",
    Format.JSONL.value: "hookwatch-jsonl-{}.jsonl",
    Format.OCSF.value: "hookwatch-ocsf-{}.jsonl",
}


class Export(models.Model):
    """An export that a user asked for on the page. It is written in the background."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        READY = "ready"
        FAILED = "failed"
        CANCELLED = "cancelled"
        DELETED = "deleted"
        EXPIRED = "expired"
        ERASED = "erased", "Deleted by an erasure"
        PRUNED = "pruned", "Deleted by retention"

    UNFINISHED = (State.WAITING, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    actor = models.CharField(max_length=150)
    format = models.CharField(max_length=16, choices=Format)
    filters = models.JSONField()
    since = models.BigIntegerField(null=True)  # The size of a checkpoint that the pack must extend.
    asked_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=9, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    # Its file holds data of the entries from `first` up to, but not including, `end`.
    first = models.BigIntegerField(default=0)
    end = models.BigIntegerField(default=0)
    entries = models.BigIntegerField(default=0)  # For a CSV, its rows.
    pruned_until = models.DateTimeField(null=True)  # If retention had reached its period.
    parts = models.PositiveSmallIntegerField(default=0)
    bytes = models.BigIntegerField(default=0)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-asked_at"]

    def __str__(self) -> str:
        return f"{self.get_format_display()} for {self.actor}"

    @property
    def folder(self) -> Path:
        return settings.EXPORTS_DIR / self.id.hex

    def path(self, part: int = 1) -> Path:
        name = _FILE_NAMES[self.format].format(f"{self.asked_at:%Y%m%dT%H%M%SZ}")
        return part_of(self.folder / name, part)

    @property
    def scope(self) -> str:
        """Its period and filters, in words."""
        return ". ".join([period_in_words(self.filters), *filters_in_words(self.filters)])

    @property
    def part_numbers(self) -> range:
        return range(1, self.parts + 1)

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED
