"""`hookwatch upgrade`: install the server's own version, and put its hook code in place.

It runs only when the machine's owner runs it. Nothing that the server sends can start it. The
hooks go on with their own copy of the old code until the new version has been installed and tried.
The installer of 0.2 imports this module to test an environment, so it must not be moved.
"""

import os
import re
import subprocess
import tempfile
from base64 import b64decode
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from collector import __version__, installer
from collector.cli import runtime
from collector.cli.manage import find_installation, manage
from collector.cli.sync import sync
from collector.crypto.signing import WHEEL, BadEnvelope, open_envelope
from collector.device import DeviceError, managed
from collector.device.api import Server, ServerError
from collector.device.state import State
from collector.messages import WheelStatement
from collector.protocol import is_older

ROOTS_VENV = "opt/hookwatch-venv"


class Target(NamedTuple):
    """One person's enrolment, or a managed machine."""

    server: Server
    key: str
    proxy: str
    program: Path  # The folder with the hooks' copy of the code.
    venv: Path  # Where the dashboard's commands install the package.
    extras: tuple[str, ...] = ()
    invitation: str = ""  # Root has no token of its own.
    prefix: Path | None = None  # Only for a managed machine.


class Wheel(NamedTuple):
    version: str
    data: bytes


def upgrade(state: State, prefix: Path) -> int:
    target = _target(state, prefix.absolute())
    # A second upgrade fails instead of waiting, because the first replaces the code that it runs.
    busy = "Another `hookwatch upgrade` is running. Wait for it."
    with State(target.program).locked("upgrade", if_busy=busy) as lock:
        if not (wheel := _newer_wheel(target)):
            # An earlier run may have been cut short after it had installed this version.
            return manage(state, prefix=target.prefix) if target.prefix else sync(state)
        try:
            environment = _install(wheel, target, lock)
        except installer.NotInstalled as error:
            raise DeviceError(f"{error}\nHookwatch {__version__} goes on guarding.") from None
        finish = ("manage", f"--prefix={target.prefix}") if target.prefix else ("sync",)
        if subprocess.run(environment.hookwatch(*finish)).returncode:
            raise DeviceError(
                f"Hookwatch {wheel.version} is installed, but `hookwatch {finish[0]}` did not "
                "finish. Mend what it says above, and run `hookwatch upgrade` again."
            )
    print(f"Upgraded from Hookwatch {__version__} to {wheel.version}.")
    return 0


def _install(wheel: Wheel, target: Target, lock: int) -> installer.Environment:
    if runtime.PACKAGE.resolve().is_relative_to(target.program.resolve() / "versions"):
        # This is the hooks' own copy, which no installer can replace.
        environment = installer.virtual_environment(target.venv, target.proxy)
    else:
        environment = installer.running_environment(runtime.PACKAGE.parent)
    print(f"Installing Hookwatch {wheel.version} in {environment.site}.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"hookwatch-{wheel.version}-py3-none-any.whl")
        file.write_bytes(wheel.data)
        installer.install(environment, file, target.extras, target.proxy, lock)
    return environment


def _target(state: State, prefix: Path) -> Target:
    # sudo may keep the user's home, and root must not take code from a server that a user names.
    is_own = state.is_enrolled and state.enrolment_file.stat().st_uid == os.geteuid()
    installed = managed.of(state) or (None if is_own else find_installation(prefix)[1])
    if not installed:
        own = state.enrolment()
        if not is_own:
            raise DeviceError(f"{state.root} is another user's. Run this as them, without sudo.")
        extras = ("redis",) if own.redis else ()
        return Target(
            Server.of(own), own.trusted_key, own.proxy, state.root, state.root / "venv", extras
        )
    program = Path(installed.program)
    if not os.access(program, os.W_OK):
        raise DeviceError("This machine is managed. Upgrade it with `sudo hookwatch upgrade`.")
    os.umask(0o022)  # Every user runs what is installed.
    prefix = program.parents[1]
    return Target(
        Server(installed.server, "", installed.ca_file, installed.proxy),
        installed.policy_key,
        installed.proxy,
        program,
        prefix / ROOTS_VENV,
        invitation=installed.invitation,
        prefix=prefix,
    )


def _newer_wheel(target: Target) -> Wheel | None:
    """Fetch and verify the server's wheel. If it has no newer one, print why and return None."""
    try:
        answer = target.server.wheel(target.invitation)
    except ServerError as error:
        if error.status != 404:
            raise
        print(f"The server is too old to offer an upgrade, so Hookwatch {__version__} stays.")
        return None
    try:
        statement: WheelStatement = open_envelope(answer["statement"], target.key, WHEEL)
    except BadEnvelope as error:
        raise DeviceError(f"The server's wheel was refused: {error}.") from None
    version = statement["version"]
    if is_older(version, __version__):
        print(f"The server runs the older Hookwatch {version}, so {__version__} stays.")
        return None
    if not is_older(__version__, version):
        print(f"Hookwatch {__version__} is the server's version.")
        return None
    try:
        data = b64decode(answer["wheel"])
    except (KeyError, TypeError, ValueError):
        data = b""
    if sha256(data).hexdigest() != statement["sha256"] or not re.fullmatch(r"[\w.]+", version):
        raise DeviceError("The server's wheel was refused: it is not the one that was signed.")
    return Wheel(version, data)
