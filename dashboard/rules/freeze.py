"""The code freeze's switch. It publishes that one rule, and nothing else that is in the draft."""

import time
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from collector.policy.scope import MOMENT
from dashboard.rules import drafts, profiles, publishing
from dashboard.rules.differences import FREEZE, by_id, with_rule
from dashboard.rules.models import Policy, Proposal

Json = dict[str, Any]

SWITCHED = ("enabled", "reason", "teams", "repositories", "from", "until")


class Freeze(NamedTuple):
    rule: Json
    starts: datetime | None  # If that is still to come.
    ends: datetime | None


def current() -> Freeze | None:
    """The freeze that is on, or is to come."""
    rule = _rule_in(Policy.objects.values_list("signature", flat=True).first())
    now = time.strftime(MOMENT, time.gmtime())
    if not rule.get("enabled") or rule.get("monitor") or rule.get("until", "never") <= now:
        return None
    starts = datetime.fromisoformat(rule["from"]) if rule.get("from", "") > now else None
    return Freeze(rule, starts, datetime.fromisoformat(rule["until"]) if "until" in rule else None)


@lru_cache(maxsize=1)
def _rule_in(signature: str) -> Json:
    """Every page asks, and a policy is large."""
    return by_id(Policy.objects.filter(signature=signature)[0].read()).get(FREEZE, {})


def switch(settings: Json, *, actor: str) -> Policy | Proposal:
    """Start or change the freeze. With no settings, lift it. Its exceptions stay."""
    published, shipped = Policy.objects.latest().read(), drafts.shipped_rules()[FREEZE]
    before = shipped | by_id(published).get(FREEZE, {})
    rule = {name: value for name, value in before.items() if name not in (*SWITCHED, "monitor")}
    rule |= {"enabled": bool(settings), "reason": shipped["reason"], **settings}
    policy = with_rule(published, profiles.tuned(rule, before, shipped))
    note = "Code freeze" if settings else "Code freeze lifted"
    return publishing.release(policy | {"version": policy["version"] + 1}, note=note, actor=actor)
