"""Judge the rest of a call of which some part cannot be judged.

A part that would be blocked alone is blocked, whatever stands beside it. So the call is followed
again, stepping over what cannot be followed, and then, if time ran out, in a hurry.
"""

from __future__ import annotations

import time

from collector.effects import Exhausted, Undecidable
from collector.effects.calls import effects
from collector.effects.findings import Findings
from collector.hooks import deadline
from collector.policy.match import strongest_first, verdict_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from collector.effects.calls import Effort
    from collector.hooks.decision import Case, Json

    T = TypeVar("T")

# Processor time, as a multiple of the deadline.
ALLOWANCES: dict[Effort, float] = {"tolerant": 1, "hurried": 2.5}
FOR_EACH_TEXT_RULE = 0.25
TEXT_KINDS = ("command", "prompt", "content")


def judge_in_part(case: Case, first: Findings, cause: Undecidable) -> Json | None:
    """The decision on what can be understood. None if even a hurried reading cannot finish."""
    earlier = list(first.effects.values())
    for effort, allowance in ALLOWANCES.items():
        if effort == "tolerant" and isinstance(cause, Exhausted):
            continue
        if read := _attempt(case, allowance, _read_again, effort, earlier):
            found, decision = read
            break
    else:
        partial = _attempt(case, 1, _judge_without_text, earlier)
        return partial if partial and partial["verdict"] == "blocked" else None

    # A hurried reading is coarser than the first, which may have seen more before it stopped.
    others = [_attempt(case, 1, _judge_without_text, earlier)] if effort == "hurried" else []
    others.append(_attempt(case, 1, _judge_secrets, found))
    # Each rule about text has time of its own, because its regex may be what took too long.
    for rule in case.rules_for(found)["rules"]:
        if any(clause["effect"] in TEXT_KINDS for clause in rule.get("when", ())):
            others.append(_attempt(case, FOR_EACH_TEXT_RULE, _judge_by, rule, found))
    matches: dict[str, Json] = {}
    every = [match for each in (decision, *others) if each for match in each["matches"]]
    for match in strongest_first(every):
        matches.setdefault(match["rule"], match)
    return decision | {"verdict": verdict_of([*matches.values()]), "matches": [*matches.values()]}


def _attempt(case: Case, allowance: float, work: Callable[..., T], *args: object) -> T | None:
    wall_time_left = case.started + deadline.LONGEST_SECONDS - time.monotonic()
    if wall_time_left <= 0:
        return None
    seconds = allowance * deadline.DEADLINE_SECONDS
    try:
        return deadline.within_deadline(lambda: work(case, *args), seconds, wall_time_left)
    except Undecidable:
        return None


def _read_again(case: Case, effort: Effort, earlier: list[Json]) -> tuple[list[Json], Json]:
    found = earlier  # Only a tool call has parts that can be stepped over.
    if "tool_name" in case.call:
        findings = Findings(case.locator)
        try:
            effects(case.call, case.probe, findings, effort)
        except Exhausted:
            raise
        except Undecidable:
            pass  # The call itself has the wrong shape, and what was found before that stands.
        found = list(findings.effects.values())
    return found, _judge_without_text(case, found)


def _judge_without_text(case: Case, found: list[Json]) -> Json:
    return case.judge([effect for effect in found if effect["kind"] not in TEXT_KINDS])


def _judge_secrets(case: Case, found: list[Json]) -> Json:
    return case.judge(case.secrets_in(found))


def _judge_by(case: Case, rule: Json, found: list[Json]) -> Json:
    return case.judge(found, case.policy | {"rules": [rule]})
