"""What an adapter tells the server about the outcome of an action."""

from typing import NamedTuple


class Result(NamedTuple):
    outcome: str  # One of the dashboard's `Outcome` values, such as "ran" or "refused".
    refused_by: str = ""  # One of its `Refuser` values.
    reason: str = ""  # Why the action failed or was refused.
