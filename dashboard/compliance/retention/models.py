from typing import NamedTuple, Self, TypedDict

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from dashboard.devices.models import Person
from dashboard.trail.models import milliseconds_of


class Retention(models.Model):
    """The one row that says how long entries are kept."""

    days = models.PositiveIntegerField(
        "days to keep", default=400, validators=[MinValueValidator(1), MaxValueValidator(18_000)]
    )

    def __str__(self) -> str:
        return f"{self.days} days"

    @classmethod
    def current(cls) -> Self:
        return cls.objects.first() or cls(pk=1)


class Hold(models.Model):
    """A legal hold on what happened or was logged in a period, of one person or of all."""

    reason = models.CharField(max_length=300)
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="holds")
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)
    placed_by = models.CharField(max_length=150)
    placed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.reason

    def covers(self, at: int, subject: str) -> bool:
        return (
            (not self.starts_at or at >= milliseconds_of(self.starts_at))
            and (not self.ends_at or at < milliseconds_of(self.ends_at))
            and (not self.person_id or subject == self.person_id.hex)
        )


class Place(NamedTuple):
    """Somewhere that still holds an erased text."""

    what: str
    advice: str
    url: str = ""


class Sample(TypedDict):
    seq: int
    at: int
    kind: str
    who: str
    text: str


class Preview(TypedDict):
    """What an erasure would do. It is stored and shown, so it quotes nothing unmasked."""

    erased: int  # This and the next two count entries.
    masked: int
    held: int
    samples: list[Sample]
    rows: int
    exports: int
    devices: int
    policies: list[int]
    remains: list[Place]


class Erasure(models.Model):
    class State(models.TextChoices):
        SEARCHING = "searching"
        PREVIEWED = "previewed", "Not erased yet"
        ERASING = "erasing"
        WIPING = "wiping", "Clearing the database file"  # Its free pages may still hold the text.
        REMAINS = "remains", "Action needed"  # It waits for an admin to clear `remains`.
        DONE = "done", "Erased"

    BUSY = (State.SEARCHING, State.ERASING, State.WIPING)
    UNORDERED = (State.SEARCHING, State.PREVIEWED)

    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    sealed = models.TextField(blank=True)  # The text to erase, encrypted, until no copy remains.
    reason = models.CharField(max_length=500)
    actor = models.CharField(max_length=150)
    asked_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=9, choices=State, default=State.SEARCHING, db_index=True)
    percent = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    found = models.JSONField(default=dict)  # A `Preview`.
    erased = models.BigIntegerField(default=0)

    remains = models.JSONField(default=list)  # Each is a `Place`.
    policies = models.JSONField(default=list)  # The versions that held the text.
    searched_to = models.BigIntegerField(default=0)  # No entry's body below this holds it.
    last_in_header = models.BigIntegerField(null=True)  # The last entry whose header holds it.
    # The trail's size when `remains` was worked out, or null to have that done again.
    checked_to = models.BigIntegerField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return "One person's data" if self.person_id else "A secret"

    def get_absolute_url(self) -> str:
        return reverse("erasure", args=[self.pk])

    @property
    def is_busy(self) -> bool:
        return self.state in self.BUSY

    @property
    def is_unordered(self) -> bool:
        return self.state in self.UNORDERED

    @property
    def is_unverified(self) -> bool:
        """Whether the first release finished it while rules still held the text."""
        return self.state == self.State.DONE and bool(self.found.get("kept"))

    @property
    def status(self) -> str:
        return str(self.State.REMAINS.label) if self.is_unverified else self.get_state_display()

    @property
    def places(self) -> list[Place]:
        return [Place(*each) for each in self.remains]
