"""Three-way merges of rules and policies. Pure."""

from typing import Any, NamedTuple

from collector.policy.schema import faults
from dashboard.core.edits import Merge, merge
from dashboard.policies.rules.differences import by_id, settings_of

Json = dict[str, Any]

# Each item in these stands alone. The items of any other list only mean something together.
RULE_COLLECTIONS = ("unless", "examples", "tags", "tuned")


class Rebased(NamedTuple):
    policy: Json
    # Where the draft's value was kept over the successor's: the ids of rules, and settings' names.
    rule_conflicts: list[str]
    setting_conflicts: list[str]


def merge_rule(base: Json, mine: Json, theirs: Json) -> Merge:
    if mine == base or theirs in (base, mine):
        return Merge(theirs if mine == base else mine, [])
    merged, conflicts = merge(base, mine, theirs, collections=RULE_COLLECTIONS)
    if "tuned" in merged:
        merged["tuned"] = _tuned_fields(merged, mine, theirs)
    return Merge(merged, [key for key in conflicts if key != "tuned"])


def _tuned_fields(merged: Json, *sides: Json) -> list[str]:
    """A field is tuned if it is so on the side that its value came from."""

    def is_tuned(name: str) -> bool:
        sources = [side for side in sides if side.get(name) == merged.get(name)]
        return not sources or any(name in side.get("tuned", ()) for side in sources)

    return sorted(filter(is_tuned, {name for side in sides for name in side.get("tuned", ())}))


def merge_settings(base: Json, mine: Json, theirs: Json) -> Merge:
    return merge(base, mine, theirs, collections=["production"])


def rebased(draft: Json, published: Json, successor: Json) -> Rebased:
    """The draft's own changes, made again on top of the policy that follows `published`."""
    before, drafted, after = map(by_id, (published, draft, successor))
    rules, conflicts = [], []
    for slug in after | drafted:
        rule, is_conflict = _rebased_rule(before.get(slug), drafted.get(slug), after.get(slug))
        rules += [rule] if rule else []
        conflicts += [slug] if is_conflict else []
    settings = merge_settings(*map(settings_of, (published, draft, successor)))
    return Rebased(successor | settings.merged | {"rules": rules}, conflicts, settings.conflicts)


def _rebased_rule(
    before: Json | None, drafted: Json | None, after: Json | None
) -> tuple[Json | None, bool]:
    if drafted == before:
        return after, False
    if after in (before, drafted):
        return drafted, False
    if not (before and drafted and after):  # Added on both sides, or deleted on one.
        return drafted, True
    # Where only an upgrade changed a field in the draft, an admin's value replaces it.
    chosen = {*after.get("tuned", ())} - {*before.get("tuned", ()), *drafted.get("tuned", ())}
    merged, conflicts = merge_rule(
        before, drafted | {name: after[name] for name in chosen if name in after}, after
    )
    return (drafted, True) if any(faults(merged)) else (merged, bool(conflicts))
