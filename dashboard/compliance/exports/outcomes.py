"""What became of the actions that some entries belong to."""

from collections import defaultdict

from collector.agents.results import Result
from dashboard.activity.actions import Link
from dashboard.trail import bulk
from dashboard.trail.reading import Stored


def outcomes_of(chunk: list[Stored]) -> dict[int, dict[str, Result]]:
    """By entry, and then by action."""
    links = Link.objects.filter(entry__gte=chunk[0].seq, entry__lte=chunk[-1].seq)
    found: dict[int, dict[str, Result]] = defaultdict(dict)
    wanted = ("entry_id", "action__key", "action__outcome", "action__refused_by")
    for seq, key, *result in bulk.rows(links.values_list(*wanted)):
        found[seq][key] = Result(*result)
    return found
