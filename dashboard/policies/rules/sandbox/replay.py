"""Match stored effects against two policies, and find where they disagree."""

import json
import re
import time
from typing import Any, NamedTuple

from collector.policy.applicability import is_for_team
from collector.policy.index import candidates
from collector.policy.index.build import build_index
from collector.policy.match import ACTIONS, VERDICTS, match
from collector.policy.packs.workflow import MARKER
from collector.redaction.trimming import CUT
from dashboard.policies.rules.differences import by_id, changes
from dashboard.policies.rules.sandbox import TooSlow, deadline

Json = dict[str, Any]
Result = tuple[str, ...] | str  # What `_compare` gives, or why the action could not be judged.

SLICE_SECONDS = 2
ACTION_SECONDS = 2
_MATTERS = ("when", "unless", "action", "enabled", "monitor", "teams", "repositories")


class Stored(NamedTuple):
    id: int
    person: str
    team: str
    body: bytes | None  # The entry with the guard's verdict, if it gave one.


class Unjudged(Exception):
    pass


class Rules:
    """Some of a policy's rules, ready to be matched many times."""

    def __init__(self, policy: Json, ids: set[str]) -> None:
        rules = [rule for rule in policy["rules"] if rule["id"] in ids and rule["enabled"]]
        self.rules = [rule for rule in rules if "when" in rule]
        self.kinds = {clause["effect"] for rule in self.rules for clause in rule["when"]}
        self.index = build_index(policy | {"rules": self.rules})

    def matches(self, effects: list[Json], team: str, repository: list[str]) -> list[Json]:
        rules = (self.rules[number] for number in candidates(self.index, effects))
        meant = [rule for rule in rules if is_for_team(rule, team)]
        found: list[Json] = (
            match(effects, self.index["settings"] | {"rules": meant}, repository)["matches"]
            if meant
            else []
        )
        return found


class Sides(NamedTuple):
    """The changed rules as they were and as they are, and all the others."""

    before: Rules
    after: Rules
    same: Rules


def changed_rules(before: Json, after: Json) -> set[str]:
    """The guard rules that could now decide otherwise."""
    found = set()
    for slug, change in changes(before, after).items():
        old, new = change.before or {}, change.after or {}
        if "when" in change.rule and any(old.get(key) != new.get(key) for key in _MATTERS):
            found.add(slug)
    if before["production"] != after["production"]:
        clauses = ((rule, each) for rule in after["rules"] for each in rule.get("when", ()))
        found |= {rule["id"] for rule, clause in clauses if clause["effect"] == "operation"}
    return found


def replay(actions: list[Stored], before: Json, after: Json) -> list[Result]:
    """A result for each of the first actions, as far as there was time."""
    changed = changed_rules(before, after)
    same = by_id(after).keys() - changed
    sides = Sides(Rules(before, changed), Rules(after, changed), Rules(after, same))
    stop_at = time.monotonic() + SLICE_SECONDS
    results: list[Result] = []
    for action in actions:
        try:
            with deadline(ACTION_SECONDS):
                result: Result = _compare(action, sides)
        except Unjudged as cause:
            result = str(cause)
        except TooSlow:
            result = "slow"
        except (AttributeError, LookupError, TypeError, ValueError):  # A device can send anything.
            result = "unchecked"
        results.append(result)
        if time.monotonic() > stop_at:
            break
    return results


def _without_markers(effect: Json) -> Json:
    """The guard never saw the markers that redaction has put into a command since."""
    if effect["kind"] != "command":
        return effect
    return effect | {"text": re.sub(MARKER, "…", effect["text"])}


def _compare(action: Stored, sides: Sides) -> tuple[str, ...]:
    """The verdicts before and after, and the rule behind the change. Nothing, if there is none."""
    if action.body is None:
        raise Unjudged("unchecked")
    event = json.loads(action.body)
    context = event["hookwatch"]
    if "cause" in (decision := context["decision"]):
        raise Unjudged("unchecked")
    if decision.get("level") == "metadata":
        raise Unjudged("withheld")
    kinds = sides.before.kinds | sides.after.kinds
    effects = [effect for effect in decision["effects"] if effect["kind"] != "prompt"]
    is_withheld = "prompt" in kinds and "prompt" in event
    is_withheld |= "content" in kinds and any(effect["kind"] == "write" for effect in effects)
    # A device looks for a secret only while a rule asks.
    if "secret" in sides.after.kinds - sides.before.kinds:
        is_withheld |= "prompt" in event or any(e["kind"] in ("write", "commit") for e in effects)
    if tool := event.get("tool_name"):
        effects.append({"kind": "tool", "name": tool, "source": tool})

    situation = list(map(_without_markers, effects)), action.team, decision.get("repository", [])
    old, new = sides.before.matches(*situation), sides.after.matches(*situation)
    if _verdict(old) != _verdict(new):
        others = sides.same.matches(*situation)
        was, now = _verdict(old + others), _verdict(new + others)
        if was != now:
            return was, now, (new or old)[0]["rule"]
    if is_withheld:
        raise Unjudged("withheld")
    # A rule that found nothing may have been kept from it by what the device left out.
    if kinds and not (old or new):
        if context.get("trimmed"):
            raise Unjudged("trimmed")
        if b"[redacted:" in action.body or CUT.encode() in action.body:
            seen = json.dumps([effect for effect in effects if effect["kind"] in kinds])
            if "[redacted:" in seen or CUT in seen:
                raise Unjudged("redacted")
    return ()


def _verdict(matches: list[Json]) -> str:
    if not matches:
        return "allowed"
    verdict = VERDICTS[max((each["action"] for each in matches), key=ACTIONS.index)]
    would = {each.get("would") for each in matches}
    strongest = next((action for action in ("block", "ask") if action in would), "")
    return f"would {strongest}" if verdict == "flagged" and strongest else verdict
