"""Enforce a policy from a newer version without losing any protection.

A rule that is understood in full is taken as it is. Any other can make the rule that the device
had stricter, but never weaker. A device does this for itself. The server does it for devices of
the first release, which would drop such a rule.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from collector.policy.compatibility.formats import CURRENT, Format, Shape
from collector.policy.match import ACTIONS
from collector.policy.patterns import split
from collector.policy.schema import DESCRIPTIVE, MAX_RULES, defects, validate_enforceable
from collector.policy.validators import PolicyError, check_object, passes
from collector.redaction.levels import METADATA

Json = dict[str, Any]

# A clause needs one of these, or it matches every effect of its kind.
_SUBJECTS = {"paths", "hosts", "names", "program", "regex", "contains", "branches", "times"}
# For the rarer effects, the way or the place is enough to tell harm from ordinary work.
_QUALIFIERS = {"how", "zones"}
_EVERYDAY_EFFECTS = ("read", "write", "list")


class Understood(NamedTuple):
    policy: Json
    unknown: list[str]  # The ids of the rules, and the settings, that are not understood in full.
    retained: list[str]  # The ids of the rules that are kept though the newer policy lacks them.


NOTHING = Understood({"rules": []}, [], [])


def understood(
    policy: object, earlier: Understood = NOTHING, format: Format = CURRENT
) -> Understood:
    """`policy` in `format`, for a device that has enforced `earlier` until now.

    Raises `PolicyError` if none of it can be used. The device then keeps `earlier`.
    """
    if not isinstance(policy, dict) or not isinstance(policy.get("rules"), list):
        raise PolicyError("rules", "A policy is a JSON object with a list of rules.")
    settings, unknown = _settings(policy, earlier.policy, format.settings)
    had = {rule["id"]: rule for rule in earlier.policy["rules"] if rule["enabled"]}
    rules = []
    for given in policy["rules"]:
        rule = given if isinstance(given, dict) else {"id": given}
        id = str(rule.get("id"))
        known, before = _known_rule(rule, format), had.pop(id, None)
        if known == rule and _is_enforceable(rule):
            rules.append(rule)
        elif rule.get("enabled") is not False:
            unknown.append(id[:64])
            if replacement := _in_place_of(rule, known, before):
                rules.append(replacement)

    # A rule that went when something unknown came may have become that, under another name.
    is_newly_unknown = not set(unknown) <= set(earlier.unknown)
    retained = [
        id
        for id, rule in had.items()
        if unknown and not runs_code(rule) and (is_newly_unknown or id in earlier.retained)
    ][: MAX_RULES - len(rules)]
    result = settings | {"rules": [*rules, *(had[id] for id in retained)]}
    validate_enforceable(result)
    return Understood(result, unknown, retained)


def _settings(policy: Json, earlier: Json, shape: Shape) -> tuple[Json, list[str]]:
    """The policy's own keys, and which of them are unknown. Those stay as they were."""
    required = {name: shape.checks[name] for name in shape.checks if name in shape.required}
    check_object("policy", _only(policy, required), required, optional=())
    settings, unknown = {}, []
    for name in policy.keys() - {"rules"}:
        if name in shape.checks and passes(shape.checks[name], policy[name]):
            settings[name] = policy[name]
            continue
        unknown.append(f'the setting "{name[:64]}"')
        if name in shape.checks and name in earlier:
            settings[name] = earlier[name]
        elif name == "capture":
            settings[name] = METADATA
    return {name: settings[name] for name in policy if name in settings}, sorted(unknown)


def _known_rule(rule: Json, format: Format) -> Json:
    """A rule less all that `format` lacks. What is left may not be a valid rule."""
    checks = format.rule.checks
    # Lists go whole here: with some of its teams left out, a rule would cover fewer people.
    known = {
        name: rule[name] for name in rule if name in checks and passes(checks[name], rule[name])
    }
    if isinstance(rule.get("when"), list):
        clauses = (_known_clause(clause, format) for clause in rule["when"])
        known["when"] = [clause for clause in clauses if clause]
    if isinstance(unless := rule.get("unless"), dict):
        # An unknown key could be a condition on the other exclusions, so none of them is safe.
        is_plain = unless.keys() <= format.unless.checks.keys()
        known["unless"] = _known_keys(unless, format.unless) if is_plain else {}
    for name, tag, shapes in (("task", "name", format.tasks), ("hook", "type", format.hooks)):
        if part := _known_variant(rule.get(name), tag, shapes):
            known[name] = part
    return known


def _known_clause(clause: Any, format: Format) -> Json | None:
    """Without an unknown condition a clause matches more, which errs towards stopping."""
    known = _known_variant(clause, "effect", format.clauses)
    if known is None or known == clause:
        return known
    effect, lost = known["effect"], clause.keys() - known.keys()
    subjects = _SUBJECTS if effect in _EVERYDAY_EFFECTS else _SUBJECTS | _QUALIFIERS
    if subjects.isdisjoint(known) or lost & _SUBJECTS & format.clauses[effect].checks.keys():
        return None  # It would stop ordinary work that the rule was never about.
    if lost & _QUALIFIERS:  # It is about a way or a place that this version cannot tell apart.
        return None if effect == "loop" else _capped(known, "ask")  # No one can ask about a loop.
    return known


def _known_variant(given: object, tag: str, shapes: Mapping[str, Shape]) -> Json | None:
    """For an object whose shape depends on the value of its key `tag`."""
    if not isinstance(given, dict) or not (shape := shapes.get(str(given.get(tag)))):
        return None
    known = {tag: given[tag], **_known_keys(given, shape)}
    return known if all(name in known for name in shape.required) else None


def _known_keys(given: Json, shape: Shape) -> Json:
    """The keys that pass their checks. Of a list, the items that do."""
    known = {}
    for name, value in _only(given, shape.checks).items():
        check = shape.checks[name]
        if passes(check, value):
            known[name] = value
        elif isinstance(value, list) and (items := [v for v in value if passes(check, [v])]):
            known[name] = items
    return known


def _in_place_of(rule: Json, known: Json, before: Json | None) -> Json | None:
    """What to enforce for a rule of which only `known` is understood."""
    if "id" not in known:
        return None
    defaults = {"title": known["id"], "reason": "A rule of the policy applies.", "severity": "high"}
    defaults |= _only(before or {}, defaults)
    candidate = {**defaults, "action": "block", "enabled": True, **known}
    if _substance(known) == _substance(rule) and _is_enforceable(candidate):
        return candidate

    if before and "when" in before and "when" in candidate:
        candidate = _no_weaker(candidate, before)
    elif before:
        return before
    elif runs_code(candidate):
        return None  # An unknown key may say where it must not run.
    # `deny` is only a second line of defence, and it does not go with every rule.
    without_deny = _only(candidate, candidate.keys() - {"deny"})
    return next(filter(_is_enforceable, (candidate, without_deny)), before)


def _no_weaker(rule: Json, before: Json) -> Json:
    """A guard rule that stops every call that either of the two does."""
    merged = _only(rule, {"id", "enabled", *DESCRIPTIVE})
    merged["action"] = max(rule["action"], before["action"], key=ACTIONS.index)
    spared = before.get("unless", {})
    unless = {
        name: _narrower_list(items, spared.get(name, []))
        for name, items in rule.get("unless", {}).items()
    }
    if any(unless.values()):
        merged["unless"] = unless
    if deny := before.get("deny") or rule.get("deny"):
        merged["deny"] = deny
    # Each of these limits a rule, so it holds only if both have it.
    widest: Json = {
        "teams": _wider_list,
        "repositories": _wider_list,
        "from": min,
        "until": max,
        "monitor": min,
    }
    for name, widen in widest.items():
        if rule.get(name) and before.get(name):
            merged[name] = widen(rule[name], before[name])
    return merged | {"when": _union(_clauses(rule, merged), _clauses(before, merged))}


def _clauses(rule: Json, merged: Json) -> list[Json]:
    """A rule's clauses, which do no more in `merged` than they did in that rule."""
    action = "flag" if rule.get("monitor") and not merged.get("monitor") else rule["action"]
    return [
        clause if action == merged["action"] else _capped(clause, action) for clause in rule["when"]
    ]


def _capped(clause: Json, action: str) -> Json:
    return clause | {"at_most": min(clause.get("at_most", action), action, key=ACTIONS.index)}


def _union(first: list[Any], second: list[Any]) -> list[Any]:
    return [*first, *(item for item in second if item not in first)]


def _narrower_list(first: list[Any], second: list[Any]) -> list[Any]:
    """The exclusions that both have. Part of a list with a `!` can take in more than the whole."""
    if first != second and any(str(item).startswith("!") for item in first + second):
        return []
    return [item for item in first if item in second]


def _wider_list(first: list[str], second: list[str]) -> list[str]:
    """It takes in all that either does, so it leaves out only what both leave out."""
    (wanted, left_out), (also_wanted, also_left_out) = split(first), split(second)
    names = _union(wanted, also_wanted) if wanted and also_wanted else []
    return names + [f"!{name}" for name in left_out if name in also_left_out]


def _only(given: Json, names: Collection[str]) -> Json:
    return {name: value for name, value in given.items() if name in names}


def _substance(rule: Json) -> Json:
    return _only(rule, rule.keys() - DESCRIPTIVE)


def runs_code(rule: Json) -> bool:
    return (
        "commands" in rule.get("task", ()) or rule.get("hook", {}).get("type", "prompt") != "prompt"
    )


def _is_enforceable(rule: Json) -> bool:
    return next(defects(rule), None) is None
