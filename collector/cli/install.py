"""`hookwatch install`: put the policy's entries in another of Claude Code's settings files."""

import os
import shlex
from pathlib import Path

from collector.agents.claude.settings import compiler, files, merging
from collector.agents.claude.settings.scopes import SCOPES
from collector.device import DeviceError
from collector.device.health import client
from collector.device.health.switches import MANAGED_FOLDER
from collector.device.state import State, write_atomically
from collector.device.updates import settings_sync
from collector.device.updates.active_policy import enforced_policy
from collector.device.updates.settings_file import SettingsFile


def path_of(scope: str, folder: Path | None) -> Path:
    if scope == "user":
        return folder.absolute() / "settings.json" if folder else client.user_settings_path()
    if scope == "managed":
        return Path(folder or MANAGED_FOLDER).absolute() / SCOPES[scope].file
    project = (folder or Path()).resolve()
    if not project.is_dir():
        raise DeviceError(f"{project} is not a folder. Name the project's, or run this in it.")
    if project / ".claude" in (Path.home().resolve() / ".claude", path_of("user", None).parent):
        raise DeviceError(f"{project} holds your user settings. Run this in a project's folder.")
    return project / SCOPES[scope].file


def install(state: State, scope: str, folder: Path | None) -> int:
    if state.enrolment().program and scope != "project":
        raise DeviceError("This machine is managed, so its hooks are already in every project.")
    path, policy = path_of(scope, folder), enforced_policy(state)
    if scope == "managed":
        return _install_managed(state, path)
    file = SettingsFile(path, state, is_shared=scope == "project")
    if scope == "project":
        entries = compiler.compile_shared(policy, settings_sync.repository_at(path.parent.parent))
        changed = file.install(*entries)
        print(f"{path} {'now has' if changed else 'already has'} all that can be shared.")
        for rule in policy["rules"]:
            if rule["enabled"] and (why := compiler.why_not_shared(rule)):
                print(f"Left out: {rule['title']}, because {why}.")
        print("Commit it. It does not follow the policy: run this again after a change.")
    else:
        file.read_loadable()
        file.check_writable()
        path.parent.mkdir(parents=True, exist_ok=True)
        remember(state, scope, path, is_kept=True)
        settings_sync.install_hooks(state)
        print(f"{path} now follows the policy. It names this machine's paths: keep it out of git.")
    for title in policy.get("device", {}).get("skipped", ()):
        print(f"Left out: {title}, because this device was enrolled without --allow-commands.")
    return 0


def remember(state: State, scope: str, path: Path, *, is_kept: bool) -> None:
    """Add a file to those that the device looks after, or take it off the list."""
    with state.locked("settings"):
        enrolment = state.enrolment()

        def listed(paths: list[str], of_scope: str) -> list[str]:
            others = set(paths) - {str(path)}
            return sorted(others | {str(path)} if is_kept and scope == of_scope else others)

        state.change_enrolment(
            settings_files=listed(enrolment.settings_files, "user"),
            local_files=listed(enrolment.local_files, "local"),
            managed_files=listed(enrolment.managed_files, "managed"),
        )


def managed_bytes(state: State) -> bytes:
    entries = compiler.compile_entries(enforced_policy(state), state.installation())
    return files.serialise(merging.with_ours({}, *entries), like=b"")


def _install_managed(state: State, path: Path) -> int:
    """The file is all ours. Root writes it, so that nothing in ~/.hookwatch comes to be root's."""
    remember(state, "managed", path, is_kept=True)
    print("It names this user's hooks, so it would block any other user of this machine.")
    print("For a machine with several users, see `hookwatch manage`.")
    if os.access(next(folder for folder in path.parents if folder.exists()), os.W_OK):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, managed_bytes(state), 0o644)
        print(f"Wrote {path}. It does not follow the policy: run this again after a change.")
        return 0
    write_atomically(staged := state.root / "managed-settings.json", managed_bytes(state))
    print("Only root can write there. To finish, run:")
    print(f"  {shlex.join(['sudo', 'mkdir', '-p', str(path.parent)])}")
    print(f"  {shlex.join(['sudo', 'install', '-m', '644', str(staged), str(path)])}")
    return 1
