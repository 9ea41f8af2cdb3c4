"""Changing the draft. Devices see nothing until it is published."""

from itertools import count
from typing import Any

from django.utils.text import slugify

from collector.policy.packs import full, lite
from collector.policy.schema import MAX_RULES, PolicyError, validate_policy, validate_rule
from dashboard.policies.rules.differences import (
    SETTINGS,
    as_facts,
    by_id,
    differs,
    revision,
    settings_of,
)
from dashboard.policies.rules.merging import merge_rule, merge_settings
from dashboard.policies.rules.models import DeletedRule, Draft, DraftRule, PublishedPolicy
from dashboard.trail import log

Json = dict[str, Any]

PROFILES = {"lite": lite, "full": full}


class Conflict(Exception):
    """Someone else changed the same thing first."""


class Clash(Conflict):
    """Two admins changed the same field. `theirs` is what is stored."""

    def __init__(self, theirs: Json) -> None:
        self.theirs = theirs


def draft_policy() -> Json:
    """The policy that publishing now would give."""
    latest = PublishedPolicy.objects.values_list("version", flat=True).first() or 0
    draft = Draft.objects.first() or Draft()
    return {
        "v": 1,
        "version": latest + 1,
        **{name: getattr(draft, name) for name in SETTINGS},
        "rules": list(DraftRule.objects.values_list("definition", flat=True)),
    }


def shipped_rules(profile: str = "lite") -> dict[str, Json]:
    """Every profile has all the built-in rules, and says which of them are switched on."""
    return {rule["id"]: rule for rule in PROFILES[profile]()}


def free_ids(wanted: list[str], taken: set[str]) -> list[str]:
    """Ids like those wanted. The built-in rules' are taken, even if the draft lacks them."""
    taken, ids = taken | shipped_rules().keys(), []
    for name in wanted:
        stem = slugify(name)[:56].strip("-_") or "rule"
        candidates = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
        ids.append(next(candidate for candidate in candidates if candidate not in taken))
        taken.add(ids[-1])
    return ids


def used_ids() -> set[str]:
    """A deleted rule keeps its id, so that it can be restored."""
    drafted = set(DraftRule.objects.values_list("slug", flat=True))
    deleted = set(DeletedRule.objects.values_list("slug", flat=True))
    return drafted | deleted | by_id(_published()).keys()


def add_rule(definition: Json, *, actor: str) -> DraftRule:
    """Add a rule under an id made from its title. If it is there already, it is not added twice."""
    with log.writing():
        for rule in DraftRule.objects.all():
            if rule.definition == definition | {"id": rule.slug}:
                return rule
        [slug] = free_ids([definition["title"]], used_ids())
        return _create(definition | {"id": slug}, "rule.added", actor)


def _create(definition: Json, kind: str, actor: str) -> DraftRule:
    if DraftRule.objects.count() >= MAX_RULES:
        raise PolicyError("rules", f"A policy holds at most {MAX_RULES:,} rules. Remove some.")
    validate_rule(definition)
    log.log_change(kind, actor=actor, name=definition["title"], after=definition)
    DeletedRule.objects.filter(slug=definition["id"]).delete()
    return DraftRule.objects.create(slug=definition["id"], definition=definition, edited_by=actor)


def change_rule(slug: str, definition: Json, *, base: Json, actor: str) -> Json:
    """`base` is the rule as the admin opened it. What others have changed since then is kept."""
    with log.writing():
        rule = DraftRule.objects.filter(slug=slug).first()
        deleted = None if rule else DeletedRule.objects.filter(slug=slug).first()
        theirs = stored.definition if (stored := rule or deleted) else base
        merged, conflicts = merge_rule(base, definition, theirs)
        if conflicts:
            raise Clash(theirs)
        if rule is None:  # It was deleted meanwhile, and the edit brings it back.
            _create(merged, "rule.restored", actor)
        elif merged != theirs:
            validate_rule(merged)
            name = merged["title"]
            log.log_change("rule.changed", actor=actor, name=name, before=theirs, after=merged)
            DraftRule.objects.filter(slug=slug).update(definition=merged, edited_by=actor)
        return merged


def delete_rule(slug: str, *, base: Json, actor: str) -> None:
    with log.writing():
        if rule := DraftRule.objects.filter(slug=slug).first():
            if rule.definition != base:
                raise Conflict
            log.log_change("rule.deleted", actor=actor, name=base["title"], before=base)
            kept = {"definition": base, "deleted_by": actor}
            DeletedRule.objects.update_or_create(slug=slug, defaults=kept)
            rule.delete()


def restore_rule(slug: str, *, actor: str) -> DraftRule | None:
    """Bring back a rule that the draft has lost. None if there is no such rule to bring back."""
    with log.writing():
        if rule := DraftRule.objects.filter(slug=slug).first():
            return rule
        deleted = DeletedRule.objects.filter(slug=slug).first()
        definition = deleted.definition if deleted else by_id(_published()).get(slug)
        return _create(definition, "rule.restored", actor) if definition else None


def change_settings(values: Json, *, base: Json, actor: str) -> None:
    """Change some of what the draft holds besides its rules."""
    with log.writing():
        draft = draft_policy()
        theirs = {name: draft[name] for name in values}
        merged, conflicts = merge_settings(base, values, theirs)
        if conflicts:
            raise Clash(theirs)
        validate_policy(draft | merged | {"rules": []})
        if merged != theirs:
            log.log_change("draft.changed", actor=actor, before=theirs, after=merged)
            Draft.objects.update_or_create(pk=1, defaults=merged)


def store(policy: Json, published: Json, *, editor: str = "") -> None:
    """Make `policy` the draft. The caller holds the trail's lock, and writes the entry."""
    rows, released = {rule.slug: rule for rule in DraftRule.objects.all()}, by_id(published)

    def editor_of(rule: Json) -> str:
        if rule == released.get(rule["id"]):
            return ""
        row = rows.get(rule["id"], DraftRule())
        return editor if editor and rule != row.definition else row.edited_by

    DraftRule.objects.all().delete()
    DraftRule.objects.bulk_create(
        DraftRule(slug=rule["id"], definition=rule, edited_by=editor_of(rule))
        for rule in policy["rules"]
    )
    Draft.objects.update_or_create(pk=1, defaults=settings_of(policy))
    if differs(published, policy):
        DeletedRule.objects.filter(slug__in=DraftRule.objects.values("slug")).delete()
    else:
        DeletedRule.objects.all().delete()
        Draft.objects.update(imported=[])


def replace_draft(policy: Json, *, source: str, actor: str) -> None:
    validate_policy(policy)
    with log.writing():
        facts = as_facts(draft_policy(), policy)
        store(policy, _published(), editor=actor)
        log.log_change("draft.replaced", actor=actor, source=source, **facts)


def discard_draft(*, seen: str, actor: str) -> PublishedPolicy:
    """`seen` is the revision that the admin was shown. A change made since is not discarded."""
    with log.writing():
        draft, latest = draft_policy(), PublishedPolicy.objects.latest()
        published = latest.read()
        if differs(draft, published):
            if seen != revision(draft):
                raise Conflict
            store(published, published)
            facts = as_facts(draft, published)
            log.log_change("draft.discarded", actor=actor, source=str(latest), **facts)
        return latest


def _published() -> Json:
    return PublishedPolicy.objects.latest().read()
