"""Bring in a file: our own policy, or the hooks of a settings.json."""

import json
from dataclasses import dataclass, field
from typing import Any

from collector.policy import settings
from collector.policy.rules import PolicyError, validate_policy
from dashboard.rules import drafts, policy_file, production, profiles, publishing
from dashboard.rules.differences import by_id, differs, revision
from dashboard.rules.findings import slow_regexes
from dashboard.rules.foreign_hooks import Found, hooks_in
from dashboard.rules.models import Policy, Proposal, Rule
from dashboard.rules.secrets import HOLDS_SECRET, keys_with_secrets
from dashboard.trail import log
from dashboard.trail.masks import ErasedSecrets
from dashboard.trail.typed import cleaned

Json = dict[str, Any]


class BadFile(Exception):
    """Nothing was imported. The message says why."""


class SecretInFile(BadFile):
    """The caller adds how to keep it."""


@dataclass
class Import:
    notes: list[str] = field(default_factory=list)
    hooks: list[Found] = field(default_factory=list)
    released: Policy | Proposal | None = None


def import_file(
    data: bytes, name: str, *, publish: bool, actor: str, keep_secrets: bool = False
) -> Import:
    """Make the file's rules the draft's, or publish them and nothing else that is in the draft."""
    if len(data) > policy_file.MAX_BYTES:
        raise BadFile(f"{name} is {policy_file.TOO_LARGE}.")
    result, draft = Import(), drafts.draft_policy()
    start = Policy.objects.latest().read() | {"version": draft["version"]} if publish else draft
    try:
        if _is_policy(data):
            policy = _read_policy(data, name, start, result)
        else:
            policy = _with_hooks(data, name, start, result)
        if not keep_secrets:
            _refuse_secrets(policy, name, start)
        if publish and (differs(start, policy) or _is_policy(data)):
            result.released = publishing.release(policy, note=f"From {name}"[:200], actor=actor)
        elif not publish:
            with log.writing():
                if drafts.draft_policy() != draft:
                    raise drafts.Conflict
                drafts.replace_draft(_keeping_edits(policy, result), source=name, actor=actor)
    except PolicyError as error:
        raise BadFile(f"{name} cannot be used. {error}") from None
    except drafts.Conflict:
        raise BadFile("Someone changed the rules meanwhile. Import the file again.") from None
    return result


def _is_policy(data: bytes) -> bool:
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        return b'"rules"' in data and b'"hooks"' not in data
    return (
        isinstance(content, dict) and "hooks" not in content and bool({"v", "rules"} & {*content})
    )


def _read_policy(data: bytes, name: str, start: Json, result: Import) -> Json:
    try:
        typed = policy_file.read(data)
    except json.JSONDecodeError as error:
        raise BadFile(f"{name} is not valid JSON at {settings.fault_in(error)}.") from None
    except (ValueError, RecursionError) as error:
        raise BadFile(f"{name} is not valid JSON: {error}") from None
    if isinstance(typed, dict):
        typed.setdefault("capture", start["capture"])
        for setting in ("production", "approval", "profile"):
            if setting not in typed:
                typed[setting] = start[setting]
                result.notes.append(f'{name} has no "{setting}", so that stays as it was.')
    validate_policy(typed)
    for finding in slow_regexes([rule for rule in typed["rules"] if rule not in start["rules"]]):
        raise PolicyError(finding.field, str(finding))
    names = production.read_names("\n".join(typed["production"]))
    rules = _with_tuning(typed["rules"], typed["profile"])
    return {**typed, "version": start["version"], "production": names, "rules": rules}


def _with_tuning(rules: list[Json], profile: str) -> list[Json]:
    """An edit of a built-in rule in a file survives an upgrade, like one in the editor."""
    shipped, published = drafts.shipped_rules(profile), by_id(Policy.objects.latest().read())
    marked = []
    for rule in rules:
        before = published.get(rule["id"]) or shipped.get(rule["id"], {})
        is_edited = rule["id"] in shipped and "tuned" in before and rule != before
        marked.append(profiles.tuned(rule, before, shipped[rule["id"]]) if is_edited else rule)
    return marked


def _with_hooks(data: bytes, name: str, start: Json, result: Import) -> Json:
    try:
        content = settings.parse(data)
    except settings.SettingsError as error:
        raise BadFile(f"{name} cannot be imported: {error}.") from None
    result.hooks = list(hooks_in(content, name))
    result.notes += (f"Claude Code ignores this whole file: {f}." for f in settings.faults(content))
    if not result.hooks:
        result.notes.append(f"{name} has no hooks to import.")
    if content.get("permissions"):
        result.notes.append('Its "permissions" are not hooks, and were left out.')

    known = {revision(rule["hook"]): rule for rule in start["rules"] if "hook" in rule}
    added = []
    for found in result.hooks:
        if found.rule and (same := known.setdefault(revision(found.rule["hook"]), found.rule)):
            if same is found.rule:
                added.append(same)
            else:
                found.rule, found.mended = same, ["It is a rule already."]
    taken = {*by_id(start), *Rule.objects.values_list("slug", flat=True)}
    titles = [rule["title"] for rule in added]
    for rule, slug in zip(added, drafts.free_ids(titles, taken), strict=True):
        rule["id"] = slug
    return start | {"rules": start["rules"] + added}


def _refuse_secrets(policy: Json, name: str, start: Json) -> None:
    accepted = (by_id(start), by_id(Policy.objects.latest().read()), drafts.shipped_rules())
    erased, places = ErasedSecrets(), []
    for rule in policy["rules"]:
        versions = (rules.get(rule["id"], {}) for rules in accepted)
        for key in keys_with_secrets(rule, *versions, erased=erased):
            places.append(f'"{key}" of the rule {cleaned(rule["id"], erased)}')
    if places:
        raise SecretInFile(f"{name}, in {' and in '.join(places)}, {HOLDS_SECRET}")


def _keeping_edits(policy: Json, result: Import) -> Json:
    """A file never wipes out what an admin has written in the editor and not yet published."""
    rules = by_id(policy)
    for edited in Rule.objects.exclude(edited_by=""):
        if rules.get(edited.slug) != edited.definition:
            rules[edited.slug] = edited.definition
            title = edited.definition["title"]
            result.notes.append(f"Kept {edited.edited_by}'s unpublished version of {title}.")
    return policy | {"rules": list(rules.values())}
