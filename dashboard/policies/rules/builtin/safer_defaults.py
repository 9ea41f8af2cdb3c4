"""What this version would protect by default, and the published policy does not.

An upgrade changes only the draft, because no policy may reach devices unless an admin publishes it.
So every page tells admins, until they publish the defaults or customise those rules.
"""

from typing import NamedTuple

from collector.policy.packs import PROTECTIVE
from collector.policy.tasks import runs_programs_unnamed
from dashboard.policies.rules.builtin.customisation import pack_of, upgraded
from dashboard.policies.rules.models import DraftRule, published_policy


class SaferDefaults(NamedTuple):
    off: list[str]  # The ids of protective rules that are off, though no admin chose that.
    unnamed: list[str]  # The ids of rules that run projects' programs and name no repository.
    is_in_draft: bool


def waiting() -> SaferDefaults | None:
    published = published_policy()
    on = {rule["id"] for rule in published["rules"] if rule["enabled"]}
    protective = (rule for rule in upgraded(published)["rules"] if pack_of(rule) in PROTECTIVE)
    off = [rule["id"] for rule in protective if rule["enabled"] and rule["id"] not in on]
    unnamed = [rule["id"] for rule in published["rules"] if runs_programs_unnamed(rule)]
    if not (off or unnamed):
        return None
    rules = DraftRule.objects.filter(slug__in=[*off, *unnamed])
    draft = dict(rules.values_list("slug", "definition"))
    is_on = (slug in draft and draft[slug]["enabled"] for slug in off)
    is_named = (slug not in draft or not runs_programs_unnamed(draft[slug]) for slug in unnamed)
    return SaferDefaults(off, unnamed, any(is_on) or any(is_named))
