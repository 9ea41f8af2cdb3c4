"""What this version would protect by default, and the published policy does not.

An upgrade changes only the draft, because no policy may reach devices without an admin's word. So
admins are told on every page, until they publish the defaults or tune those rules.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from collector.policy.packs import PROTECTIVE
from collector.policy.tasks import runs_programs_unnamed
from dashboard.policies.rules import drafts
from dashboard.policies.rules.builtin import profiles
from dashboard.policies.rules.differences import by_id
from dashboard.policies.rules.models import DraftRule, PublishedPolicy

Json = dict[str, Any]


class SaferDefaults(NamedTuple):
    off: list[str]  # The ids of protective rules that are off, though no admin chose that.
    unnamed: list[str]  # The ids of rules that run programs without naming whose.
    is_in_draft: bool


def waiting() -> SaferDefaults | None:
    off, unnamed = _lacking(PublishedPolicy.objects.values_list("signature", flat=True).first())
    if not (off or unnamed):
        return None
    rules = DraftRule.objects.filter(slug__in=[*off, *unnamed])
    draft = dict(rules.values_list("slug", "definition"))
    is_on = (slug in draft and draft[slug]["enabled"] for slug in off)
    is_named = (slug not in draft or not runs_programs_unnamed(draft[slug]) for slug in unnamed)
    return SaferDefaults(off, unnamed, any(is_on) or any(is_named))


@lru_cache(maxsize=1)
def _lacking(signature: str) -> tuple[list[str], list[str]]:
    """Every page asks, and a policy is large."""
    published = PublishedPolicy.objects.filter(signature=signature)[0].read()
    upgraded, _ = profiles.upgraded(published, drafts.shipped_rules(published["profile"]))
    on = {slug for slug, rule in by_id(published).items() if rule["enabled"]}
    protective = (rule for rule in upgraded["rules"] if profiles.pack_of(rule) in PROTECTIVE)
    off = [rule["id"] for rule in protective if rule["enabled"] and rule["id"] not in on]
    return off, [rule["id"] for rule in published["rules"] if runs_programs_unnamed(rule)]
