"""Match stored effects against two policies, and find where they disagree."""

import json
import re
import time
from typing import Literal, NamedTuple

from collector import agents
from collector.context import Context
from collector.model import Call, Effect, Match, Policy
from collector.policy.applicability import is_for_team
from collector.policy.index import candidates
from collector.policy.index.build import build_index
from collector.policy.match import match, strongest_first, verdict_of
from collector.policy.packs.secrets import MARKER
from collector.redaction.trimming import CUT
from dashboard.policies.rules.differences import by_id, changed_behaviour, changes
from dashboard.policies.rules.sandbox import TooSlow, deadline

Cause = Literal["redacted", "trimmed", "withheld", "unchecked", "slow"]

SLICE_SECONDS = 2
ACTION_SECONDS = 2
# A back-test ignores time windows, and permission rules are not ours to match.
_NOT_REPLAYED = {"from", "until", "deny"}


class StoredAction(NamedTuple):
    id: int
    person: str
    team: str
    body: bytes | None  # The entry with the guard's verdict, if it gave one.


class VerdictChange(NamedTuple):
    before: str  # A verdict, or for a rule in monitor mode, "would block" or "would ask".
    after: str
    rule: str


# How an action's verdict would change, or why that cannot be known, or None if it would not.
Result = VerdictChange | Cause | None


class Matcher:
    """Some of a policy's rules, indexed so that they can be matched many times."""

    def __init__(self, policy: Policy, ids: set[str]) -> None:
        rules = [rule for rule in policy["rules"] if rule["id"] in ids and rule["enabled"]]
        self.rules = [rule for rule in rules if "when" in rule]
        self.kinds = {clause["effect"] for rule in self.rules for clause in rule["when"]}
        self.policy, self.index = policy, build_index(policy | {"rules": self.rules})

    def matches(self, effects: list[Effect], team: str, repository: list[str]) -> list[Match]:
        shortlist = (self.rules[number] for number in candidates(self.index, effects))
        rules = [rule for rule in shortlist if is_for_team(rule, team)]
        if not rules:
            return []
        return match(effects, self.policy | {"rules": rules}, repository)["matches"]


def changed_rules(before: Policy, after: Policy) -> set[str]:
    """The ids of the guard's rules that could now give another verdict."""
    found = {
        slug
        for slug, change in changes(before, after).items()
        if "when" in change.rule and changed_behaviour(change.before, change.after) - _NOT_REPLAYED
    }
    if before["production"] != after["production"]:
        clauses = ((rule, each) for rule in after["rules"] for each in rule.get("when", ()))
        found |= {rule["id"] for rule, clause in clauses if clause["effect"] == "operation"}
    return found


def replay(actions: list[StoredAction], before: Policy, after: Policy) -> list[Result]:
    """A result for each action, in order, until the time for one slice is up."""
    changed = changed_rules(before, after)
    old, new = Matcher(before, changed), Matcher(after, changed)
    unchanged = Matcher(after, by_id(after).keys() - changed)
    stop_at = time.monotonic() + SLICE_SECONDS
    results: list[Result] = []
    for action in actions:
        try:
            with deadline(ACTION_SECONDS):
                result = _compare(action, old, new, unchanged)
        except TooSlow:
            result = "slow"
        except (AttributeError, LookupError, TypeError, ValueError):  # A device can send anything.
            result = "unchecked"
        results.append(result)
        if time.monotonic() > stop_at:
            break
    return results


def _compare(action: StoredAction, old: Matcher, new: Matcher, unchanged: Matcher) -> Result:
    if action.body is None:
        return "unchecked"
    payload = json.loads(action.body)
    context: Context = payload["hookwatch"]
    if "cause" in (decision := context["decision"]):
        return "unchecked"
    if decision.get("level") == "metadata":
        return "withheld"
    call = agents.read(payload, context.get("agent"))
    effects = [effect for effect in decision["effects"] if effect["kind"] != "prompt"]
    if tool := call.get("tool"):
        effects.append({"kind": "tool", "name": tool["name"], "source": tool["name"]})

    situation = list(map(_without_markers, effects)), action.team, decision.get("repository", [])
    before, after = old.matches(*situation), new.matches(*situation)
    if _verdict(before) != _verdict(after):
        others = unchanged.matches(*situation)
        was, now = _verdict(before + others), _verdict(after + others)
        if was != now:
            return VerdictChange(was, now, (after or before)[0]["rule"])
    if _needs_withheld_text(call, effects, old, new):
        return "withheld"
    # A rule that matched nothing might have matched what the device left out.
    if (kinds := old.kinds | new.kinds) and not (before or after):
        if context.get("trimmed"):
            return "trimmed"
        if b"[redacted:" in action.body or CUT.encode() in action.body:
            seen = json.dumps([effect for effect in effects if effect["kind"] in kinds])
            if "[redacted:" in seen or CUT in seen:
                return "redacted"
    return None


def _needs_withheld_text(call: Call, effects: list[Effect], old: Matcher, new: Matcher) -> bool:
    wanted, done = old.kinds | new.kinds, {effect["kind"] for effect in effects}
    if ("prompt" in wanted and "prompt" in call) or ("content" in wanted and "write" in done):
        return True
    # A device looks for secrets only while some rule is about them.
    is_new_search = "secret" in new.kinds - old.kinds
    return is_new_search and ("prompt" in call or "write" in done or "commit" in done)


def _without_markers(effect: Effect) -> Effect:
    """The guard never saw the markers that redaction has put into a command since."""
    if effect["kind"] != "command":
        return effect
    return effect | {"text": re.sub(MARKER, "…", effect["text"])}


def _verdict(matches: list[Match]) -> str:
    verdict = verdict_of(strongest_first(matches))
    would = {each.get("would") for each in matches}
    strongest = next((action for action in ("block", "ask") if action in would), "")
    return f"would {strongest}" if verdict == "flagged" and strongest else verdict
