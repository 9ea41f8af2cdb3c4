"""Fetch the published policy, and keep the device's policy file and hooks in step with it."""

import json
from pathlib import Path
from typing import Any

from collector.delivery import DeviceError
from collector.delivery.api import Server
from collector.delivery.settings_file import SettingsFile
from collector.delivery.state import State
from collector.hooks.policy_file import load_policy
from collector.policy.compiler import compile_hooks
from collector.policy.rules import validate_policy
from collector.policy.signing import open_envelope

Json = dict[str, Any]


def current_policy(state: State) -> Json | None:
    """The policy that the guard enforces, or None if its file is missing or damaged."""
    try:
        policy: Json = json.loads(state.policy_file.read_bytes())
        validate_policy(policy)
    except (FileNotFoundError, ValueError):
        return None
    return policy


def current_version(state: State) -> int:
    policy = current_policy(state)
    return policy["version"] if policy else 0


def checked_policy(envelope: Json, public_key: str) -> Json:
    try:
        policy: Json = open_envelope(envelope, public_key)
        validate_policy(policy)
    except ValueError as error:
        raise DeviceError(f"The server's policy was refused: {error}.") from None
    return policy


def fetch_policy(state: State, server: Server, wait: int = 0) -> bool:
    """Swap in a newer policy, if there is one within `wait` seconds."""
    envelope = server.policy(current_version(state), wait)
    if envelope is None:
        return False
    with state.locked("settings"):
        policy = checked_policy(envelope, state.enrolment().policy_key)
        have = current_version(state)
        if policy["version"] < have:
            raise DeviceError(
                f"The server's policy {policy['version']} was refused: it is older than {have}."
            )
        if policy["version"] == have:
            return False
        state.save_policy(policy)
    return True


def install_hooks(state: State) -> list[Path]:
    """Give every enrolled settings file the hooks of the current policy. Names those changed."""
    with state.locked("settings"):
        policy = current_policy(state)
        if policy is None:
            raise DeviceError(f"{state.policy_file} is missing or damaged. Run `hookwatch sync`.")
        if "keywords" not in load_policy(str(state.root)):
            state.save_index(policy)
        hooks = compile_hooks(policy, state.installation())
        changed, failures = [], []
        for path in state.enrolment().settings_files:
            try:
                if SettingsFile(path, state).install(hooks):
                    changed.append(Path(path))
            except DeviceError as error:  # One broken file must not leave the others behind.
                failures.append(str(error))
    if failures:
        raise DeviceError("\n".join(failures))
    return changed
