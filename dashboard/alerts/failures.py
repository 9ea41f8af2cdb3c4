"""What a failure to deliver means, and how long to wait after one."""

import re
from base64 import b64encode
from datetime import timedelta
from enum import Enum, auto

from django.db.models import Q
from django.utils import timezone

from dashboard.core.display import visible

WAIT_SECONDS = 10
LONGEST_PAUSE_SECONDS = 300
LONGEST_WAIT = timedelta(hours=2)  # Well above any pause, and any Retry-After that is honoured.


class Blame(Enum):
    DESTINATION = auto()  # No message would get through now.
    MESSAGE = auto()  # This one never will.
    MESSAGE_FOR_NOW = auto()  # This one may later, and others may meanwhile.
    EITHER = auto()  # It is refused for good, but perhaps all are. The next one will tell.


class Undelivered(Exception):
    """Its message names no secret."""

    def __init__(self, cause: str, blame: Blame = Blame.DESTINATION, *, wait: int = 0) -> None:
        super().__init__(cause)
        self.blame, self.wait = blame, wait


def pause_after(failures: int) -> timedelta:
    return timedelta(seconds=min(2 ** min(failures, 10), LONGEST_PAUSE_SECONDS))


def has_waited() -> Q:
    """A `ready_at` that is far ahead was set by a clock that has since been put back."""
    now = timezone.now()
    return Q(ready_at__lte=now) | Q(ready_at__gt=now + LONGEST_WAIT)


def without_secrets(answer: str, *secrets: str) -> str:
    """Another server's words, fit to store and show. It may have echoed what it was sent."""
    for secret in filter(None, secrets):
        for form in (secret, b64encode(secret.encode()).decode()):
            answer = answer.replace(form, "[secret]")
    return visible(re.sub(r"\s+", " ", answer).strip())
