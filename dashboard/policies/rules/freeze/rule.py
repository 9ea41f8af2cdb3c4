"""The code freeze as a policy holds it. Pure.

The rule has two parts. Its definition says what a freeze blocks, and is edited and rolled back like
any rule's. Its switch says whether, when and for whom one is on, and belongs to the freeze page.
"""

import time
from typing import Any

from collector.policy.applicability import TIME_FORMAT
from dashboard.policies.rules.differences import by_id, with_rule

Json = dict[str, Any]

FREEZE = "code-freeze"
SWITCH = ("enabled", "reason", "teams", "repositories", "from", "until")


def now() -> str:
    return time.strftime(TIME_FORMAT, time.gmtime())


def has_ended(rule: Json) -> bool:
    return bool(rule.get("until", "never") <= now())


def freeze_in(policy: Json) -> Json:
    return by_id(policy).get(FREEZE, {})


def is_on(rule: Json) -> bool:
    """Whether a freeze is running, or is scheduled."""
    return bool(rule.get("enabled")) and not rule.get("monitor") and not has_ended(rule)


def switch_of(rule: Json) -> Json:
    return {name: rule[name] for name in SWITCH if name in rule}


def with_switch_of(source: Json, policy: Json) -> Json:
    """`policy`, with its own definition of the freeze and the switch that `source` has."""
    switched = freeze_in(source)
    rule = freeze_in(policy) or switched
    if not rule:
        return policy
    switch = switch_of(switched) or {"enabled": False, "reason": rule["reason"]}
    combined = {name: value for name, value in rule.items() if name not in SWITCH} | switch
    if "tuned" in rule:
        tuned = {*rule["tuned"]} - {*SWITCH} | {*switched.get("tuned", ())} & {*SWITCH}
        combined["tuned"] = sorted(tuned)
    return with_rule(policy, combined)


def rolled_back(earlier: Json, latest: Json) -> Json:
    """`earlier`, changed so that it neither starts nor ends a freeze, nor adds an exclusion."""
    policy = with_switch_of(latest, earlier)
    rule, present = dict(freeze_in(policy)), freeze_in(latest)
    if not rule:
        return policy
    in_both = {
        kind: [item for item in items if item in present.get("unless", {}).get(kind, ())]
        for kind, items in rule.pop("unless", {}).items()
    }
    if unless := {kind: items for kind, items in in_both.items() if items}:
        rule["unless"] = unless
    elif "tuned" in rule:
        rule["tuned"] = [name for name in rule["tuned"] if name != "unless"]
    if is_on(present):
        rule.pop("monitor", None)
    return with_rule(policy, rule)
