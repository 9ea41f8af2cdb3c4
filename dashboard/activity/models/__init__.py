"""These models have the app label `trail`, so their migrations are in that app."""

from dashboard.activity.models.actions import (
    CHANGE,
    FACETS,
    IN,
    MENTION,
    Action,
    Outcome,
    Refuser,
    Review,
    Severity,
    Tally,
    Verdict,
    Words,
)
from dashboard.activity.models.sessions import FirstTouch, Session, Turn

__all__ = [
    "CHANGE",
    "FACETS",
    "IN",
    "MENTION",
    "Action",
    "FirstTouch",
    "Outcome",
    "Refuser",
    "Review",
    "Session",
    "Severity",
    "Tally",
    "Turn",
    "Verdict",
    "Words",
]
