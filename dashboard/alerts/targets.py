"""Save a destination or a forwarder, and say what changed. No secret is among the values."""

from collections.abc import Collection
from copy import copy

from django.utils import timezone

from dashboard.alerts.models import Settings, Target


def save_target(target: Target, fields: Collection[str]) -> dict[str, Settings]:
    """Gives `before` and `after` for the audit log, or nothing if nothing changed.

    Of an existing one only `fields` are written, so that another admin's change stays. The caller
    has locked the head. Raises `ValidationError` if the name has just been taken.
    """
    target.validate_unique()
    if not target.pk:
        target.save()
        secret = {target.secret_name: "set"} if target.sealed else {}
        return {"after": target.logged_settings() | secret}

    typed = {name: getattr(target, name) for name in fields}
    target.refresh_from_db()
    stored = copy(target)
    for name, value in typed.items():
        setattr(target, name, value)
    target.save(update_fields=[*fields, *_prepare_next_try(target, stored)])

    before, after = stored.logged_settings(), target.logged_settings()
    if target.sealed != stored.sealed:
        before[target.secret_name] = "set" if stored.sealed else ""
        after[target.secret_name] = "changed" if stored.sealed else "set"
    return {"before": before, "after": after} if before != after else {}


def _prepare_next_try(target: Target, stored: Target) -> list[str]:
    """Saving is no sign of recovery. Only a delivery or a new setting clears a failure."""
    if target.connection() != stored.connection():
        target.ready_at, target.delivered_at = timezone.now(), None
        target.failures, target.error = 0, ""
        return ["ready_at", "delivered_at", "failures", "error"]
    if stored.failures:
        target.ready_at = timezone.now()
        return ["ready_at"]
    return []
