from dashboard.trail.models.actions import (
    CHANGE,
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
from dashboard.trail.models.record import Checkpoint, Entry, Head, Tile
from dashboard.trail.models.sessions import Session, Turn

__all__ = [
    "CHANGE",
    "FACETS",
    "MENTION",
    "Action",
    "Checkpoint",
    "Entry",
    "Head",
    "Outcome",
    "Refuser",
    "Review",
    "Session",
    "Severity",
    "Tally",
    "Tile",
    "Turn",
    "Verdict",
    "Words",
]
