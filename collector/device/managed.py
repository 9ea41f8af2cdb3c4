"""A user's part in a managed installation, whose program and settings belong to root."""

import json
import os
import platform
import pwd
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from collector import agents
from collector.agents.installation import Installation
from collector.device import DeviceError
from collector.device.state import State
from collector.messages import DeviceFacts

MANAGED_VERSION = 1
# A server on the same machine has /opt/hookwatch and /var/lib/hookwatch.
PROGRAM, SPOOLS = "opt/hookwatch-device", "var/lib/hookwatch-device"
FILE_NAME = "managed.json"  # Beside the users' folders.


@dataclass(frozen=True)
class Managed:
    server: str
    invitation: str
    policy_key: str
    python: str
    hook_key: str
    program: str
    settings_file: str
    person: str = ""
    ca_file: str = ""
    proxy: str = ""
    client: str = ""
    allows_commands: bool = False
    former_keys: list[str] = field(default_factory=list)  # The same server's, before a rotation.

    def installation(self, spools: Path) -> Installation:
        return Installation(self.python, f"{spools}/", self.hook_key, self.program)


def read_in(spools: Path) -> Managed | None:
    try:
        if (spools / FILE_NAME).lstat().st_uid not in (0, spools.stat().st_uid):
            return None  # Anyone can add a file there.
        fields = json.loads((spools / FILE_NAME).read_bytes())
    except FileNotFoundError:
        return None
    if fields.pop("v") != MANAGED_VERSION:
        raise DeviceError("A newer Hookwatch manages this machine. Upgrade this one.")
    return Managed(**fields)


def user_folders(spools: Path) -> list[Path]:
    return [path for path in spools.iterdir() if path.name == str(path.lstat().st_uid)]


def run_as_owner(folder: Path, command: list[str]) -> None:
    """A user controls what is in their folder, so root works there only with that user's rights."""
    owner = folder.lstat()
    if owner.st_uid == os.geteuid():
        subprocess.run(command, cwd="/", env={})
    elif not os.geteuid():
        user, group = owner.st_uid, owner.st_gid
        subprocess.run(command, cwd="/", env={}, user=user, group=group, extra_groups=[])


def of(state: State) -> Managed | None:
    return read_in(state.managed_spools) if state.config_link.is_symlink() else None


def watched_files(state: State) -> list[Path]:
    """When root runs `hookwatch manage` again, a sender must end: the server may have changed."""
    return [state.managed_spools / FILE_NAME] if state.config_link.is_symlink() else []


def facts(managed: Managed) -> DeviceFacts:
    login = str(os.getuid())
    with suppress(KeyError):
        login = pwd.getpwuid(os.getuid()).pw_name
    name = f"{platform.node()} ({login})"[-100:]
    return {"name": name, "person": managed.person, "login": login}


def is_in_place(state: State) -> bool:
    return agents.local(state.agent).holds_guard(state.enrolment().managed_files[0])
