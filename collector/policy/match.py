"""Which rules a call's effects break. Pure, so that stored effects can be replayed."""

from __future__ import annotations

from collector.effects.findings import WAYS
from collector.policy.clauses import excerpt, without_exceptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

ACTIONS = ("flag", "ask", "block")
SEVERITIES = ("low", "medium", "high", "critical")
VERDICTS = {"flag": "flagged", "ask": "asked", "block": "blocked"}
LONGEST_EXCERPT = 200
SELF_PROTECTION = ("hooks-off", "protect-hookwatch", "claude-settings")  # They take no exceptions.


def match(effects: list[Json], policy: Json) -> Json:
    """The verdict, and one match for each rule that applies, strongest first."""
    by_kind: dict[str, list[Json]] = {}
    for effect in effects:
        by_kind.setdefault(effect["kind"], []).append(effect)
    enabled = (rule for rule in policy["rules"] if rule["enabled"] and "when" in rule)
    matches = [found for rule in enabled if (found := _match(rule, by_kind, policy["production"]))]
    matches = strongest_first(matches)
    return {"verdict": verdict_of(matches), "matches": matches}


def strongest_first(matches: list[Json]) -> list[Json]:
    return sorted(matches, key=_strength, reverse=True)


def verdict_of(matches: list[Json]) -> str:
    return VERDICTS[matches[0]["action"]] if matches else "allowed"


def action_of(clause: Json, rule: Json) -> str:
    """A clause can soften its rule, but never harden one that was set to flag."""
    action: str = min(rule["action"], clause.get("at_most", "block"), key=ACTIONS.index)
    return action


def _match(rule: Json, by_kind: dict[str, list[Json]], production: list[str]) -> Json | None:
    hits = []
    unless = rule.get("unless", {})
    if unless:
        by_kind = without_exceptions(by_kind, unless)
    for clause in rule["when"]:
        if "paths" in unless and clause["effect"] in (*WAYS, "content", "secret"):
            clause = clause | {"except": [*clause.get("except", ()), *unless["paths"]]}
        for effect in by_kind.get(clause["effect"], ()):
            if (part := excerpt(clause, effect, production)) is not None:
                hits.append((action_of(clause, rule), part, clause))
                break
    if not hits:
        return None
    action, part, clause = max(hits, key=lambda hit: ACTIONS.index(hit[0]))
    outcome = {"action": "flag", "would": action} if rule.get("monitor") else {"action": action}
    # What `contains` matches is the rule's own text, but a regex can match any of the developer's.
    quotes_prompt = clause["effect"] == "prompt" and "regex" in clause
    return {
        "rule": rule["id"],
        "title": rule["title"],
        "reason": rule["reason"],
        "safer": rule.get("safer", ""),
        "severity": rule["severity"],
        **outcome,
        "excerpt": part[:LONGEST_EXCERPT],
        **({"quotes_prompt": True} if quotes_prompt else {}),
    }


def _strength(found: Json) -> tuple[int, int]:
    return ACTIONS.index(found["action"]), SEVERITIES.index(found["severity"])
