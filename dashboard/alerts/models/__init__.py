from dashboard.alerts.models.alerts import Alert, Cause, Occurrence, Resolution, Status, Step
from dashboard.alerts.models.destinations import Destination, Message
from dashboard.alerts.models.targets import Settings, Target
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
    "Settings",
    "Status",
    "Step",
    "Target",
    "Thresholds",
]
