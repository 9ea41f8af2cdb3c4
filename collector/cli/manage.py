"""`hookwatch manage`: as root, install the program and its hooks for every user of a machine."""

import json
import os
import secrets
import shlex
import shutil
import stat
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from collector.cli import route, runtime
from collector.cli.install import MANAGED_FOLDER, path_of
from collector.delivery import DeviceError, managed, updates
from collector.delivery.api import Offer, Server
from collector.delivery.managed import Managed
from collector.delivery.state import Enrolment, State, write_atomically
from collector.policy import compiler, merging, settings

PROGRAM, SPOOLS, COMMAND = "opt/hookwatch", "var/lib/hookwatch", "usr/local/bin/hookwatch"


def manage(
    _: State, url: str | None, token: str | None, prefix: Path, remove: bool, **options: Any
) -> int:
    prefix = prefix.absolute()
    if prefix == Path("/") and os.geteuid():
        raise DeviceError("Only root can manage a machine. Run this with sudo.")
    os.umask(0o022)
    spools = prefix / SPOOLS
    earlier = managed.read_in(spools)
    if remove:
        return _remove(prefix, earlier)
    if url and token:
        chosen = _chosen(prefix, earlier, url, token, **options)
    elif earlier and not url:
        chosen = replace(earlier, python=runtime.base_python())
    else:
        raise DeviceError("Give the server's address and a reusable invitation.")

    answer = Server(chosen.server, "", chosen.ca_file, chosen.proxy).preview(chosen.invitation)
    if token and answer.get("is_used"):
        raise DeviceError("That token has been used up, so it would enrol no one. Ask for another.")
    chosen = replace(chosen, policy_key=chosen.policy_key or answer["policy_key"])
    nobody = Enrolment(
        "", "", "", chosen.policy_key, "", "", [], allows_commands=chosen.allows_commands
    )
    policy = updates.accepted(Offer(answer["policy"], str(answer.get("team", ""))), nobody)
    installation = chosen.installation(spools)
    entries = compiler.compile_entries(policy, installation)

    Path(chosen.program).mkdir(parents=True, exist_ok=True)
    runtime.ensure(State(chosen.program))
    spools.mkdir(parents=True, exist_ok=True)
    spools.chmod(0o1777)  # As /tmp: each user adds a folder, and can remove no one else's.
    _write(spools / "policy.json", json.dumps(policy).encode())
    _write(
        spools / managed.FILE_NAME,
        json.dumps({"v": managed.MANAGED_VERSION, **asdict(chosen)}).encode(),
    )
    _write(
        prefix / COMMAND,
        f'#!/bin/sh\nexec {shlex.join(installation.command("cli"))} "$@"\n'.encode(),
        0o755,
    )
    _write(
        Path(chosen.settings_file), settings.serialise(merging.with_ours({}, *entries), like=b"")
    )

    print(f"Policy {policy['version']} now guards every user, through {chosen.settings_file}.")
    print("Each user is enrolled when their first hook fires.")
    python = Path(chosen.python).resolve()
    if any(not path.stat().st_mode & stat.S_IXOTH for path in (python, *python.parents)):
        print(
            f"Warning: other users cannot run {python}, so their hooks will fail.", file=sys.stderr
        )
    return 0


def _chosen(
    prefix: Path,
    earlier: Managed | None,
    url: str,
    token: str,
    *,
    person: str,
    proxy: str | None,
    ca_file: str | None,
    allow_commands: bool,
) -> Managed:
    url = route.server_url(url)
    through = route.proxy_for(url, proxy, earlier.proxy if earlier else "")
    if "@" in through and not proxy and through != (earlier and earlier.proxy):
        raise DeviceError("Every user could read this proxy's login. To accept that, give --proxy.")
    return Managed(
        server=url,
        invitation=token.strip(),
        policy_key="",
        python=runtime.base_python(),
        hook_key=earlier.hook_key if earlier else secrets.token_hex(8),
        program=str(prefix / PROGRAM),
        settings_file=str(path_of("managed", prefix / MANAGED_FOLDER.lstrip("/"))),
        person=person,
        ca_file=route.authority(ca_file, earlier.ca_file if earlier else ""),
        proxy=through,
        client=shutil.which("claude") or "",
        allows_commands=allow_commands,
    )


def _write(path: Path, data: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data, mode)


def _remove(prefix: Path, installed: Managed | None) -> int:
    if not installed:
        raise DeviceError("This machine is not managed.")
    spools = prefix / SPOOLS
    Path(installed.settings_file).unlink(missing_ok=True)
    command = [*installed.installation(spools).command("cli"), "uninstall"]
    for folder in spools.glob("[0-9]*"):  # As each user, because their folder is theirs to fill.
        owner = folder.lstat()
        if owner.st_uid == os.geteuid():
            subprocess.run(command, cwd="/", env={})
        elif not os.geteuid():
            subprocess.run(
                command, cwd="/", env={}, user=owner.st_uid, group=owner.st_gid, extra_groups=[]
            )
    runtime.remove(State(installed.program))
    for path in (prefix / COMMAND, spools / managed.FILE_NAME):
        path.unlink(missing_ok=True)
    print(f"Once Claude Code has been restarted, {installed.program} and {spools} can be deleted.")
    return 0
