"""Run the engine on one call, within the deadline."""

from __future__ import annotations

import os
import time

from collector.effects import ENGINE, Undecidable
from collector.effects.calls import effects
from collector.effects.disk.locator import Locator
from collector.effects.disk.probe import Probe
from collector.effects.findings import Findings
from collector.hooks import deadline
from collector.policy.applicability import in_time
from collector.policy.index import shortlist
from collector.policy.match import match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]


UNFINISHED = "{}, and even a quick reading did not reach its end; split it into shorter calls"


def decide(call: Json, policy: Json, probe: Probe, state: str = "") -> Json:
    """The verdict on `call`, with the matches and effects behind it."""
    case = Case(call, policy, probe, state)
    findings = Findings(case.locator)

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
        return case.judge(found + case.secrets_in(found))

    try:
        return deadline.within_deadline(
            in_full, deadline.DEADLINE_SECONDS, deadline.BACKSTOP_SECONDS
        )
    except Undecidable as error:
        cause = error
    from collector.hooks.partial import judge_in_part

    in_part = judge_in_part(case, findings, cause)
    if in_part is None:  # The part that was never reached could be anything.
        return without_judging("blocked", UNFINISHED.format(cause), policy)
    if in_part["verdict"] == "blocked":
        return in_part | {"partly": str(cause)}
    return without_judging("asked", str(cause), policy)


class Case:
    """One call, with what is needed to judge its effects."""

    __slots__ = ("call", "locator", "policy", "probe", "started", "state")

    def __init__(self, call: Json, policy: Json, probe: Probe, state: str) -> None:
        self.call, self.policy, self.probe, self.state = call, policy, probe, state
        self.started = time.monotonic()
        folder = call.get("cwd")
        self.locator = Locator(
            probe, os.path.join(probe.project, folder) if isinstance(folder, str) else probe.project
        )

    def rules_for(self, found: list[Json]) -> Json:
        """The policy, with only the rules that hold now and that these effects could break."""
        return in_time(shortlist(self.policy, found), time.time())

    def secrets_in(self, found: list[Json]) -> list[Json]:
        if not any(effect["kind"] in ("write", "prompt", "commit") for effect in found):
            return []
        from collector.hooks import leaks

        rules = self.rules_for([{"kind": "secret"}])["rules"]
        return leaks.examine(found, rules, self.locator, self.state)

    def judge(self, found: list[Json], rules: Json | None = None) -> Json:
        result = match(found, rules or self.rules_for(found), self.locator.session)
        # The event itself names the tool, and what is written to a file stays on the device.
        kept = [effect for effect in found if effect["kind"] not in ("tool", "content")]
        facts = {"effects": kept, "repository": list(self.locator.session)}
        return {**result, **facts, "policy": self.policy["version"], "engine": ENGINE}


def without_judging(verdict: str, cause: str, policy: Json) -> Json:
    return {
        "verdict": verdict,
        "cause": cause,
        "matches": [],
        "effects": [],
        "policy": policy.get("version", 0),
        "engine": ENGINE,
    }
