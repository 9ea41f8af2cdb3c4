"""`hookwatch check`."""

import os
from typing import Any

from collector.delivery import DeviceError
from collector.delivery.state import State
from collector.delivery.updates import current_policy
from collector.hooks.decision import decide
from collector.hooks.guard import probe_for
from collector.policy.descriptions import describe_effect, printable
from collector.policy.packs import default_policy

Json = dict[str, Any]


def bash_call(command: str, folder: str) -> Json:
    return {
        "hook_event_name": "PreToolUse",
        "cwd": folder,
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }


def enforced_policy(state: State) -> Json:
    policy = current_policy(state)
    if policy is None:
        fate = "go unchecked" if state.fails_open.exists() else "are blocked"
        raise DeviceError(
            f"The policy file is missing or damaged, so calls {fate}. Run `hookwatch sync`."
        )
    return policy


def check(state: State, command: str) -> int:
    """Judge `command` as if Claude ran it in this folder. Nothing is run or recorded."""
    policy = enforced_policy(state) if state.is_enrolled else default_policy()
    here = os.getcwd()
    decision = decide(bash_call(command, here), policy, probe_for(str(state.root), here))
    source = f"policy {policy['version']}" if policy["version"] else "the built-in rules"
    print(f"{decision['verdict']}, under {source}")
    if "cause" in decision:
        print(f"  It could not be checked: {decision['cause']}.")
    for match in decision["matches"]:
        print(f"  Rule:      {match['title']} ({match['rule']}, {match['severity']})")
        if "would" in match:
            print(f"  Monitored: enforced, it would {match['would']}")
        print(f"  Matched:   {printable(match['excerpt'])}")
        print(f"  Reason:    {match['reason']}")
        if match["safer"]:
            print(f"  Safer way: {match['safer']}")
    lines = dict.fromkeys(filter(None, map(describe_effect, decision["effects"])))
    for at, line in enumerate(lines):
        print(f"  {'' if at else 'Effects:':11}{line}")
    return 1 if decision["verdict"] in ("blocked", "asked") else 0
