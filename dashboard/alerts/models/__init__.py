from dashboard.alerts.models.alerts import Alert, Cause, Occurrence, Resolution, Status, Step
from dashboard.alerts.models.destinations import Destination, Message
from dashboard.alerts.models.watching import Aim, Thresholds

__all__ = [
    "Aim",
    "Alert",
    "Cause",
    "Destination",
    "Message",
    "Occurrence",
    "Resolution",
    "Status",
    "Step",
    "Thresholds",
]
