from dashboard.alerts.models.alerts import Alert, Cause, Occurrence, Resolution, Status, Step
from dashboard.alerts.models.destinations import Destination, Message
from dashboard.alerts.models.watching import Aim, Cursor, Thresholds

__all__ = [
    "Aim",
    "Alert",
    "Cause",
    "Cursor",
    "Destination",
    "Message",
    "Occurrence",
    "Resolution",
    "Status",
    "Step",
    "Thresholds",
]
