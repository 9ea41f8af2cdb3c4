"""Importing a policy file, without undoing unpublished edits or touching a running freeze."""

import json
from typing import Any, NamedTuple

from collector.agents.claude.settings import files
from collector.policy.schema import PolicyError, validate_policy
from dashboard.policies.rules import drafts, policy_file, production
from dashboard.policies.rules.builtin import profiles
from dashboard.policies.rules.differences import (
    SETTINGS,
    by_id,
    changes,
    revision,
    settings_of,
    with_rule,
)
from dashboard.policies.rules.freeze.rule import freeze_in, is_on
from dashboard.policies.rules.importing.report import BadFile, Item, Report
from dashboard.policies.rules.merging import rebased
from dashboard.policies.rules.models import DeletedRule, Draft, DraftRule
from dashboard.policies.rules.publishing.checks import slow_regexes
from dashboard.policies.rules.summaries import SETTING_NAMES, some_of

Json = dict[str, Any]


class Merged(NamedTuple):
    policy: Json
    marks: list[str]  # The new value of `Draft.imported`.


def read(data: bytes, start: Json, published: Json, report: Report) -> Json:
    """The file as a policy. `start` supplies the settings that it leaves out."""
    name = report.file_name
    try:
        typed = policy_file.read(data)
    except json.JSONDecodeError as error:
        raise BadFile(f"{name} is not valid JSON at {files.fault_in(error)}.") from None
    except (ValueError, RecursionError) as error:
        raise BadFile(f"{name} is not valid JSON: {error}") from None
    if isinstance(typed, dict):
        typed.setdefault("capture", start["capture"])
        for setting in ("production", "approval", "profile"):
            if setting not in typed:
                typed[setting] = start[setting]
                report.notes.append(f'{name} has no "{setting}", so that stays as it was.')
    validate_policy(typed)
    for finding in slow_regexes([rule for rule in typed["rules"] if rule not in start["rules"]]):
        raise PolicyError(finding.field, str(finding))
    names = production.read_names("\n".join(typed["production"]))
    rules = _with_tuning(typed["rules"], typed["profile"], by_id(published))
    policy = {**typed, "version": start["version"], "production": names, "rules": rules}
    if is_on(freeze := freeze_in(published)) and freeze != freeze_in(policy):
        why = "a freeze is on, and a file cannot change or end it"
        report.left_out.append(Item(freeze["title"], why))
        return with_rule(policy, freeze)
    return policy


def _with_tuning(rules: list[Json], profile: str, published: dict[str, Json]) -> list[Json]:
    """An edit of a built-in rule in a file survives an upgrade, like one in the editor."""
    shipped, marked = drafts.shipped_rules(profile), []
    for rule in rules:
        before = published.get(rule["id"]) or shipped.get(rule["id"], {})
        is_edited = rule["id"] in shipped and "tuned" in before and rule != before
        marked.append(profiles.tuned(rule, before, shipped[rule["id"]]) if is_edited else rule)
    return marked


def merged(file: Json, draft: Json, published: Json, actor: str, report: Report) -> Merged:
    """The file with the draft's unpublished changes, except those of this actor's last file."""
    marks, pending = set(Draft.objects.get().imported), _marks(published, draft, actor)
    superseded = {key for key, mark in pending.items() if mark in marks}
    edits = _reverted(draft, published, superseded)
    policy, rule_conflicts, setting_conflicts = rebased(edits, published, file)

    editors = dict(DeletedRule.objects.values_list("slug", "deleted_by"))
    editors |= dict(DraftRule.objects.values_list("slug", "edited_by"))
    kept = []
    for slug, change in changes(file, policy).items():
        if slug in rule_conflicts:
            by = f" by {editors[slug]}" if editors.get(slug) else ""
            why = f"the file conflicts with an unpublished change{by}, which was kept"
            report.left_out.append(Item(change.rule["title"], why, slug if change.after else ""))
        else:
            kept.append(change.rule["title"])
    for name in (name for name in SETTINGS if file[name] != policy[name]):
        if name in setting_conflicts:
            why = "the file conflicts with an unpublished change, which was kept"
            report.left_out.append(Item(SETTING_NAMES[name], why))
        else:
            kept.append(SETTING_NAMES[name])
    if kept:
        report.notes.append(f"The draft keeps its unpublished changes to {some_of(kept)}.")

    edited = pending.keys() - superseded
    own = {mark for key, mark in _marks(published, policy, actor).items() if key not in edited}
    return Merged(policy, sorted(marks - {*pending.values()} | own))


def _marks(published: Json, policy: Json, actor: str) -> dict[str, str]:
    """A hash for each change, by the rule's id, or by a full stop and the setting's name."""
    values = {slug: change.after for slug, change in changes(published, policy).items()}
    values |= {f".{name}": policy[name] for name in SETTINGS if policy[name] != published[name]}
    return {key: revision([actor, key, value]) for key, value in values.items()}


def _reverted(draft: Json, published: Json, keys: set[str]) -> Json:
    rules = [rule for rule in draft["rules"] if rule["id"] not in keys]
    rules += (rule for rule in published["rules"] if rule["id"] in keys)
    values = {name: value for name, value in settings_of(published).items() if f".{name}" in keys}
    return draft | values | {"rules": rules}
