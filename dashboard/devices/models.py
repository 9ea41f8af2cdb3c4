import uuid
from datetime import timedelta
from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

SILENCE = timedelta(days=4)  # Longer than a long weekend.
CHECK_LIFE = timedelta(minutes=30)  # A device checks itself every 5 minutes.


class Person(models.Model):
    """A developer. The trail's headers know them only by the random id."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    team = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["email"]
        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.email


class DeviceQuerySet(models.QuerySet["Device"]):
    def active(self) -> Self:
        """Those that should be guarding: neither revoked nor uninstalled."""
        return self.filter(revoked_at=None, uninstalled_at=None)


class Device(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.PROTECT, related_name="devices")
    token_hash = models.CharField(max_length=64, unique=True)
    # The token before holds until shortly after the new one is first used.
    old_token_hash = models.CharField(max_length=64, blank=True, db_index=True)
    old_token_until = models.DateTimeField(null=True)
    is_to_rotate = models.BooleanField(default=False)
    news = models.BigIntegerField(default=1, db_index=True)  # Rises when there is any for it.
    name = models.CharField(max_length=100)
    host = models.CharField(max_length=100, blank=True)
    system = models.CharField(max_length=100, blank=True)
    version = models.CharField(max_length=40, blank=True)
    client_version = models.CharField(max_length=40, blank=True)
    enrolled_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)
    revoked_for = models.CharField(max_length=200, blank=True)
    retires_after = models.DurationField(null=True)  # This long a silence, for a CI runner.
    uninstalled_at = models.DateTimeField(null=True)
    allows_commands = models.BooleanField(default=False)
    # Reported by the device as it goes, so not entries in the trail.
    seen_at = models.DateTimeField(auto_now_add=True)
    policy_version = models.PositiveIntegerField(default=0)
    judged_policy = models.PositiveIntegerField(default=0)  # In its latest verdict.
    spool = models.PositiveIntegerField(null=True)
    skew = models.FloatField(null=True)  # How many seconds its clock is ahead.
    checked_at = models.DateTimeField(null=True)
    faults = models.JSONField(default=list)  # What its last check found, and could not mend.
    unverified = models.JSONField(default=list)  # What that check could not find out.
    verified_at = models.DateTimeField(null=True)  # Its last check with neither of those.
    setup = models.JSONField(default=dict)  # Its proxy, and whether it is managed, and the like.
    behind = models.TextField(blank=True)  # What of its policy it is too old to enforce.
    problem = models.TextField(blank=True)  # What keeps it from enforcing the latest policy.
    installation = models.JSONField(default=dict)  # The paths and the key in its hook commands.

    objects = DeviceQuerySet.as_manager()

    class Meta:
        ordering = ["-enrolled_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("device", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return not (self.revoked_at or self.uninstalled_at)


class Item(models.Model):
    """A hook that is not ours, or an MCP server, on one device."""

    device = models.ForeignKey(Device, models.CASCADE, related_name="items")
    kind = models.CharField(max_length=8, choices=[("hook", "Hook"), ("server", "MCP server")])
    name = models.CharField(max_length=200)
    detail = models.CharField(max_length=300, blank=True)
    source = models.CharField(max_length=1000, blank=True)
    first_seen = models.DateTimeField(default=timezone.now)
    gone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-first_seen", "name"]

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """If it names no person, each machine says whose it is."""

    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="invitations")
    token_hash = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=100, blank=True)
    domain = models.CharField(max_length=200, blank=True)  # That a machine's person must be in.
    team = models.CharField(max_length=100, blank=True)  # For a person who has none.
    limit = models.PositiveIntegerField(default=1)
    used = models.PositiveIntegerField(default=0)
    retires_after = models.DurationField(null=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    # The latest that it enrolled.
    device = models.ForeignKey(Device, models.PROTECT, null=True, related_name="invitations")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.purpose or str(self.person)

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        if self.used >= self.limit:
            return "used"
        return "expired" if self.expires_at < timezone.now() else "open"
