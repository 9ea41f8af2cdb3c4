"""Changing the draft. Devices see nothing until it is published."""

from itertools import count
from typing import Any

from django.utils.text import slugify

from collector.policy.packs import full, lite
from collector.policy.rules import MAX_RULES, PolicyError, validate_policy, validate_rule
from dashboard.rules.differences import SETTINGS, as_facts, by_id, merge, revision, settings_of
from dashboard.rules.models import Draft, Policy, Rule
from dashboard.trail import log

Json = dict[str, Any]

PROFILES = {"lite": lite, "full": full}


class Conflict(Exception):
    """Someone else changed the same thing first."""


class Clash(Conflict):
    """Two admins changed one field. `merged` has the changes of both, and there the later one's."""

    def __init__(self, theirs: Json, merged: Json) -> None:
        self.theirs, self.merged = theirs, merged


def draft_policy() -> Json:
    """The policy that publishing now would give."""
    latest = Policy.objects.values_list("version", flat=True).first() or 0
    draft = Draft.objects.first() or Draft()
    return {
        "v": 1,
        "version": latest + 1,
        **{name: getattr(draft, name) for name in SETTINGS},
        "rules": list(Rule.objects.values_list("definition", flat=True)),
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


def add_rule(definition: Json, *, actor: str) -> Rule:
    """Add a rule under an id made from its title."""
    with log.writing():
        taken = set(Rule.objects.values_list("slug", flat=True))
        if len(taken) >= MAX_RULES:
            raise PolicyError("rules", f"A policy holds at most {MAX_RULES:,} rules. Remove some.")
        [slug] = free_ids([definition["title"]], taken)
        definition = {**definition, "id": slug}
        validate_rule(definition)
        log.log_change("rule.added", actor=actor, after=definition)
        return Rule.objects.create(slug=slug, definition=definition, edited_by=actor)


def change_rule(slug: str, definition: Json, *, base: Json, actor: str) -> None:
    """`base` is the rule as the admin opened it. What others have changed since then is kept."""
    with log.writing():
        rule = Rule.objects.filter(slug=slug).first()
        theirs = rule.definition if rule else base  # If it was deleted meanwhile, it comes back.
        merged, clashes = merge(base, definition, theirs)
        if clashes:
            raise Clash(theirs, merged)
        validate_rule(merged)
        if rule is None or merged != theirs:
            before = rule.definition if rule else None
            log.log_change("rule.changed", actor=actor, before=before, after=merged)
            Rule.objects.update_or_create(
                slug=slug, defaults={"definition": merged, "edited_by": actor}
            )


def delete_rule(slug: str, *, base: Json, actor: str) -> None:
    with log.writing():
        if rule := Rule.objects.filter(slug=slug).first():
            if rule.definition != base:
                raise Conflict
            log.log_change("rule.deleted", actor=actor, before=rule.definition)
            rule.delete()


def change_settings(values: Json, *, base: Json, actor: str) -> None:
    """Change some of what the draft holds besides its rules."""
    with log.writing():
        draft = draft_policy()
        theirs = {name: draft[name] for name in values}
        merged, clashes = merge(base, values, theirs)
        if clashes:
            raise Clash(theirs, merged)
        validate_policy(draft | merged | {"rules": []})
        if merged != theirs:
            log.log_change("draft.changed", actor=actor, before=theirs, after=merged)
            Draft.objects.update_or_create(pk=1, defaults=merged)


def store(policy: Json, published: Json) -> None:
    """Make `policy` the draft. The caller holds the trail's lock, and writes the entry."""
    editors = {rule.slug: rule for rule in Rule.objects.exclude(edited_by="")}
    released = by_id(published)

    def editor(rule: Json) -> str:
        is_pending = rule["id"] in editors and rule != released.get(rule["id"])
        return editors[rule["id"]].edited_by if is_pending else ""

    Rule.objects.all().delete()
    Rule.objects.bulk_create(
        Rule(slug=rule["id"], definition=rule, edited_by=editor(rule)) for rule in policy["rules"]
    )
    Draft.objects.update_or_create(pk=1, defaults=settings_of(policy))


def replace_draft(policy: Json, *, source: str, actor: str) -> None:
    validate_policy(policy)
    with log.writing():
        facts = as_facts(draft_policy(), policy)
        store(policy, Policy.objects.latest().read())
        log.log_change("draft.replaced", actor=actor, source=source, **facts)


def discard_draft(*, seen: str, actor: str) -> Policy:
    with log.writing():
        if seen != revision(draft_policy()):
            raise Conflict
        latest = Policy.objects.latest()
        replace_draft(latest.read(), source=str(latest), actor=actor)
        return latest
