"""Fetch the published policy, and keep the device's policy file and hooks in step with it."""

import json
from pathlib import Path
from typing import Any

from collector.delivery import DeviceError
from collector.delivery.api import Offer, Server
from collector.delivery.settings_file import SettingsFile
from collector.delivery.state import Enrolment, State
from collector.effects.probe import Probe
from collector.effects.repository import names_of
from collector.hooks.policy_file import load_index
from collector.policy.compiler import Entries, compile_entries
from collector.policy.rules import validate_policy
from collector.policy.scope import for_device
from collector.policy.signing import open_envelope

Json = dict[str, Any]


def current_policy(state: State) -> Json | None:
    """The policy that the guard enforces, or None if its file is missing or damaged."""
    try:
        policy: Json = {**json.loads(state.policy_file.read_bytes())}
        validate_policy({key: value for key, value in policy.items() if key != "device"})
    except (FileNotFoundError, TypeError, ValueError):
        return None
    return policy


def current_version(state: State) -> int:
    return standing(state)[0]


def standing(state: State) -> tuple[int, str]:
    """The number of the policy that this device has, and the team for which it was cut."""
    # An index is made only from a policy that was checked, so it saves checking that again.
    policy = load_index(str(state.root)) or current_policy(state) or {"version": 0}
    return policy["version"], policy.get("device", {}).get("team", "")


def accepted(offer: Offer, enrolment: Enrolment) -> Json:
    """The offered policy, if it is genuine, with only the rules that are for this device."""
    try:
        policy: Json = open_envelope(offer.envelope, enrolment.policy_key)
        validate_policy(policy)
    except ValueError as error:
        raise DeviceError(f"The server's policy was refused: {error}.") from None
    return for_device(policy, offer.team, enrolment.allows_commands)


def fetch_policy(state: State, server: Server, wait: int = 0) -> bool:
    """Swap in a newer policy, if there is one within `wait` seconds."""
    offer = server.policy(*standing(state), wait)
    if offer is None:
        return False
    with state.locked("settings"):
        policy = accepted(offer, state.enrolment())
        have, team = standing(state)
        if policy["version"] < have:
            raise DeviceError(
                f"The server's policy {policy['version']} was refused: it is older than {have}."
            )
        if (policy["version"], offer.team) == (have, team):
            return False
        state.save_policy(policy)
    return True


def repository_at(folder: Path) -> list[str]:
    return names_of(Probe(str(folder), str(folder)), str(folder.resolve()))


def wanted_entries(state: State, policy: Json) -> dict[str, Entries]:
    """What each settings file that we keep up to date should hold."""
    enrolment, installation = state.enrolment(), state.installation()
    wanted = dict.fromkeys(enrolment.settings_files, compile_entries(policy, installation))
    for path in map(Path, enrolment.local_files):
        if path.parent.is_dir():  # A project that was deleted is not brought back.
            repository = repository_at(path.parent.parent)
            wanted[str(path)] = compile_entries(policy, installation, repository)
    return wanted


def install_hooks(state: State) -> list[Path]:
    """Give every enrolled settings file the entries of the current policy. Names those changed."""
    with state.locked("settings"):
        policy = current_policy(state)
        if policy is None:
            raise DeviceError(f"{state.policy_file} is missing or damaged. Run `hookwatch sync`.")
        if not load_index(str(state.root)):
            state.save_index(policy)
        changed, failures = [], []
        for path, entries in wanted_entries(state, policy).items():
            try:
                if SettingsFile(path, state).install(*entries):
                    changed.append(Path(path))
            except DeviceError as error:  # One broken file must not leave the others behind.
                failures.append(str(error))
    if failures:
        raise DeviceError("\n".join(failures))
    return changed


def report(state: State, server: Server, problem: str = "") -> None:
    """Tell the server what this device runs, and what keeps it from running more."""
    server.report(
        {
            "policy": current_version(state),
            "allows_commands": state.enrolment().allows_commands,
            "installation": vars(state.installation()),
            "problem": problem,
        }
    )
