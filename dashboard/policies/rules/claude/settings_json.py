"""Show what a policy puts into settings.json, and how a new policy changes that."""

import json

from collector.agents.claude.settings import merging
from collector.agents.claude.settings.compiler import compile_entries
from collector.agents.installation import Entries, Installation
from collector.model import Policy
from dashboard.policies.rules.summaries import Diff, diff

# It stands in for the paths and the key that each device fills in.
EXAMPLE = Installation("/home/USER/.hookwatch/bin/python", "/home/USER/.hookwatch", "DEVICE-KEY")


def as_json(entries: Entries) -> str:
    return json.dumps(merging.with_ours({}, *entries), indent=2, ensure_ascii=False) + "\n"


def settings_json_diff(before: Policy, after: Policy) -> Diff:
    """The entries of all events look alike, so each change is headed by its place in the file."""
    old, new = (_by_place(compile_entries(policy, EXAMPLE)) for policy in (before, after))
    lines: Diff = []
    for place in old | new:
        if changed := diff(old.get(place, []), new.get(place, []), context=3):
            lines += [("place", place), *changed]
    return lines


def _by_place(entries: Entries) -> dict[str, list[str]]:
    places = {f"hooks.{event}": groups for event, groups in entries.hooks.items()}
    return {
        place: [json.dumps(item, indent=2, ensure_ascii=False) for item in items]
        for place, items in {**places, "permissions.deny": entries.deny}.items()
    }
