"""The only place where the engine looks at the machine. It reads names, and Git's pointers."""

from __future__ import annotations

import os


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

    def is_link(self, path: str) -> bool:
        return os.path.islink(path)

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(folder or "/"))
        except (OSError, ValueError):
            return []

    def repository(self, path: str) -> str:
        """The top of the work tree that holds `path`, or the empty string."""
        while path.strip("/") and not self.exists(f"{path}/.git"):
            path = os.path.dirname(path)
        return path.rstrip("/")

    def branch(self, folder: str) -> str:
        """The branch that is checked out at `folder`, or the empty string."""
        git = _git_folder(self.repository(folder))
        return _first_line(f"{git}/HEAD").partition("ref: refs/heads/")[2]

    def work_trees(self, top: str) -> list[str]:
        """The other work trees of the repository that is checked out at `top`."""
        git = self.resolve(_git_folder(top))
        if os.path.basename(os.path.dirname(git)) == "worktrees":
            git = os.path.dirname(os.path.dirname(git))
        links = [git]
        for name in self.names(f"{git}/worktrees"):
            entry = f"{git}/worktrees/{name}"
            links.append(os.path.join(entry, _first_line(f"{entry}/gitdir")))
        links = [link for link in links if link.endswith("/.git") and self.exists(link)]
        return [tree for link in links if (tree := self.resolve(os.path.dirname(link))) != top]


def _git_folder(top: str) -> str:
    link = _first_line(f"{top}/.git")  # In a linked work tree, `.git` is a file.
    return os.path.join(top, link.removeprefix("gitdir: ")) if link else f"{top}/.git"


def _first_line(path: str) -> str:
    if not os.path.isfile(path):  # Opening a named pipe would wait for ever.
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""
