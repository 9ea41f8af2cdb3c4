from typing import ClassVar, Self

from django.db import models
from django.utils import timezone

Settings = dict[str, str | int | bool]


class Target(models.Model):
    """Another server to which this one delivers: a destination or a forwarder."""

    CONNECTION: ClassVar[tuple[str, ...]]  # The fields that decide whether a delivery succeeds.

    name = models.CharField(max_length=100, unique=True)
    sealed = models.TextField(blank=True)  # Its secret, encrypted.

    ready_at = models.DateTimeField(default=timezone.now)  # Nothing is sent to it before then.
    failures = models.PositiveIntegerField(default=0)  # In a row.
    error = models.TextField(blank=True)
    delivered_at = models.DateTimeField(null=True)  # With the present connection settings.

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def secret_name(self) -> str:
        """What the audit log calls the secret."""
        raise NotImplementedError

    def logged_settings(self) -> Settings:
        """Without the secret."""
        raise NotImplementedError

    def connection(self) -> Settings:
        return {name: getattr(self, name) for name in self.CONNECTION}

    def if_unchanged(self) -> models.QuerySet[Self]:
        """Its row, unless an admin has since changed how it connects."""
        return type(self)._default_manager.filter(pk=self.pk, **self.connection())
