"""Starting, changing and lifting a code freeze. Each publishes that one rule, and nothing else."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from dashboard.policies.rules import descriptions, drafts, publishing
from dashboard.policies.rules.builtin import profiles
from dashboard.policies.rules.differences import with_rule
from dashboard.policies.rules.freeze.rule import FREEZE, SWITCH, freeze_in, is_on, now
from dashboard.policies.rules.merging import merge_rule
from dashboard.policies.rules.models import Proposal, PublishedPolicy

Json = dict[str, Any]

TERMS = (*SWITCH, "unless")  # These belong to one freeze, and end with it.
OPENING = "A code freeze is on."
_OPENING = re.compile(r"A code freeze is on(?: until [\d :-]+ UTC)?\.")


class Stale(Exception):
    """The freeze is not in the state that the admin's page showed. The message says how."""


class Freeze(NamedTuple):
    rule: Json
    starts: datetime | None  # If that is still to come.
    ends: datetime | None

    @property
    def scope(self) -> dict[str, str]:
        return descriptions.scope(self.rule)

    @property
    def exclusions(self) -> descriptions.Fields:
        return descriptions.exclusion_fields(self.rule)


def current() -> Freeze | None:
    """The freeze that is on, or is to come."""
    rule = _rule_in(PublishedPolicy.objects.values_list("signature", flat=True).first())
    if not is_on(rule):
        return None
    starts = datetime.fromisoformat(rule["from"]) if rule.get("from", "") > now() else None
    return Freeze(rule, starts, datetime.fromisoformat(rule["until"]) if "until" in rule else None)


@lru_cache(maxsize=1)
def _rule_in(signature: str) -> Json:
    """Every page asks, and a policy is large."""
    return freeze_in(PublishedPolicy.objects.filter(signature=signature)[0].read())


def editable(policy: Json) -> Json:
    """The rule that the freeze form starts from. Its reason leaves out the end time."""
    rule = _rule_or_shipped(policy)
    if is_on(rule):
        return rule | {"reason": f"{OPENING} {why_of(rule)}".strip()}
    # Exclusions that were published while the rule was off are meant for the next freeze.
    prepared = {"unless": rule["unless"]} if "unless" in rule and not rule["enabled"] else {}
    return _with_terms(rule, {"enabled": False, "reason": OPENING, **prepared})


def why_of(rule: Json) -> str:
    return _OPENING.sub("", rule["reason"], count=1).strip()


def start_or_change(
    definition: Json, *, base: Json, actor: str
) -> PublishedPolicy | Proposal | None:
    """`base` is the rule as the admin opened it. None means that the freeze already is as asked."""
    published = PublishedPolicy.objects.latest().read()
    stored, definition = editable(published), definition | {"enabled": True}
    if _terms(definition) == _terms(stored):
        return None
    if base["enabled"] and not stored["enabled"]:
        raise Stale("The freeze ended while this page was open. Save again to start a new one.")
    if stored["enabled"] and not base["enabled"]:
        raise Stale(
            "Someone else started a freeze while this page was open. It is shown above, and is "
            "unchanged. Save again to replace it with yours."
        )
    merged, conflicts = merge_rule(base, definition, stored)
    if conflicts:
        raise drafts.Clash(stored)
    if (terms := _terms(merged)) == _terms(stored):
        return None
    if "until" in terms:
        ends = f"{datetime.fromisoformat(terms['until']):%Y-%m-%d %H:%M}"
        terms["reason"] = f"A code freeze is on until {ends} UTC. {why_of(terms)}".strip()
    return _publish(published, terms, "changed" if stored["enabled"] else "started", actor)


def lift(*, base: Json, actor: str) -> PublishedPolicy | Proposal | None:
    """None means that no freeze is on."""
    published = PublishedPolicy.objects.latest().read()
    stored = editable(published)
    if not stored["enabled"]:
        return None
    if _terms(stored) != _terms(base):
        raise Stale(
            "Someone else changed the freeze while this page was open, so it was not lifted. "
            "Check it, and lift it again if you still want to."
        )
    return _publish(published, {"enabled": False, "reason": OPENING}, "lifted", actor)


def _publish(published: Json, terms: Json, verb: str, actor: str) -> PublishedPolicy | Proposal:
    before = _rule_or_shipped(published)
    rule = profiles.tuned(_with_terms(before, terms), before, drafts.shipped_rules()[FREEZE])
    policy = with_rule(published, rule) | {"version": published["version"] + 1}
    return publishing.release(policy, note=f"Code freeze {verb}", actor=actor)


def _rule_or_shipped(policy: Json) -> Json:
    return drafts.shipped_rules()[FREEZE] | freeze_in(policy)


def _terms(rule: Json) -> Json:
    return {name: rule[name] for name in TERMS if name in rule}


def _with_terms(rule: Json, terms: Json) -> Json:
    return {name: value for name, value in rule.items() if name not in (*TERMS, "monitor")} | terms
