"""Keep the hooks in each enrolled settings file in step with the policy."""

from pathlib import Path
from typing import Any

from collector.agents.claude.settings.compiler import compile_entries
from collector.agents.installation import Entries
from collector.device import DeviceError
from collector.device.health import history
from collector.device.state import State
from collector.device.updates.active_policy import current_policy
from collector.device.updates.settings_file import SettingsFile
from collector.effects.disk.probe import Probe
from collector.effects.disk.repository import names_of
from collector.hooks.policy_file import load_index

Json = dict[str, Any]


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
                file = SettingsFile(path, state)
                was_tampered = path in state.enrolment().settings_files and file.is_tampered()
                if file.install(*entries):
                    changed.append(Path(path))
                    if was_tampered:
                        said = f"Our hooks in {path} were removed or changed, and are restored."
                        history.tell(state, "hooks-removed", said)
            except DeviceError as error:  # One broken file must not leave the others behind.
                failures.append(str(error))
    if failures:
        raise DeviceError("\n".join(failures))
    return changed
