"""Keep a policy of Hookwatch 0.1 as strict as it was.

That release ignored `!name` in most lists, so today's reading of the same list can stop less. A
signed policy that depends on today's reading says so, with `"negation": true`.
"""

from __future__ import annotations

from collector.policy.patterns import split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Json = dict[str, Any]


def marked(policy: Json) -> Json:
    """A new policy, as it is signed."""
    return policy if upgraded(policy) == policy else policy | {"negation": True}


def upgraded(policy: Json) -> Json:
    """A stored policy. Unless it is marked, it loses each `!name` that would now weaken it."""
    if policy.get("negation"):
        return policy
    rules = list(map(_upgraded_rule, policy["rules"]))
    return _changed(policy, _without_all_but, "production") | {"rules": rules}


def _upgraded_rule(rule: Json) -> Json:
    rule = _changed(rule, _without_left_out, "repositories", "teams")
    if "when" in rule:
        clauses = (_changed(each, _without_left_out, "hosts", "branches") for each in rule["when"])
        rule["when"] = [
            _changed(each, _without_all_but, "except") if each["effect"] == "operation" else each
            for each in clauses
        ]
    if "unless" in rule:
        rule["unless"] = _changed(rule["unless"], _without_all_but, "hosts", "branches")
    return rule


def _changed(holder: Json, change: Callable[[list[str]], list[str]], *keys: str) -> Json:
    return holder | {key: change(holder[key]) for key in keys if key in holder}


def _without_left_out(names: list[str]) -> list[str]:
    """For what a rule covers. A list of only `!` names covered nothing, so it can stay."""
    return split(names)[0] or names


def _without_all_but(names: list[str]) -> list[str]:
    """For exclusions and the production list, where a list of only `!` names was an empty one."""
    return names if split(names)[0] else []
