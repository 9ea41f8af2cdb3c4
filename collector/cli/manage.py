"""`hookwatch manage`: as root, install the program and its hooks for every user of a machine."""

import json
import os
import secrets
import shlex
import stat
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from collector import agents
from collector.cli import connection, relocation, runtime
from collector.cli.install import managed_bytes, path_of
from collector.crypto.signing import latest_key
from collector.device import DeviceError, managed
from collector.device.api import Offer, Server
from collector.device.health import client
from collector.device.managed import PROGRAM, SPOOLS, Managed
from collector.device.state import State, write_with_folders
from collector.device.updates import active_policy, policies
from collector.messages import Envelope
from collector.model import DevicePolicy

COMMAND = "usr/local/bin/hookwatch"


def manage(
    state: State,
    url: str | None = None,
    token: str | None = None,
    *,
    prefix: Path,
    remove: bool = False,
    person: str = "",
    proxy: str | None = None,
    ca_file: str | None = None,
    allow_commands: bool = False,
) -> int:
    prefix = prefix.absolute()
    if prefix == Path("/") and os.geteuid():
        raise DeviceError("Only root can manage a machine. Run this with sudo.")
    os.umask(0o022)
    found_in, earlier = find_installation(prefix)
    if remove:
        return _remove(state, prefix, found_in, earlier)
    if url and token:
        url, folder = connection.server_url(url), agents.local(state.agent).MANAGED_FOLDER
        chosen = Managed(
            server=url,
            invitation=token.strip(),
            policy_key="",
            python="",
            hook_key=earlier.hook_key if earlier else secrets.token_hex(8),
            program=str(prefix / PROGRAM),
            settings_file=str(path_of(state, "managed", prefix / folder.lstrip("/"))),
            person=person,
            proxy=_shared_proxy(url, proxy, earlier.proxy if earlier else ""),
            ca_file=connection.authority(ca_file, earlier.ca_file if earlier else ""),
            client=client.on_path(state),
            allows_commands=allow_commands,
        )
    elif earlier and not url:
        chosen = replace(earlier, program=str(prefix / PROGRAM))
    else:
        raise DeviceError("Give the server's address and a reusable invitation.")

    answer = Server(chosen.server, "", chosen.ca_file, chosen.proxy).preview(chosen.invitation)
    if token and answer.get("is_used"):
        raise DeviceError("That token has been used up, so it would enrol no one. Ask for another.")
    chosen = replace(chosen, policy_key=chosen.policy_key or answer["policy_key"])
    had = None
    if earlier and _is_same_server(earlier, chosen, answer["policy"]):
        had = active_policy.current_policy(State(found_in))
        former_keys = {*earlier.former_keys, earlier.policy_key} - {chosen.policy_key}
        chosen = replace(chosen, former_keys=sorted(former_keys))
    offer = Offer(answer["policy"], str(answer.get("team", "")))
    policy = policies.accepted(offer, chosen.policy_key, chosen.allows_commands, had)

    _install(state, prefix, chosen, policy)
    return 0


def _install(state: State, prefix: Path, chosen: Managed, policy: DevicePolicy) -> None:
    spools, (found_in, earlier) = prefix / SPOOLS, find_installation(prefix)
    program = State(chosen.program)
    program.root.mkdir(parents=True, exist_ok=True)
    runtime.ensure(program, spools=spools)
    chosen = replace(chosen, python=runtime.hook_python(program))
    installation = chosen.installation(spools)
    settings = managed_bytes(state, policy, installation)
    spools.mkdir(parents=True, exist_ok=True)
    spools.chmod(0o1777)  # As /tmp: each user adds a folder, and can remove no one else's.
    write_with_folders(spools / "policy.json", json.dumps(policy).encode(), 0o644)
    fields = {"v": managed.MANAGED_VERSION, **asdict(chosen)}
    write_with_folders(spools / managed.FILE_NAME, json.dumps(fields).encode(), 0o644)
    if earlier and found_in != spools:
        relocation.move(found_in, Path(earlier.program), installation)
    script = f'#!/bin/sh\nexec {shlex.join(installation.command("cli"))} "$@"\n'
    write_with_folders(prefix / COMMAND, script.encode(), 0o755)
    write_with_folders(Path(chosen.settings_file), settings, 0o644)

    print(f"Policy {policy['version']} now guards every user, through {chosen.settings_file}.")
    print("Each user is enrolled when their first hook fires.")
    python = Path(runtime.base_python()).resolve()
    if any(not path.stat().st_mode & stat.S_IXOTH for path in (python, *python.parents)):
        warning = f"Warning: other users cannot run {python}, so their hooks need another."
        print(warning, file=sys.stderr)


def find_installation(prefix: Path) -> tuple[Path, Managed | None]:
    """The folder that has the users' folders, and the installation, if there is one."""
    with suppress(PermissionError):  # Then the folder is a server's.
        if old := managed.read_in(prefix / relocation.OLD_SPOOLS):
            return prefix / relocation.OLD_SPOOLS, old
    return prefix / SPOOLS, managed.read_in(prefix / SPOOLS)


def _is_same_server(earlier: Managed, chosen: Managed, envelope: Envelope) -> bool:
    """Compare keys, allowing for a rotation. With the same server, users keep their devices."""
    return chosen.policy_key in (earlier.policy_key, latest_key(envelope, earlier.policy_key))


def _shared_proxy(url: str, typed: str | None, earlier: str) -> str:
    proxy = connection.proxy_for(url, typed, earlier)
    if "@" in proxy and not typed and proxy != earlier:
        raise DeviceError("Every user could read this proxy's login. To accept that, give --proxy.")
    return proxy


def _remove(state: State, prefix: Path, spools: Path, found: Managed | None) -> int:
    if not found:
        raise DeviceError("This machine is not managed.")
    Path(found.settings_file).unlink(missing_ok=True)
    for folder in managed.user_folders(spools):
        managed.run_as_owner(folder, [*found.installation(spools).command("cli"), "uninstall"])
    (prefix / COMMAND).unlink(missing_ok=True)
    if spools != prefix / SPOOLS:
        relocation.vacate(spools, Path(found.program))
        print(f"Hookwatch's hooks are removed. {found.program} and {spools} may hold a server.")
        return 0
    runtime.remove(State(found.program))
    (spools / managed.FILE_NAME).unlink()
    folders = f"{found.program} and {spools}"
    print(f"Once {state.product_name} has been restarted, {folders} can be deleted.")
    return 0
