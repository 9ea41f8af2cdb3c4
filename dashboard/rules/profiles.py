"""The built-in rules: telling them from the admins' own, and publishing them as shipped."""

from dataclasses import dataclass
from typing import Any

from collector.policy.packs import PACKS
from dashboard.rules import drafts
from dashboard.rules.models import Draft, Policy
from dashboard.trail import log

Json = dict[str, Any]


@dataclass(frozen=True)
class Adoption:
    policy: Policy
    reset: list[str]  # The ids of the built-in rules that were not as shipped.
    renamed: dict[str, str]  # The admins' own rules that made way, by their former ids.


def built_in() -> dict[str, str]:
    """Each built-in rule's pack, by id. An id that an admin used before it shipped is theirs."""
    adopted = Draft.objects.values_list("built_in", flat=True).first() or []
    packs = {str(rule["id"]): pack for pack, rules in PACKS.items() for rule in rules}
    return {slug: pack for slug, pack in packs.items() if slug in adopted}


def use_profile(name: str, *, actor: str) -> Adoption:
    """Publish the built-in rules as they are shipped. All else stays as published."""
    with log.writing():
        latest = Policy.objects.first()
        policy = latest.read() if latest else drafts.draft_policy()
        if latest and drafts.differs(policy, drafts.draft_policy()):
            raise drafts.Conflict
        shipped = {rule["id"]: rule for rule in drafts.PROFILES[name]()}
        others = {rule["id"]: rule for rule in policy["rules"] if rule != shipped.get(rule["id"])}
        reset = [slug for slug in built_in() if slug in shipped and others.pop(slug, None)]
        renamed: dict[str, str] = {}
        for slug in filter(shipped.__contains__, others):
            renamed[slug] = drafts.free_id(slug, {*others, *renamed.values()})
        own = [rule | {"id": renamed.get(slug, slug)} for slug, rule in others.items()]

        rules = [*shipped.values(), *own]
        drafts.replace_draft(policy | {"rules": rules}, source=f"profile {name}", actor=actor)
        Draft.objects.update(built_in=list(shipped))
        published = drafts.publish_draft(note=f"The {name.title()} profile", actor=actor)
        return Adoption(published, reset, renamed)
