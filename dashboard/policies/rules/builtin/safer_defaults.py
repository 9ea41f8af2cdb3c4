"""What this version would protect by default, and the published policy does not.

An upgrade changes only the draft, because no policy may reach devices unless an admin publishes it.
So every page tells admins, until they publish the defaults or customise those rules.
"""

from functools import lru_cache
from typing import NamedTuple

from collector.policy.packs import PROTECTIVE
from collector.policy.tasks import runs_programs_unnamed
from dashboard.policies.rules.builtin.customisation import pack_of, upgraded
from dashboard.policies.rules.models import DraftRule, PublishedPolicy


class SaferDefaults(NamedTuple):
    off: list[str]  # The ids of protective rules that are off, though no admin chose that.
    unnamed: list[str]  # The ids of rules that run projects' programs and name no repository.
    is_in_draft: bool


def waiting() -> SaferDefaults | None:
    off, unnamed = _missing_from(
        PublishedPolicy.objects.values_list("signature", flat=True).first()
    )
    if not (off or unnamed):
        return None
    rules = DraftRule.objects.filter(slug__in=[*off, *unnamed])
    draft = dict(rules.values_list("slug", "definition"))
    is_on = (slug in draft and draft[slug]["enabled"] for slug in off)
    is_named = (slug not in draft or not runs_programs_unnamed(draft[slug]) for slug in unnamed)
    return SaferDefaults(off, unnamed, any(is_on) or any(is_named))


@lru_cache(maxsize=1)
def _missing_from(signature: str) -> tuple[list[str], list[str]]:
    """This is cached because every page needs it, and a policy is slow to parse."""
    published = PublishedPolicy.objects.filter(signature=signature)[0].read()
    on = {rule["id"] for rule in published["rules"] if rule["enabled"]}
    protective = (rule for rule in upgraded(published)["rules"] if pack_of(rule) in PROTECTIVE)
    off = [rule["id"] for rule in protective if rule["enabled"] and rule["id"] not in on]
    return off, [rule["id"] for rule in published["rules"] if runs_programs_unnamed(rule)]
