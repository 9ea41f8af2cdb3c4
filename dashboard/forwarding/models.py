from datetime import timedelta
from urllib.parse import urlsplit

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from dashboard.trail.models import Entry, Head


class Forwarder(models.Model):
    class Kind(models.TextChoices):
        HEC = "hec", "Splunk HEC"
        SYSLOG = "syslog", "Syslog over TLS"

    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=8, choices=Kind)
    address = models.CharField(max_length=500)
    sealed = models.TextField(blank=True)  # HEC's token, or syslog's client key and certificate.
    authority = models.TextField("certificate authority", blank=True)
    index = models.SlugField(max_length=80, blank=True, db_index=False)
    longest = models.PositiveIntegerField(
        "longest message, in bytes",
        default=8096,
        validators=[MinValueValidator(2048), MaxValueValidator(1 << 20)],
    )

    cursor = models.BigIntegerField()  # All below it is delivered.
    checkpoint = models.TextField(blank=True)  # The last that was.
    ready_at = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)  # In a row.
    error = models.CharField(max_length=300, blank=True)
    delivered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    def lag(self) -> tuple[int, timedelta]:
        """The entries that wait, and how long the oldest of them has."""
        oldest = Entry.objects.filter(seq__gte=self.cursor).order_by("seq").only("at").first()
        if oldest is None:
            return 0, timedelta()
        return Head.objects.get().size - oldest.seq, timezone.now() - oldest.logged_at


class ReadToken(models.Model):
    """It reads the trail and the metrics through the API, and does nothing else."""

    name = models.CharField(max_length=100, unique=True)
    token_hash = models.CharField(max_length=64, unique=True)
    made_by = models.CharField(max_length=150)
    made_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
