"""What the frame of every page shows."""

import json

from django.http import HttpRequest

from dashboard.activity.freshness import freshness
from dashboard.alerts.raising import unresolved
from dashboard.console.feed.versions import current_versions
from dashboard.policies.grants.models import ExceptionRequest


def in_context(request: HttpRequest) -> dict[str, object]:
    """A context processor. Only a whole page looks these up."""
    return {
        "derived": freshness,
        "unresolved_count": unresolved().count,
        "waiting_count": ExceptionRequest.waiting().count,
        "versions": lambda: json.dumps(current_versions()),
    }
