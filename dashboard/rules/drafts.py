"""Changing the draft, and publishing it. Devices see nothing until it is published."""

import json
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import Any

from django.utils.text import slugify

from collector.policy import signing
from collector.policy.packs import lite
from collector.policy.rules import MAX_RULES, PolicyError, validate_policy, validate_rule
from dashboard.rules.models import Draft, Policy, Rule
from dashboard.trail import log
from dashboard.trail.keys import policy_key

Json = dict[str, Any]

PROFILES = {"lite": lite}


class Conflict(Exception):
    """Someone else changed the same thing first."""


@dataclass(frozen=True)
class Change:
    before: Json | None
    after: Json | None


def revision(content: object) -> str:
    """Names what an admin was looking at, so that a change to it can be noticed."""
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def draft_policy() -> Json:
    """The policy that publishing now would give."""
    latest = Policy.objects.values_list("version", flat=True).first() or 0
    draft = Draft.objects.first() or Draft()
    return {
        "v": 1,
        "version": latest + 1,
        "on_failure": draft.on_failure,
        "production": draft.production,
        "rules": list(Rule.objects.values_list("definition", flat=True)),
    }


def changes(published: Json, draft: Json) -> dict[str, Change]:
    before, after = ({rule["id"]: rule for rule in side["rules"]} for side in (published, draft))
    return {
        slug: Change(before.get(slug), after.get(slug))
        for slug in before | after
        if before.get(slug) != after.get(slug)
    }


def differs(published: Json, draft: Json) -> bool:
    return bool(changes(published, draft)) or _settings(published) != _settings(draft)


def _settings(policy: Json) -> Json:
    """What a policy holds besides its rules."""
    return {name: policy[name] for name in ("on_failure", "production")}


def free_id(wanted: str, taken: set[str]) -> str:
    """An id like `wanted`. Those of the built-in rules are taken, even if the draft lacks them."""
    taken = taken | {rule["id"] for shipped in PROFILES.values() for rule in shipped()}
    stem = wanted[:56].strip("-") or "rule"
    candidates = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def add_rule(definition: Json, *, actor: str) -> Rule:
    """Add a rule under an id made from its title."""
    with log.writing():
        taken = set(Rule.objects.values_list("slug", flat=True))
        if len(taken) >= MAX_RULES:
            raise PolicyError("rules", f"A policy holds at most {MAX_RULES:,} rules. Remove some.")
        slug = free_id(slugify(definition["title"]), taken)
        definition = {**definition, "id": slug}
        validate_rule(definition)
        log.log_change("rule.added", actor=actor, after=definition)
        return Rule.objects.create(slug=slug, definition=definition)


def change_rule(slug: str, definition: Json, *, seen: str, actor: str) -> None:
    validate_rule(definition)
    with log.writing():
        rule = Rule.objects.filter(slug=slug).first()
        if rule is None or revision(rule.definition) != seen:
            raise Conflict
        if rule.definition != definition:
            log.log_change("rule.changed", actor=actor, before=rule.definition, after=definition)
            Rule.objects.filter(slug=slug).update(definition=definition)


def delete_rule(rule: Rule, *, actor: str) -> None:
    with log.writing():
        log.log_change("rule.deleted", actor=actor, before=rule.definition)
        rule.delete()


def change_production(names: list[str], *, seen: str, actor: str) -> None:
    with log.writing():
        draft = draft_policy()
        if revision(draft["production"]) != seen:
            raise Conflict
        validate_policy(draft | {"production": names})
        if names != draft["production"]:
            log.log_change(
                "production.changed", actor=actor, before=draft["production"], after=names
            )
            Draft.objects.update_or_create(pk=1, defaults={"production": names})


def replace_draft(policy: Json, *, source: str, actor: str) -> None:
    validate_policy(policy)
    with log.writing():
        Rule.objects.all().delete()
        Rule.objects.bulk_create(Rule(slug=rule["id"], definition=rule) for rule in policy["rules"])
        Draft.objects.update_or_create(pk=1, defaults=_settings(policy))
        log.log_change("draft.replaced", actor=actor, source=source)


def discard_draft(*, actor: str) -> Policy:
    with log.writing():
        latest = Policy.objects.latest()
        replace_draft(latest.read(), source=str(latest), actor=actor)
        return latest


def publish_draft(*, note: str, actor: str, seen: str | None = None) -> Policy:
    """`seen` is the revision that the admin reviewed: nothing else may go out under their name."""
    with log.writing():
        draft = draft_policy()
        if seen is not None and seen != revision(draft):
            raise Conflict
        validate_policy(draft)
        earlier = Policy.objects.first()
        changed = changes(earlier.read() if earlier else {"rules": []}, draft)
        document = json.dumps(draft, separators=(",", ":"))
        log.log_change(
            "policy.published",
            actor=actor,
            version=draft["version"],
            note=note,
            **_settings(draft),
            sha256=sha256(document.encode()).hexdigest(),
            changes=[vars(change) for change in changed.values()],
        )
        return Policy.objects.create(
            version=draft["version"],
            document=document,
            signature=signing.sign(document, policy_key()),
            author=actor,
            note=note,
        )
