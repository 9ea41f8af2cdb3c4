"""Run the project's own programs: with a deadline, with no shell, and with nothing downloaded."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

from collector import agents
from collector.effects.disk.paths import holds
from collector.effects.disk.probe import Probe
from collector.effects.disk.repository import top_of
from collector.tasks.job import Skipped

MOST_OUTPUT = 8 * 1024 * 1024
QUIET = {
    "NO_COLOR": "1",
    "GIT_OPTIONAL_LOCKS": "0",  # The agent may be running git too.
    "GIT_TERMINAL_PROMPT": "0",
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
}
OFFLINE = {"RUSTUP_AUTO_INSTALL": "0", "GOTOOLCHAIN": "local", "GOPROXY": "off"}


def path_outside(folder: str) -> str:
    """PATH, less the places that belong to the project that holds `folder`.

    An activated `.venv`, direnv or a `.` in PATH would let a project supply its own `git`.
    """
    project = os.path.realpath(top_of(Probe("/", folder), folder) or folder)
    places = (each for each in os.get_exec_path() if os.path.isabs(each))
    outside = [each for each in places if not holds(project, os.path.realpath(each))]
    return os.pathsep.join(outside) or os.defpath


class TooSlow(Skipped):
    """A program did not end before its deadline."""


class Completed(NamedTuple):
    status: int
    output: bytes
    errors: bytes

    @property
    def text(self) -> str:
        return (self.output + self.errors).decode(errors="replace")


class Process:
    """Output goes to files, so that a child which outlives the program cannot keep us waiting."""

    def __init__(
        self, command: list[str], folder: str, given: bytes = b"", **variables: str
    ) -> None:
        self.name, self.started = os.path.basename(command[0]), time.monotonic()
        # The hook's environment has the model's key, which these programs must not see.
        private = tuple(each for agent in agents.profiles() for each in agent.CREDENTIAL_PREFIXES)
        inherited = {name: v for name, v in os.environ.items() if not name.startswith(private)}
        self._files = [tempfile.TemporaryFile() for _ in range(3)]  # noqa: SIM115
        self._files[0].write(given)
        self._files[0].seek(0)
        try:
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env=inherited | QUIET | variables,
                stdin=self._files[0],
                stdout=self._files[1],
                stderr=self._files[2],
                start_new_session=True,
            )
        except OSError as error:
            raise Skipped(f"{self.name} could not be started ({error.strerror})") from None
        except ValueError:  # A NUL, or half of a surrogate pair.
            raise Skipped(f"{self.name} cannot be given that name") from None

    def wait(self, seconds: float) -> Completed:
        """`seconds` are counted from the program's start."""
        # The agent ends a hook when the developer interrupts, and the program must go with it.
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            self._child.wait(max(0, self.started + seconds - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise TooSlow(f"{self.name} took more than {seconds:g} s") from None
        finally:
            signal.signal(signal.SIGTERM, previous)
            if self._child.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(self._child.pid, signal.SIGKILL)
                self._child.wait()
        return Completed(self._child.returncode, self._tail(1), self._tail(2))

    def _tail(self, number: int) -> bytes:
        with self._files[number] as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - MOST_OUTPUT))
            return file.read()
