"""A systemd or launchd timer that starts the sender, so that checks go on when no hook fires."""

import os
import plistlib
import pwd
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from collector.device import DeviceError, managed
from collector.device.state import State, write_atomically, write_with_folders

MINUTES = 5
UNIT, LABEL = "hookwatch-check", "hookwatch.check"
MANAGED_SPOOLS = Path("/", managed.SPOOLS)


class Commands(NamedTuple):
    """The service manager's program, and its arguments for each step."""

    program: str
    prepare: list[list[str]]  # These may fail, as they do when there is nothing to replace.
    start: list[str]
    confirm: list[str]
    stop: list[str]


def files(home: Path, command: list[str], system: str = sys.platform) -> dict[Path, bytes]:
    if system == "darwin":
        job = {
            "Label": LABEL,
            "ProgramArguments": command,
            "StartInterval": 60 * MINUTES,
            "RunAtLoad": True,
        }
        return {home / f"Library/LaunchAgents/{LABEL}.plist": plistlib.dumps(job)}
    about = "[Unit]\nDescription=Check that the hooks of Hookwatch are in place\n\n"
    units = {
        "service": f"[Service]\nExecStart={' '.join(map(_quoted, command))}\n",
        "timer": f"[Timer]\nOnActiveSec=1min\nOnUnitInactiveSec={MINUTES}min\n\n"
        "[Install]\nWantedBy=timers.target\n",
    }
    folder = home / ".config/systemd/user"
    return {folder / f"{UNIT}.{kind}": (about + text).encode() for kind, text in units.items()}


def commands(home: Path, system: str = sys.platform) -> Commands:
    if system == "darwin":
        [file], domain = files(home, [], system), f"gui/{os.getuid()}"
        job = f"{domain}/{LABEL}"
        return Commands(
            "launchctl",
            prepare=[["bootout", job], ["enable", job]],
            start=["bootstrap", domain, str(file)],
            confirm=["print", job],
            stop=["bootout", job],
        )
    return Commands(
        "systemctl",
        prepare=[["--user", "daemon-reload"]],
        start=["--user", "enable", "--now", f"{UNIT}.timer"],
        confirm=["--user", "is-active", f"{UNIT}.timer"],
        stop=["--user", "disable", "--now", f"{UNIT}.timer"],
    )


def is_on(state: State) -> bool:
    """Whether the timer was running when the service manager was last asked."""
    # The first release left an empty file, whatever the service manager had said.
    with suppress(FileNotFoundError):
        return bool(state.timer_file.read_bytes())
    return False


def written(state: State) -> list[Path]:
    return [path for path in files(_home_of(state), []) if path.exists()]


def is_running(state: State) -> bool:
    """Ask the service manager now."""
    home = _home_of(state)
    try:
        _run(home, commands(home).confirm)
    except DeviceError:
        return False
    return True


def turn_on(state: State) -> None:
    """Raises `DeviceError` unless the service manager confirms that it has the timer."""
    home = _home_of(state)
    steps = commands(home)
    with state.locked("timer"):
        state.timer_file.unlink(missing_ok=True)
        for path, data in files(home, state.installation().command("run")).items():
            write_with_folders(path, data)
        for arguments in steps.prepare:
            with suppress(DeviceError):
                _run(home, arguments)
        _run(home, steps.start)
        _run(home, steps.confirm)
        write_atomically(state.timer_file, b'{"v": 1}')


def turn_off(state: State) -> None:
    home = _home_of(state)
    with state.locked("timer"):
        if paths := written(state):
            with suppress(DeviceError):  # The service manager may never have loaded it.
                _run(home, commands(home).stop)
        for path in (*paths, state.timer_file):
            path.unlink(missing_ok=True)


def refresh(state: State) -> bool:
    """Restart a wanted timer that is not running or is out of date. Return whether it did."""
    home = _home_of(state)
    # launchd would end this very process on being told to replace the job.
    is_launchd_job = os.environ.get("XPC_SERVICE_NAME") == LABEL
    if not state.enrolment().wants_timer or is_launchd_job:
        return False
    try:
        manager(home)
    except DeviceError:
        return False
    wanted = files(home, state.installation().command("run"))
    is_current = all(path.exists() and path.read_bytes() == data for path, data in wanted.items())
    if is_current and is_on(state) and is_running(state):
        return False
    turn_on(state)
    return True


def manager(home: Path) -> tuple[str, dict[str, str]]:
    """The service manager's program for `home`, and the environment to run it in.

    The system's manager serves the account, whatever $HOME says. So any other home, such as a
    test's or the demo's, is refused the system's program, and never given the manager's address.
    """
    name = commands(home).program
    if not (program := shutil.which(name)):
        raise DeviceError(f"this machine has no `{name}`")
    environment = {"HOME": str(home), "PATH": os.environ.get("PATH", os.defpath)}
    if home.resolve() == _account_home():
        runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
        return program, {**os.environ, **environment, "XDG_RUNTIME_DIR": runtime}
    if (systems := shutil.which(name, path=os.defpath)) and os.path.samefile(program, systems):
        raise DeviceError(f"{home} is not this account's own home")
    return program, environment


def _run(home: Path, arguments: list[str]) -> None:
    command = shlex.join([commands(home).program, *arguments])
    try:
        program, environment = manager(home)
        done = subprocess.run(
            [program, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=30,
        )
    except (DeviceError, OSError, subprocess.TimeoutExpired) as error:
        raise DeviceError(f"`{command}` could not be run: {error}.") from None
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).split())[:300] or f"status {done.returncode}"
        raise DeviceError(f"`{command}` failed: {said.rstrip('.')}.")


def _home_of(state: State) -> Path:
    """A managed installation keeps each user's state outside their home."""
    is_managed = state.root.parent == MANAGED_SPOOLS / str(os.getuid())
    return (is_managed and _account_home()) or state.root.parent


def _account_home() -> Path | None:
    try:
        return Path(pwd.getpwuid(os.getuid()).pw_dir).resolve()
    except KeyError:
        return None


def _quoted(word: str) -> str:
    """Quote a word as systemd.syntax(7) and systemd.service(5) describe."""
    for special, spelled in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%"), ("$", "$$")):
        word = word.replace(special, spelled)
    return f'"{word}"'
