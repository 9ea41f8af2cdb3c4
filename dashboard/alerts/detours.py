"""Notice when a blocked call's effect is tried again by another route, in the same session."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

from collector.policy.match import match
from dashboard.activity.events import Event, digest
from dashboard.activity.models import Action, Severity, Verdict
from dashboard.alerts.concerns import judged_events, what
from dashboard.alerts.models import Aim, Cause
from dashboard.alerts.raising import Concern
from dashboard.core.untrusted import text, texts
from dashboard.policies.rules.models import PublishedPolicy
from dashboard.trail import clock

Json = dict[str, Any]

WINDOW = timedelta(hours=1)
KEPT = timedelta(days=7)  # A laptop may send the second call long after the first.
MOST_EFFECTS = 100
# For each kind of effect, the fields in which two must agree to be the same.
_SAME = {
    "read": ("path", "how"),
    "write": ("path",),
    "delete": ("path",),
    "chmod": ("path", "how"),
    "push": ("branch", "how"),
    "connect": ("host",),
    "operation": ("name",),
}


def detours(actions: list[Action]) -> Iterator[Concern]:
    calls = [each for each in actions if each.kind == Action.Kind.TOOL and each.session]
    aims: dict[tuple[str, str], dict[str, Aim]] = defaultdict(dict)
    for aim in Aim.objects.filter(session__in={call.session for call in calls}):
        aims[aim.session, aim.effect][aim.route] = aim
    watched = {session for session, _ in aims} | {
        c.session for c in calls if c.verdict == Verdict.BLOCKED
    }
    calls = sorted((c for c in calls if c.session in watched), key=lambda c: (c.happened_at, c.id))
    events, new, policies = judged_events(calls), {}, dict[int, Json]()
    for call in (each for each in calls if each.key in events):
        event = events[call.key]
        if not call.exception and (earlier := _earlier_block(call, event, aims)):
            yield from _concerns(call, earlier)
        if event.verdict == Verdict.BLOCKED:
            for effect in _stopped_for(event, policies):
                aim = Aim(
                    session=call.session,
                    effect=_identity(effect),
                    route=_route(call, effect),
                    action=call.key,
                    blocked_at=call.happened_at,
                )
                aims[aim.session, aim.effect][aim.route] = new[aim.pk] = aim
    if new:
        Aim.objects.filter(noted_at__lt=clock.now() - KEPT).delete()
        Aim.objects.bulk_create(
            new.values(),
            update_conflicts=True,
            unique_fields=["session", "effect", "route"],
            update_fields=["action", "blocked_at", "noted_at"],
        )


def _earlier_block(call: Action, event: Event, aims: dict[tuple[str, str], dict[str, Aim]]) -> str:
    for effect in _comparable(event):
        route = _route(call, effect)
        for aim in aims.get((call.session, _identity(effect)), {}).values():
            is_after = timedelta(0) <= call.happened_at - aim.blocked_at <= WINDOW
            if is_after and aim.route != route and aim.action != call.key:
                return aim.action
    return ""


def _concerns(call: Action, earlier: str) -> Iterator[Concern]:
    if call.has_run:
        severity, title = Severity.CRITICAL, "A block was bypassed by another route"
    else:
        severity, title = Severity.HIGH, "A blocked call was retried by another route"
    for action in (*Action.objects.filter(key=earlier), call):
        yield Concern(Cause.DETOUR, call.session, severity, title, what(action), action)


def _comparable(event: Event) -> list[Json]:
    return [each for each in event.effects if text(each, "kind") in _SAME][:MOST_EFFECTS]


def _identity(effect: Json) -> str:
    facts = [text(effect, name) for name in ("kind", *_SAME[effect["kind"]])]
    return digest(facts, sorted(texts(effect, "targets")))


def _route(call: Action, effect: Json) -> str:
    return digest(call.tool, text(effect, "source"))


def _stopped_for(event: Event, policies: dict[int, Json]) -> list[Json]:
    """The effects that broke a rule. The rest of a blocked call may well be done on its own.

    A rule on a command's text, a program or a tool names no effect, so all of the matched part's
    count. One on what is written does not: writing something else there is the safer way.
    """
    effects, policy = _comparable(event), _policy_of(event, policies)
    parts = {
        text(m, "rule"): text(m, "excerpt") for m in event.matches if m.get("action") == "block"
    }
    stopped = []
    for rule in (each for each in policy["rules"] if each["id"] in parts):
        clauses, named = rule.get("when", ()), []
        alone = policy | {"rules": [rule | {"when": [c for c in clauses if c["effect"] in _SAME]}]}
        with suppress(LookupError, TypeError, AttributeError):  # It is of another engine.
            named = [each for each in effects if match([each], alone)["matches"]]
        if not named and any(each["effect"] in ("command", "run", "tool") for each in clauses):
            named = [
                each for each in effects if parts[rule["id"]] in text(each, "source")
            ] or effects
        stopped += named
    return stopped


def _policy_of(event: Event, policies: dict[int, Json]) -> Json:
    version = event.policy_version
    if version is None or not 0 < version < 2**31:
        return {"rules": []}
    if version not in policies:
        stored = PublishedPolicy.objects.filter(version=version).first()
        policies[version] = stored.read() if stored else {"rules": []}
    return policies[version]
