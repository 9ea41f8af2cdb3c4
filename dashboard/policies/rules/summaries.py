"""What differs between two policies, in sentences for a message or an import's report."""

from collections.abc import Iterator, Sequence
from typing import Any

from collector.redaction.levels import LEVELS
from dashboard.policies.rules import descriptions
from dashboard.policies.rules.differences import SETTINGS, Change, changes
from dashboard.policies.rules.freeze.rule import freeze_in, is_on

Json = dict[str, Any]

SETTING_NAMES = {
    "on_failure": "What happens if the guard fails",
    "approval": "Approval by a second admin",
    "profile": "Profile",
    "capture": "Capture",
    "production": "Production list",
}


def some_of(names: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(f"“{name}”" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def verb_of(change: Change) -> str:
    if not change.before or not change.after:
        return "Added" if change.after else "Removed"
    if change.before["enabled"] != change.after["enabled"]:
        return "Switched on" if change.after["enabled"] else "Switched off"
    return "Changed"


def setting_changes(before: Json, after: Json) -> Iterator[tuple[str, str]]:
    """The name of each setting that differs, and how it does."""
    for name in (name for name in SETTINGS if before[name] != after[name]):
        old, new = before[name], after[name]
        if name == "production":
            sides = {"added": (new, old), "removed": (old, new)}
            moved = {verb: [n for n in a if n not in b] for verb, (a, b) in sides.items()}
            said = [f"{verb} {some_of(names)}" for verb, names in moved.items() if names]
            yield SETTING_NAMES[name], "; ".join(said) or "reordered"
        else:
            [(label, was)], [(_, now)] = (
                descriptions.settings_fields({name: v}) for v in (old, new)
            )
            yield label, f"from “{was}” to “{now}”"


def summary(before: Json, after: Json) -> str:
    titles: dict[str, list[str]] = {}
    for change in changes(before, after).values():
        titles.setdefault(verb_of(change), []).append(change.rule["title"])
    sentences = [f"{verb}: {some_of(names)}." for verb, names in titles.items()]
    return " ".join(sentences + [f"{name}: {how}." for name, how in setting_changes(before, after)])


def captures_more(before: Json, after: Json) -> bool:
    return list(LEVELS).index(after["capture"]) > list(LEVELS).index(before["capture"])


def cautions(before: Json, after: Json) -> Iterator[str]:
    """The changes that are too important to be left for a reviewer to find in the diff."""
    was_frozen, is_frozen = is_on(freeze_in(before)), is_on(freeze_in(after))
    if was_frozen != is_frozen:
        yield f"This {'starts a' if is_frozen else 'ends the'} code freeze."
    if captures_more(before, after):
        yield f"This raises capture. Devices will send: {LEVELS[after['capture']]}."
    if (before["on_failure"], after["on_failure"]) == ("block", "allow"):
        yield "This lets calls run when the guard fails."
    if before["approval"] and not after["approval"]:
        yield "This lets one admin publish without approval."
