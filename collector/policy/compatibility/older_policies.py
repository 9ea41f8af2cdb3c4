"""Keep a policy of Hookwatch 0.1 as strict as it was.

That version ignored `!name` in most lists. Later ones leave the name out, so the same list could
stop less. A signed policy that relies on the new meaning is marked with `"negation": true`.
"""

from typing import Final

from collector.model import Policy, Rule
from collector.policy.patterns import split

SCOPES: Final = ("repositories", "teams")  # The lists that take a `!` in a rule,
TARGETS: Final = ("hosts", "branches")  # and in its clauses and exclusions.


def marked(policy: Policy) -> Policy:
    """Mark a new policy before it is signed, if it relies on the new meaning."""
    return policy if upgraded(policy) == policy else policy | {"negation": True}


def upgraded(policy: Policy) -> Policy:
    """Remove each `!name` that would now weaken a stored policy, unless the policy is marked."""
    if policy.get("negation"):
        return policy
    production = _empty_if_only_negated(policy["production"])
    return policy | {"production": production, "rules": list(map(_upgraded_rule, policy["rules"]))}


def _upgraded_rule(stored: Rule) -> Rule:
    rule = stored.copy()
    for scope in SCOPES:
        if scope in rule:
            rule[scope] = _without_negated(rule[scope])
    if "when" in rule:
        rule["when"] = [clause.copy() for clause in rule["when"]]
    if "unless" in rule:
        rule["unless"] = rule["unless"].copy()
    for key in TARGETS:
        if key in rule.get("unless", ()):
            rule["unless"][key] = _empty_if_only_negated(rule["unless"][key])
    for clause in rule.get("when", ()):
        for target in TARGETS:
            if target in clause:
                clause[target] = _without_negated(clause[target])
        if clause["effect"] == "operation" and "except" in clause:
            clause["except"] = _empty_if_only_negated(clause["except"])
    return rule


def _without_negated(names: list[str]) -> list[str]:
    """For what a rule covers. A list of only `!` names covered nothing, so it can stay."""
    return split(names)[0] or names


def _empty_if_only_negated(names: list[str]) -> list[str]:
    """For exclusions and the production list, where a list of only `!` names was an empty one."""
    return names if split(names)[0] else []
