import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from dashboard.display import listed
from dashboard.files import part_of


class Format(models.TextChoices):
    EVIDENCE = "evidence", "Evidence pack"
    CSV = "csv", "CSV"
    JSONL = "jsonl", "JSON Lines"
    OCSF = "ocsf", "OCSF 1.8"


_SUFFIXES = {"evidence": ".zip", "csv": ".csv", "jsonl": ".jsonl", "ocsf": ".jsonl"}


class Export(models.Model):
    """One that a user asked for on the page. It is written in the background."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        READY = "ready"
        FAILED = "failed"
        CANCELLED = "cancelled"
        DELETED = "deleted"
        EXPIRED = "expired"
        ERASED = "erased", "Deleted by an erasure"

    UNFINISHED = (State.WAITING, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    actor = models.CharField(max_length=150)
    format = models.CharField(max_length=8, choices=Format)
    filters = models.JSONField()
    since = models.BigIntegerField(null=True)  # The size of a checkpoint to prove consistent.
    asked_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=9, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    # It covers the entries from `first` up to `end`, and has read up to `reached`.
    first = models.BigIntegerField(default=0)
    end = models.BigIntegerField(default=0)
    reached = models.BigIntegerField(default=0)
    entries = models.BigIntegerField(default=0)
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
        name = f"hookwatch-{self.format}-{self.asked_at:%Y%m%dT%H%M%SZ}{_SUFFIXES[self.format]}"
        return part_of(self.folder / name, part)

    @property
    def scope(self) -> str:
        """Its period and filters, in words."""
        rest = dict(self.filters)
        start, end = (
            rest.pop(name, "")[:19].replace("T", " ").removesuffix(":00") for name in ("from", "to")
        )
        zone, clock = rest.pop("zone", ""), rest.pop("clock", "")
        period = (
            f"{clock.title()}{start and f' from {start}'}{end and f' until before {end}'}, {zone}"
        )
        filters = (f"{name.replace('_', ' ')}: {listed(value)}" for name, value in rest.items())
        return "; ".join([period if clock else "All time", *filters])

    @property
    def part_numbers(self) -> range:
        return range(1, self.parts + 1)

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def percent(self) -> int:
        return 100 * (self.reached - self.first) // max(self.end - self.first, 1)
