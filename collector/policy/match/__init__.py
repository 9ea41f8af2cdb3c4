"""Which rules a call's effects break. Pure, so that stored effects can be replayed."""

from __future__ import annotations

from collector.effects.disk.repository import UNDETERMINED
from collector.effects.findings import WAYS
from collector.policy.applicability import is_in_repository
from collector.policy.match.clauses import excerpt, without_exclusions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Json = dict[str, Any]

ACTIONS = ("flag", "ask", "block")
SEVERITIES = ("low", "medium", "high", "critical")
VERDICTS = {"flag": "flagged", "ask": "asked", "block": "blocked"}
LONGEST_EXCERPT = 200
WHOLE_CALL = ("command", "tool")
SELF_PROTECTION = ("hooks-off", "protect-hookwatch", "claude-settings")  # They take no exceptions.


def match(effects: list[Json], policy: Json, session: Sequence[str] | None = None) -> Json:
    """The verdict, and one match for each rule that applies, strongest first.

    `session` is the repository of the effects that name none. Without it, a rule applies whatever
    repositories it is limited to.
    """
    by_kind: dict[str, list[Json]] = {}
    for effect in _with_whole_call_in_each_repository(effects):
        by_kind.setdefault(effect["kind"], []).append(effect)
    enabled = (rule for rule in policy["rules"] if rule["enabled"] and "when" in rule)
    found = (_match(rule, by_kind, policy["production"], session) for rule in enabled)
    matches = strongest_first(list(filter(None, found)))
    return {"verdict": verdict_of(matches), "matches": matches}


def _with_whole_call_in_each_repository(effects: list[Json]) -> list[Json]:
    """A command's text and a tool's name belong to every repository that the call touches."""
    others = {
        tuple(effect["repository"]): None
        for effect in effects
        if "repository" in effect
        and (effect["kind"] == "run" or UNDETERMINED[0] not in effect["repository"])
    }
    whole = [effect for effect in effects if effect["kind"] in WHOLE_CALL] if others else ()
    return [*effects, *(effect | {"repository": each} for effect in whole for each in others)]


def strongest_first(matches: list[Json]) -> list[Json]:
    return sorted(matches, key=_strength, reverse=True)


def verdict_of(matches: list[Json]) -> str:
    return VERDICTS[matches[0]["action"]] if matches else "allowed"


def action_of(clause: Json, rule: Json) -> str:
    """A clause can soften its rule, but never harden one that was set to flag."""
    action: str = min(rule["action"], clause.get("at_most", "block"), key=ACTIONS.index)
    return action


def most_allowed(rule: Json, repository: tuple[str, ...] | None) -> str:
    """The strongest action that a rule may take in a repository, or "" outside its scope."""
    if repository is None or not rule.get("repositories"):
        return "block"
    if repository != UNDETERMINED and is_in_repository(rule, repository):
        return "block"
    return "ask" if UNDETERMINED[0] in repository else ""


def _match(
    rule: Json, by_kind: dict[str, list[Json]], production: list[str], session: Sequence[str] | None
) -> Json | None:
    hits = []
    limits: dict[tuple[str, ...] | None, str] = {}
    unless = rule.get("unless", {})
    if unless:
        by_kind = without_exclusions(by_kind, unless)
    for clause in rule["when"]:
        if "paths" in unless and clause["effect"] in (*WAYS, "content", "secret"):
            clause = clause | {"except": [*clause.get("except", ()), *unless["paths"]]}
        matched = set()  # The first effect that fits is enough, in each repository.
        for effect in by_kind.get(clause["effect"], ()):
            where = None if session is None else tuple(effect.get("repository", session))
            if where not in limits:
                limits[where] = most_allowed(rule, where)
            if not limits[where] or where in matched:
                continue
            if (part := excerpt(clause, effect, production)) is not None:
                action = min(action_of(clause, rule), limits[where], key=ACTIONS.index)
                hits.append((action, part, clause, where))
                matched.add(where)
    if not hits:
        return None
    action, part, clause, where = max(hits, key=lambda hit: ACTIONS.index(hit[0]))
    outcome = {"action": "flag", "would": action} if rule.get("monitor") else {"action": action}
    # What `contains` matches is the rule's own text, but a regex can match any of the developer's.
    quotes_prompt = clause["effect"] == "prompt" and "regex" in clause
    stopped_in = [hit[3][0] for hit in hits if hit[3] and hit[0] != "flag"]
    return {
        "rule": rule["id"],
        "title": rule["title"],
        "reason": rule["reason"],
        "safer": rule.get("safer", ""),
        "severity": rule["severity"],
        **outcome,
        "excerpt": part[:LONGEST_EXCERPT],
        **({"quotes_prompt": True} if quotes_prompt else {}),
        **({"repositories": list(dict.fromkeys(stopped_in))} if stopped_in else {}),
        **({"undetermined": True} if limits[where] == "ask" else {}),
    }


def _strength(found: Json) -> tuple[int, int]:
    return ACTIONS.index(found["action"]), SEVERITIES.index(found["severity"])
