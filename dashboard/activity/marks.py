"""A user's judgement of whether a rule was right to match an action."""

from collections import defaultdict
from collections.abc import Sequence

from dashboard.activity.actions import MARKED, marks_of
from dashboard.activity.models import Action
from dashboard.trail import log

KEYS_PER_ENTRY = 200


def mark_actions(keys: Sequence[str], mark: str, *, actor: str) -> None:
    """`mark` is "true" or "false", or blank to remove one. Repeating a mark records nothing."""
    with log.writing():
        records = []
        for start in range(0, len(keys), KEYS_PER_ENTRY):
            for before, changed in _by_mark(keys[start : start + KEYS_PER_ENTRY]).items():
                if before != mark:
                    change = {"before": {"mark": before}, "after": {"mark": mark}}
                    body = {"actor": actor, "mark": mark, **change}
                    records.append(log.Record(MARKED, body, action=changed))
        log.append(records)


def _by_mark(keys: Sequence[str]) -> dict[str, list[str]]:
    marks = marks_of(dict(Action.objects.filter(key__in=keys).values_list("key", "id")))
    grouped = defaultdict(list)
    for key in keys:
        grouped[marks.get(key, "")].append(key)
    return grouped
