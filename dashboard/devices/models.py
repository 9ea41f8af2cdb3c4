import uuid

from django.db import models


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


class Device(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.PROTECT, related_name="devices")
    token_hash = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100)
    system = models.CharField(max_length=100, blank=True)
    version = models.CharField(max_length=40, blank=True)
    client_version = models.CharField(max_length=40, blank=True)
    enrolled_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)
    allows_commands = models.BooleanField(default=False)
    # Reported by the device as it goes, so not entries in the trail.
    seen_at = models.DateTimeField(auto_now_add=True)
    policy_version = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)  # What keeps it from enforcing the latest policy.
    installation = models.JSONField(default=dict)  # The paths and the key in its hook commands.

    class Meta:
        ordering = ["-enrolled_at"]

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    person = models.ForeignKey(Person, models.PROTECT, related_name="invitations")
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    device = models.ForeignKey(Device, models.PROTECT, null=True, related_name="invitations")

    def __str__(self) -> str:
        return f"invitation for {self.person}"
