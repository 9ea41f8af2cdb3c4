"""Importing a settings.json: its hooks become rules, and everything else in it is named."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from collector.agents.claude.settings import files, merging
from collector.agents.installation import SettingsError
from collector.policy.schema import MAX_RULES
from dashboard.policies.rules import drafts
from dashboard.policies.rules.differences import revision
from dashboard.policies.rules.foreign_hooks import Found, hooks_in
from dashboard.policies.rules.importing.report import BadFile, Item, Report
from dashboard.policies.rules.summaries import some_of
from dashboard.trail.typed import cleaned

Json = dict[str, Any]

MOST_KEYS_NAMED = 30


def added_to(start: Json, data: bytes, report: Report) -> Json:
    name = report.file_name
    try:
        content = files.parse(data)
    except SettingsError as error:
        raise BadFile(f"{name} cannot be imported: {error}.") from None
    hooks = list(islice(hooks_in(content, name), MAX_RULES + 1))
    if len(hooks) > MAX_RULES:
        raise BadFile(f"{name} has more than {MAX_RULES:,} hooks, which no policy can hold.")
    if not hooks:
        report.notes.append(f"{name} is not a policy file, and has no hooks to import.")
    report.notes += (f"Claude Code ignores this whole file: {f}." for f in files.faults(content))

    known = {revision(rule["hook"]): rule for rule in start["rules"] if "hook" in rule}
    new: list[tuple[Found, Json]] = []
    for found in hooks:
        if found.rule is None:
            report.left_out.append(Item(found.place, "cannot be a rule", notes=(*found.faults,)))
        elif (same := known.setdefault(revision(found.rule["hook"]), found.rule)) is found.rule:
            new.append((found, same))
        else:
            report.left_out.append(Item(found.place, f"is already the rule “{same['title']}”"))
    report.left_out += _not_imported(content)

    slugs = drafts.free_ids([rule["title"] for _, rule in new], drafts.used_ids())
    for (found, rule), slug in zip(new, slugs, strict=True):
        rule["id"] = slug
        item = Item(
            rule["title"], f"added from {found.place}", slug, (*found.faults, *found.mended)
        )
        (report.taken if rule["enabled"] else report.switched_off).append(item)
    return start | {"rules": start["rules"] + [rule for _, rule in new]}


def _not_imported(content: Json) -> Iterator[Item]:
    theirs = merging.without_ours(content)
    if theirs != content:
        yield Item("Hookwatch's own entries", "they are generated from the policy")
    if permissions := theirs.get("permissions"):
        lists = permissions.items() if isinstance(permissions, dict) else ()
        notes = (
            f"{kind:.60}: {some_of(_names(entries), MOST_KEYS_NAMED)}."
            for kind, entries in lists
            if entries and isinstance(entries, list)
        )
        why = "permission rules are not hooks, and do not become rules"
        yield Item("permissions", why, notes=tuple(notes))
    if others := [key for key in theirs if key not in ("hooks", "permissions")]:
        yield Item(some_of(_names(others), MOST_KEYS_NAMED), "only hooks are imported")


def _names(values: list[Any]) -> list[str]:
    """Only those that will be shown are searched for secrets."""
    names = list(map(str, values))
    return [name[:100] for name in cleaned(names[:MOST_KEYS_NAMED])] + names[MOST_KEYS_NAMED:]
