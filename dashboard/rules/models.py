import json
from typing import Any

from django.db import models

from collector.policy.packs import PRODUCTION


class Rule(models.Model):
    """One rule of the draft. A row each, so that admins on different rules never collide."""

    slug = models.SlugField(max_length=64, unique=True)
    definition = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.slug


class Policy(models.Model):
    """A published set of rules. `document` is the signed text, and never changes."""

    version = models.PositiveIntegerField(primary_key=True)
    document = models.TextField()
    signature = models.CharField(max_length=88)
    author = models.CharField(max_length=150)
    note = models.CharField(max_length=200, blank=True)
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        get_latest_by = "version"
        ordering = ["-version"]
        verbose_name_plural = "policies"

    def __str__(self) -> str:
        return f"policy {self.version}"

    def read(self) -> dict[str, Any]:
        policy: dict[str, Any] = json.loads(self.document)
        policy.setdefault("production", usual_production_names())  # Older policies have none.
        return policy


def usual_production_names() -> list[str]:
    return list(PRODUCTION)


class Draft(models.Model):
    """The one row with what the draft holds besides its rules."""

    on_failure = models.CharField(max_length=8, default="block")
    production = models.JSONField(default=usual_production_names)
    built_in = models.JSONField(default=list)  # The ids of the rules that a profile put there.

    def __str__(self) -> str:
        return "the draft"
