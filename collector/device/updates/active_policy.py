"""The policy that this device enforces now."""

import json
from typing import Any

from collector.device import DeviceError
from collector.device.state import State
from collector.hooks.policy_file import load_index
from collector.policy.compatibility import older_policies
from collector.policy.schema import validate_enforceable
from collector.redaction.levels import COMMANDS, METADATA

Json = dict[str, Any]


def current_policy(state: State) -> Json | None:
    """The policy that the guard enforces, or None if its file is missing or damaged."""
    try:
        policy: Json = {**json.loads(state.policy_file.read_bytes())}
        validate_enforceable({key: value for key, value in policy.items() if key != "device"})
    except (FileNotFoundError, TypeError, ValueError):
        return None
    return older_policies.upgraded(policy)


def enforced_policy(state: State) -> Json:
    policy = current_policy(state)
    if policy is None:
        fate = "go unchecked" if state.fails_open.exists() else "are blocked"
        raise DeviceError(
            f"The policy file is missing or damaged, so calls {fate}. Run `hookwatch sync`."
        )
    return policy


def _settings(state: State) -> Json | None:
    """An index is made only from a policy that was checked, so it saves checking that again."""
    index = load_index(str(state.root))
    return dict(index["settings"]) if index else current_policy(state)


def level(state: State) -> str:
    """How much is captured. With no policy to say, it is the least."""
    policy = _settings(state) or {"capture": METADATA}
    return str(policy.get("capture", COMMANDS))


def current_version(state: State) -> int:
    return standing(state)[0]


def standing(state: State) -> tuple[int, str]:
    """The number of the policy that this device has, and the team for which it was cut."""
    policy = _settings(state) or {"version": 0}
    return policy["version"], policy.get("device", {}).get("team", "")
