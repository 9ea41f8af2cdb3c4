"""Run the engine on one call, within the deadline."""

from __future__ import annotations

import time

from collector.effects import ENGINE, Undecidable
from collector.effects.calls import effects
from collector.effects.findings import Findings
from collector.effects.probe import Probe
from collector.effects.repository import names_of
from collector.hooks import deadline
from collector.policy.index import shortlist
from collector.policy.match import match
from collector.policy.scope import in_force

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]


def decide(call: Json, policy: Json, probe: Probe, state: str = "") -> Json:
    """The verdict on `call`, with the matches and effects behind it."""
    findings = Findings()
    repository = repository_of(call, probe)

    def in_full() -> Json:
        if call.get("hook_event_name") == "ConfigChange":
            from collector.hooks.config_change import examine  # It is rare, and slow to import.

            examine(call, state, probe, findings)
        elif call.get("hook_event_name") == "PostToolBatch":
            from collector.hooks import loops

            loops.examine(call, state, findings)
        else:
            effects(call, probe, findings)
        found = list(findings.effects.values())
        if any(effect["kind"] in ("write", "prompt", "commit") for effect in found):
            from collector.hooks import leaks

            wanting = in_force(shortlist(policy, [{"kind": "secret"}]), repository, time.time())
            found += leaks.examine(found, wanting["rules"], probe)
        return _judge(found, policy, repository)

    try:
        return deadline.within_deadline(in_full, deadline.BACKSTOP_SECONDS)
    except Undecidable as cause:
        undecided = without_judging("asked", str(cause), policy)
    # What would be blocked alone is still blocked beside something that cannot be judged.
    # Text is left out, because a regex over it may be what took too long.
    found = [effect for effect in findings.effects.values() if "text" not in effect]
    try:
        in_part = deadline.within_deadline(
            lambda: _judge(found, policy, repository), deadline.SECOND_BACKSTOP_SECONDS
        )
    except Undecidable:
        return undecided
    return (
        in_part | {"partly": undecided["cause"]} if in_part["verdict"] == "blocked" else undecided
    )


def repository_of(call: Json, probe: Probe) -> list[str]:
    folder = call.get("cwd")
    return names_of(probe, probe.project, folder if isinstance(folder, str) else probe.project)


def _judge(found: list[Json], policy: Json, repository: list[str]) -> Json:
    result = match(found, in_force(shortlist(policy, found), repository, time.time()))
    # The event itself names the tool, and what is written to a file stays on the device.
    kept = [effect for effect in found if effect["kind"] not in ("tool", "content")]
    facts = {"effects": kept, "repository": repository}
    return {**result, **facts, "policy": policy["version"], "engine": ENGINE}


def without_judging(verdict: str, cause: str, policy: Json) -> Json:
    return {
        "verdict": verdict,
        "cause": cause,
        "matches": [],
        "effects": [],
        "policy": policy.get("version", 0),
        "engine": ENGINE,
    }
