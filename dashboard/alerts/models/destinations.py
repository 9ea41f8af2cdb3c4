from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from dashboard.alerts.models.alerts import Alert
from dashboard.trail.models import Severity


class Destination(models.Model):
    class Kind(models.TextChoices):
        SLACK = "slack"
        TEAMS = "teams"
        EMAIL = "email"
        WEBHOOK = "webhook"

    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=8, choices=Kind)
    address = models.CharField(max_length=2000)  # A secret, but for its host.
    sender = models.EmailField("from", blank=True)
    recipients = models.CharField("to", max_length=1000, blank=True)
    alerts_from = models.CharField(  # The least severity that it takes. Blank for no alerts.
        max_length=8, choices=Severity, default=Severity.LOW, blank=True
    )
    takes_notices = models.BooleanField("takes developers' notices", default=True)
    per_minute = models.PositiveSmallIntegerField("most messages a minute", default=60)

    ready_at = models.DateTimeField(default=timezone.now)  # Nothing is sent to it before then.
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


class Message(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        REFUSED = "refused"  # The destination will never take this one.
        EXPIRED = "expired"

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="messages")
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="messages")
    title = models.CharField(max_length=300)
    text = models.TextField()
    path = models.CharField(max_length=200, blank=True)  # Of our page about it.
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    attempts = models.PositiveIntegerField(default=0)
    error = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "destination", "id"], name="message_by_state")]

    def __str__(self) -> str:
        return self.title
