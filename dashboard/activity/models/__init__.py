"""These models have the app label `trail`, so their migrations are in that app."""

from dashboard.activity.models.actions import (
    CHANGE,
    FACET_COLUMNS,
    FACETS,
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
from dashboard.activity.models.changes import Change
from dashboard.activity.models.sessions import FirstTouch, Session, Turn, project_name

__all__ = [
    "CHANGE",
    "FACETS",
    "FACET_COLUMNS",
    "MENTION",
    "Action",
    "Change",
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
    "project_name",
]
