"""A user's word on whether a rule was right."""

from collections.abc import Sequence

from dashboard.trail import log
from dashboard.trail.actions import MARKED

KEYS_PER_ENTRY = 200


def mark_actions(keys: Sequence[str], mark: str, *, actor: str) -> None:
    """`mark` is "true" or "false", or blank to take an earlier one back."""
    groups = (keys[at : at + KEYS_PER_ENTRY] for at in range(0, len(keys), KEYS_PER_ENTRY))
    log.append(
        [log.Record(MARKED, {"actor": actor, "mark": mark}, action=[*each]) for each in groups]
    )
