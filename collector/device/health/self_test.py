"""Run the installed guard as the client would, and compare its answers with the policy's."""

import json
import subprocess
import time
from typing import Any

from collector import agents
from collector.agents.claude.settings.compiler import GUARD_TIMEOUT_SECONDS
from collector.device import DeviceError
from collector.device.state import State
from collector.effects.calls import effects
from collector.effects.disk.probe import Probe
from collector.hooks.guard import DRY_RUN
from collector.policy.applicability import in_force
from collector.policy.match import match

Json = dict[str, Any]

COMMANDS = ("cat .env", "ls")
VERDICTS = {"deny": "blocked", "ask": "asked"}


def bash_call(command: str, folder: str) -> Json:
    return {
        "hook_event_name": "PreToolUse",
        "cwd": folder,
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }


def try_guard(state: State, policy: Json) -> list[str]:
    """What became of each command. Raises `DeviceError` if that is not what the policy says."""
    home, findings = str(state.root.parent), []
    for command in COMMANDS:
        call = bash_call(command, home)
        # Not through `decide`, whose deadline is a signal that only the main thread can set.
        verdict = match(
            effects(agents.read(call), Probe(home, home)), in_force(policy, [], time.time())
        )["verdict"]
        expected = verdict if verdict in VERDICTS.values() else "let through"
        answered = _run_guard(state, call)
        if answered != expected:
            raise DeviceError(f"`{command}` is {answered}, but should be {expected}.")
        findings.append(f"`{command}` is {answered}")
    return findings


def _run_guard(state: State, call: Json) -> str:
    try:
        done = subprocess.run(
            [*state.installation().command("guard"), DRY_RUN],
            input=json.dumps(call),
            env={"HOME": call["cwd"]},
            capture_output=True,
            text=True,
            timeout=GUARD_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise DeviceError(f"It cannot be run ({error}).") from None
    if done.returncode:
        raise DeviceError(f"The installed hook code fails with status {done.returncode}.")
    try:
        decision = json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"]
        return VERDICTS[decision]
    except (ValueError, KeyError, TypeError):
        return "let through"  # The client runs the call on any answer that it does not understand.
