"""What alert destinations and forwarders share: their settings, and how deliveries are retried."""

import logging
from collections.abc import Callable, Collection
from copy import copy
from datetime import timedelta
from typing import ClassVar, Self

from cryptography.fernet import InvalidToken
from django.db import models
from django.utils import timezone

from dashboard.core.outbound.connections import Forbidden
from dashboard.core.outbound.errors import SYSTEM_TRUST, DeliveryError, Fault, explain_error

logger = logging.getLogger(__name__)

Settings = dict[str, str | int | bool]

ALERT_AFTER_FAILURES = 8  # In a row, which takes about four minutes.
MAX_BACKOFF_SECONDS = 300
MAX_WAIT = timedelta(hours=2)  # Well above any backoff, and any Retry-After that is honoured.


def backoff(failures: int) -> timedelta:
    """The wait after this many failed deliveries in a row."""
    return timedelta(seconds=min(2 ** min(failures, 10), MAX_BACKOFF_SECONDS))


class Target(models.Model):
    """Another server to which this one delivers: a destination or a forwarder."""

    CONNECTION: ClassVar[tuple[str, ...]]  # The fields that decide whether a delivery succeeds.
    LIMIT: ClassVar[int]  # How many there may be. Each can occupy a thread.
    TIMEOUT: ClassVar[int]  # In seconds.
    TRUST_ADVICE = SYSTEM_TRUST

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

    @classmethod
    def ready(cls) -> models.QuerySet[Self]:
        """Those that may be tried now. Only a wrong clock sets a wait beyond `MAX_WAIT`."""
        now = timezone.now()
        return cls._default_manager.exclude(ready_at__gt=now, ready_at__lte=now + MAX_WAIT)

    @property
    def host(self) -> str:
        raise NotImplementedError

    @property
    def secret_name(self) -> str:
        """What the audit log calls the secret."""
        raise NotImplementedError

    def logged_settings(self) -> Settings:
        """Its settings for the audit log, without the secret."""
        raise NotImplementedError

    def connection(self) -> Settings:
        return {name: getattr(self, name) for name in self.CONNECTION}

    def if_unchanged(self) -> models.QuerySet[Self]:
        """Its row, unless an admin has changed how it connects since this was loaded."""
        return type(self)._default_manager.filter(pk=self.pk, **self.connection())

    def attempt(self, send: Callable[[], None]) -> DeliveryError | None:
        """Call `send`, and return any failure in words that are safe to show. It needs no query."""
        try:
            send()
            return None
        except DeliveryError as error:
            failure = error
        except Forbidden as error:
            failure = DeliveryError(str(error))
        except InvalidToken:
            secret = self.secret_name.replace("_", " ")
            failure = DeliveryError(f"Its {secret} was encrypted with another key. Enter it again.")
        except (OSError, UnicodeError) as error:
            failure = DeliveryError(explain_error(error, self.host, advice=self.TRUST_ADVICE))
        except Exception as error:  # Its own message might hold a secret.
            kind = type(error).__name__
            failure = DeliveryError(f"Sending failed with {kind}.", Fault.CONTENT_FOR_NOW)
        if not self.failures:
            logger.warning("Delivery to %r failed: %s", self.name, failure)
        return failure

    def back_off(self, error: DeliveryError, at_least: timedelta = timedelta()) -> bool:
        """Record a failure and delay the next attempt. Return True when an alert is due."""
        failures = self.failures + 1
        ready_at = timezone.now() + max(backoff(failures), error.retry_after, at_least)
        rows = self.if_unchanged().update(failures=failures, error=str(error), ready_at=ready_at)
        return rows > 0 and failures == ALERT_AFTER_FAILURES


def save_target(target: Target, fields: Collection[str]) -> dict[str, Settings]:
    """Save it, and return `before` and `after` for the audit log, or {} if nothing changed.

    Only `fields` of an existing target are written, so that another admin's change is kept. The
    caller holds the trail's lock. Raises `ValidationError` if the name has just been taken.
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
    """A failing target is tried at once, but only a new connection setting clears its failure."""
    if target.connection() != stored.connection():
        target.ready_at, target.delivered_at = timezone.now(), None
        target.failures, target.error = 0, ""
        return ["ready_at", "delivered_at", "failures", "error"]
    if stored.failures:
        target.ready_at = timezone.now()
        return ["ready_at"]
    return []
