"""All that stops a policy from being published."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from collector.policy.schema import faults
from dashboard.accounts.models import User
from dashboard.policies.rules import drafts, policy_file, sandbox
from dashboard.policies.rules.differences import by_id
from dashboard.policies.rules.freeze.rule import FREEZE
from dashboard.policies.rules.sandbox import regexes, trials

Json = dict[str, Any]


@dataclass(frozen=True)
class Finding:
    field: str
    message: str
    rule: Json | None = None

    def __str__(self) -> str:
        return f"{self.rule['title']}: {self.message}" if self.rule else self.message


def findings(policy: Json, published: Json) -> Iterator[Finding]:
    earlier, shipped = by_id(published), drafts.shipped_rules(policy["profile"])
    is_same_list = policy["production"] == published["production"]
    to_try = []
    for rule in policy["rules"]:
        if found := [Finding(fault.field, str(fault), rule) for fault in faults(rule)]:
            yield from found
        elif rule["enabled"] and "when" in rule:
            before = earlier.get(rule["id"], {})
            passed = [shipped.get(rule["id"], {})]
            passed += [before] if is_same_list and before.get("enabled") else []
            to_try += [] if _tried_parts(rule) in map(_tried_parts, passed) else [rule]
    yield from slow_regexes(to_try)
    yield from _failing_examples(to_try, policy["production"])
    if len(policy_file.write(policy).encode()) > policy_file.MAX_BYTES:
        yield Finding("rules", f"As a file, the policy would be {policy_file.TOO_LARGE}. Trim it.")
    admins = User.objects.filter(role="admin", is_active=True)
    if policy["approval"] and not published["approval"] and admins.count() < 2:
        yield Finding(
            "approval", "Approval needs a second admin, and there is none. Add one first."
        )


def _tried_parts(rule: Json) -> list[object]:
    """Trying a rule takes a child process, which a change to any other part does not need."""
    unless = None if rule.get("id") == FREEZE else rule.get("unless")
    return [rule.get("when"), rule.get("examples"), unless]


def slow_regexes(rules: list[Json]) -> Iterator[Finding]:
    uses = [(c["regex"], rule) for rule in rules for c in rule.get("when", ()) if "regex" in c]
    stalls = sandbox.run(regexes.stalls, [regex for regex, _ in uses]) if uses else {}
    for regex, rule in uses:
        if text := stalls.get(regex):
            yield Finding(
                "regex",
                f"{regex} is too slow: it stalls on text like {text[:24]!r}…, and the guard would "
                "have to ask. Avoid a repeat inside a repeat, or two that match the same text.",
                rule,
            )


def _failing_examples(rules: list[Json], production: list[str]) -> Iterator[Finding]:
    rules = [rule for rule in rules if rule.get("examples")]
    results = sandbox.run(trials.try_examples, rules, production) if rules else []
    for rule, examples in zip(rules, results, strict=True):
        for example in examples:
            if not example.holds:
                yield Finding("examples", f"{example}. Fix the rule or the example.", rule)
