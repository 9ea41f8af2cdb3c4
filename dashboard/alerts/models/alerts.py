from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from dashboard.activity.models import Action, Severity


class Cause(models.TextChoices):
    RULE = "rule", "Rule match"
    BURST = "burst", "Burst of blocks"
    DETOUR = "detour", "Attempt to bypass a block"
    RAN = "ran", "Blocked call that ran"
    TAMPERING = "tampering", "Failed device check"
    PIPELINE = "pipeline", "Pipeline failure"


class Status(models.TextChoices):
    OPEN = "open"
    INVESTIGATING = "investigating"
    RESOLVED = "resolved"


class Resolution(models.TextChoices):
    TRUE = "true", "True positive"
    FALSE = "false", "False positive"


class Alert(models.Model):
    cause = models.CharField(max_length=16, choices=Cause)
    group = models.CharField(max_length=32, db_index=True)  # A digest that its repeats share.
    severity = models.CharField(max_length=8, choices=Severity)
    title = models.CharField(max_length=300)
    text = models.TextField()  # This and the next five fields describe the latest repeat.
    person = models.CharField(max_length=254, blank=True)
    device = models.CharField(max_length=100, blank=True)
    device_id = models.UUIDField(null=True)  # Two machines can have one name.
    rule = models.CharField(max_length=100, blank=True)
    action = models.CharField(max_length=32, blank=True)

    count = models.PositiveIntegerField(default=0)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField(db_index=True)
    told_at = models.DateTimeField(null=True)  # When its destinations last got a message.
    changed_at = models.DateTimeField(auto_now=True, db_index=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    resolution = models.CharField(max_length=8, choices=Resolution, blank=True)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    class Meta:
        ordering = ["-last_at", "-id"]
        indexes = [
            models.Index(fields=[field, "last_at"], name=f"alert_by_{field}")
            for field in ("status", "person", "rule")
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("alert", args=[self.pk])

    @property
    def state(self) -> str:
        """Its status or, once resolved, its resolution."""
        return self.resolution or self.status

    @property
    def is_sentence(self) -> bool:
        """Whether its text is a sentence, rather than a command."""
        return self.cause in (Cause.PIPELINE, Cause.TAMPERING)


class Occurrence(models.Model):
    """Links an action to an alert. An action has at most one for each cause."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="occurrences")
    cause = models.CharField(max_length=16, choices=Cause)
    # By key and with no constraint, so that actions can be rebuilt.
    action = models.ForeignKey(
        Action, models.DO_NOTHING, to_field="key", db_constraint=False, related_name="occurrences"
    )
    is_marked = models.BooleanField(default=False)  # Resolving the alert marked the action.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["action", "cause"], name="occurs_once")]

    def __str__(self) -> str:
        return f"{self.action_id} in alert {self.alert_id}"


class Step(models.Model):
    """What a user or the server did about an alert. The trail has it too."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="steps")
    actor = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)
    change = models.CharField(max_length=300, blank=True)
    fields = models.JSONField(default=list)  # The names of the alert's fields that it changed.
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.change}"
