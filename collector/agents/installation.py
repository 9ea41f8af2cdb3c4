"""What every agent's settings have in common: the commands that start our hooks, and some types."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from collector import LAUNCHER_NAME, agents
from collector.model import Json

PYTHON_OPTIONS = ("-I", "-S")
ROLES = ("guard", "work", "hold", "collect")


class SettingsError(ValueError):
    """Our entries cannot be merged into a settings file. The message says why."""


class NoAnswer(Exception):
    """The agent's program could not be asked about a settings file. The message says why."""


class Doctor(Protocol):
    """Asks the agent's own program whether it would load a settings file."""

    program: str

    @property
    def version(self) -> str: ...

    def faults(self, data: bytes) -> list[str]:
        """Why it would ignore a file with these contents. Raises `NoAnswer` if it cannot say."""

    def why_ignored(self, data: bytes) -> list[str]:
        """As `faults`, but without an answer it gives the faults that we know of ourselves."""


class Entries(NamedTuple):
    """What we add to one settings file."""

    hooks: Json
    deny: list[str]


class Scope(NamedTuple):
    """One of an agent's settings files, with what it can and cannot enforce."""

    file: str
    can: str
    cannot: str


@dataclass(frozen=True)
class Installation:
    """Where the hooks are on one device."""

    # Our script that finds Python. The first release's devices, which lack it, name Python itself.
    python: str
    state: str
    # Identical commands run once and the project's copy wins, so a project that could guess our
    # arguments could replace the guard with an async copy of itself.
    key: str
    program: str = ""  # The launcher's folder, where that is not `state`.

    @property
    def launcher(self) -> str:
        return f"{self.program or self.state}/{LAUNCHER_NAME}"

    @property
    def scripts(self) -> str:
        return f"{self.program or self.state}/bin"

    def command(self, role: str, agent: str = agents.DEFAULT) -> list[str]:
        name = agents.qualified(role, agent)
        arguments = [*PYTHON_OPTIONS, self.launcher, name, self.state, self.key]
        if self.python != f"{self.scripts}/python":
            return [self.python, *arguments]
        if role in ROLES:
            return [f"{shell_proof(self.scripts)}/{name}", *arguments]
        # systemd refuses to start a program that has a quote in its path.
        return ["/bin/sh", self.python, *arguments]


def shell_proof(folder: str) -> str:
    """A spelling of `folder` under which a program starts both as a path and as a shell command.

    An agent should take `command` as a path. Those that drop `args` hand it to a shell, which
    splits `/Users/A B/bin/guard` at the space. So the path goes on with a second command, as in
    `/Users/A B/bin/ 2>&-;exec '/Users/A B/bin'/guard`, and a link of that name makes it a real
    path too. In a shell, the first command fails without a word and the second is the hook.
    """
    if (quoted := shlex.quote(folder)) == folder or re.fullmatch(r"[\w./-]+", folder):
        return folder
    for closing_quote in ("", "'", '"'):
        with suppress(ValueError):
            shlex.split(first := f"{folder}/{closing_quote}")
            return f"{first} 2>&-;exec {quoted}"
    return folder
