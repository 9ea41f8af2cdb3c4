"""A call that was let through by an exception that no one granted."""

from collections.abc import Iterator

from dashboard.activity.models import Action, Severity
from dashboard.alerts.concerns import what
from dashboard.alerts.models import Cause
from dashboard.alerts.raising import Concern
from dashboard.policies.grants.models import ExceptionRequest

TITLE = "A call used an exception that was never granted"


def forgeries(actions: list[Action]) -> Iterator[Concern]:
    uses = [action for action in actions if action.exception]
    granted = ExceptionRequest.objects.exclude(scope="").in_bulk({each.exception for each in uses})
    for action in (each for each in uses if each.exception not in granted):
        yield Concern(Cause.TAMPERING, TITLE, Severity.CRITICAL, TITLE, what(action), action)
