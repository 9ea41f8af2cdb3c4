"""Run the engine on one call, within the deadline, and word its answer."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]

from collector.effects import ENGINE, Undecidable
from collector.effects.calls import effects
from collector.effects.probe import Probe
from collector.policy.match import match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

DEADLINE_SECONDS = 2


def decide(call: Json, policy: Json, probe: Probe) -> Json:
    """The verdict on `call`, with the matches and effects behind it."""
    previous = _signal.signal(_signal.SIGALRM, _give_up)
    _signal.alarm(DEADLINE_SECONDS)
    try:
        found = effects(call, probe)
        result = match(found, policy)
    except Undecidable as cause:
        return without_judging("asked", str(cause), policy)
    finally:
        _signal.alarm(0)
        _signal.signal(_signal.SIGALRM, previous)
    return {**result, "effects": found, "policy": policy["version"], "engine": ENGINE}


def without_judging(verdict: str, cause: str, policy: Json) -> Json:
    return {
        "verdict": verdict,
        "cause": cause,
        "matches": [],
        "effects": [],
        "policy": policy.get("version", 0),
        "engine": ENGINE,
    }


def explain(decision: Json, subject: str = "this call") -> str:
    """What Claude and the developer are told. The sender knows our refusals by the first words."""
    if decision["verdict"] == "blocked":
        opening = f"Hookwatch blocked {subject}"
    else:
        opening = f"Hookwatch asks for approval of {subject}"
    if not decision["matches"]:
        return f"{opening}, because it could not be checked: {decision['cause']}."
    strongest = decision["matches"][0]
    lines = [
        f'{opening}, under the rule "{strongest["title"]}" ({strongest["rule"]}).',
        f"Matched: {strongest['excerpt']}",
        f"Reason: {strongest['reason']}",
    ]
    if strongest["safer"]:
        lines.append(f"Safer way: {strongest['safer']}")
    return "\n".join(lines)


def _give_up(signal: int, frame: object) -> None:
    raise Undecidable(f"checking it took more than {DEADLINE_SECONDS} seconds")
