"""The only place where the engine looks at the machine. It reads names, and `.git/HEAD`."""

from __future__ import annotations

import os

from collector.effects.marks import WILDCARDS, has
from collector.shell.patterns import matches


class Probe:
    __slots__ = ("home", "project")

    def __init__(self, home: str, project: str) -> None:
        self.home = self.resolve(home)
        self.project = self.resolve(project)

    def resolve(self, path: str) -> str:
        """The path with its links followed and its `..` taken, as far as it exists."""
        try:
            return os.path.realpath(path)
        except ValueError:  # No file's name has a NUL or a lone surrogate.
            return os.path.normpath(path)

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def expand(self, pattern: str) -> list[str]:
        """The paths that exist for an absolute pattern, as the shell would find them."""
        found = [""]
        for part in pattern.split("/")[1:]:
            if has(part, WILDCARDS):
                found = [f"{folder}/{name}" for folder in found for name in _names(folder, part)]
            else:
                found = [f"{folder}/{part}" for folder in found]
        return [path for path in found if self.exists(path)]

    def repository(self, path: str) -> str:
        """The top of the work tree that holds `path`, or the empty string."""
        while path.strip("/") and not self.exists(f"{path}/.git"):
            path = os.path.dirname(path)
        return path.rstrip("/")

    def branch(self, folder: str) -> str:
        """The branch that is checked out at `folder`, or the empty string."""
        top = self.repository(folder)
        git = f"{top}/.git"
        if link := _first_line(git):  # In a linked work tree, `.git` is a file.
            git = os.path.join(top, link.removeprefix("gitdir: "))
        return _first_line(f"{git}/HEAD").partition("ref: refs/heads/")[2]


def _names(folder: str, pattern: str) -> list[str]:
    try:
        names = sorted(os.listdir(folder or "/"))
    except (OSError, ValueError):
        return []
    visible = names if pattern.startswith(".") else [name for name in names if name[0] != "."]
    return [name for name in visible if matches(pattern, name, WILDCARDS)]


def _first_line(path: str) -> str:
    if not os.path.isfile(path):  # Opening a named pipe would wait for ever.
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""
