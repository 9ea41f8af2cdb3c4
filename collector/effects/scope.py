"""What a shell knows at one point of a script: its variables, functions and folder."""

from __future__ import annotations

import os

from collector.effects.text.limits import LONGEST_PATH
from collector.effects.text.marks import SOME, UNKNOWN, WILDCARDS, has

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.disk.places import Places
    from collector.shell.syntax import Command

# The shell's own state is kept under names that no script can assign, unlike PWD.
FOLDER = "<folder>"
STAYED = "<stayed>"  # Where the shell still is, if the last `cd` found no folder.
LEFT = "<left>"  # The `exit`, `return` or `continue` that this branch has reached.
STRICT = "<set -e>"
WHERE = "<where>"  # The hosts, clusters and environments that commands are aimed at.


class Scope:
    """A child sees its parent's variables, and changes only its own."""

    __slots__ = ("exported", "functions", "is_new_shell", "is_zsh", "parent", "places", "variables")

    def __init__(self, parent: Scope | None, is_new_shell: bool = False) -> None:
        self.parent = parent
        self.is_new_shell = is_new_shell
        self.is_zsh: bool = parent is not None and parent.is_zsh and not is_new_shell
        self.variables: dict[str, list[str]] = {}
        self.functions: dict[str, Command] = parent.functions if parent else {}
        self.exported: set[str] = parent.exported if parent else {FOLDER, "PWD", WHERE}
        if parent:
            self.places: Places = parent.places

    @classmethod
    def logged_in(cls, places: Places, folder: str) -> Scope:
        """A fresh shell on the machine that `places` is the disk of."""
        scope, home = cls(None), places.probe.home
        scope.places = places
        scope.enter(folder)
        scope.assign(WHERE)
        # On macOS, TMPDIR ends with a slash, and scripts rely on that.
        for name, value in (("HOME", home), ("USER", os.path.basename(home)), ("TMPDIR", "/tmp/")):
            scope.export(name, value)
        return scope

    def holder(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = None if scope.is_new_shell and name not in self.exported else scope.parent
        return scope

    def items(self, name: str) -> list[str]:
        """The elements of a variable. One that the script did not set could hold anything."""
        holder = self.holder(name)
        return holder.variables[name] if holder else [UNKNOWN]

    def if_set(self, name: str) -> list[str]:
        """The value that the script gave a variable, or nothing."""
        return self.items(name)[:1] if self.holder(name) else []

    def get(self, name: str) -> str:
        return "".join(self.items(name)[:1])

    def assign(self, name: str, *items: str) -> None:
        self.variables[name] = list(items)

    def extend(self, name: str, items: list[str]) -> None:
        if name not in self.variables:
            self.assign(name, *self.items(name))
        self.variables[name] += items

    def define(self, functions: dict[str, Command]) -> None:
        if self.parent and self.functions is self.parent.functions:
            self.functions = dict(self.functions)
        self.functions |= functions

    def take(self, name: str) -> str:
        """Remove and give a value that was set in this very scope."""
        return "".join(self.variables.pop(name, ()))

    def export(self, name: str, value: str) -> None:
        self.assign(name, value)
        self.exported.add(name)

    @property
    def folder(self) -> str:
        return self.get(FOLDER)

    def enter(self, folder: str) -> None:
        folder = folder if len(folder) <= LONGEST_PATH else UNKNOWN
        self.assign("OLDPWD", self.folder)
        self.assign(FOLDER, folder)
        self.assign("PWD", folder)

    def aim_at(self, names: list[str]) -> None:
        self.assign(WHERE, *dict.fromkeys(self.items(WHERE) + names))

    def merge(self, branches: list[Scope]) -> None:
        """Take over from the children of which one ran, and keep what they have in common."""
        for branch in branches:
            branch.take(STAYED)
        branches = [branch for branch in branches if LEFT not in branch.variables] or branches
        outcomes: dict[str, list[list[str]]] = {}
        inherited = self.functions
        for branch in branches:
            if branch.functions is not inherited:
                self.define(branch.functions)
            for name, items in branch.variables.items():
                outcomes.setdefault(name, []).append(items)
        for name, values in outcomes.items():
            if len(values) < len(branches):
                values.append(self.items(name))
            if all(items == values[0] for items in values):
                self.variables[name] = values[0]
            elif name == WHERE:
                self.aim_at([item for items in values for item in items])
            elif all(len(items) == 1 for items in values):
                self.assign(name, _either([items[0] for items in values], self.get("HOME")))
            else:
                self.assign(name, UNKNOWN)


def _either(paths: list[str], home: str) -> str:
    """A path that stands for any of these: something in the folder that holds them all."""
    if any(not path or ".." in path or has(path, WILDCARDS) for path in paths):
        return UNKNOWN
    paths = [os.path.normpath(path) for path in paths]
    if not any(path.startswith(("/", UNKNOWN)) or path == "." for path in paths):
        return SOME
    if not all(path.startswith("/") for path in paths):
        return UNKNOWN
    folder = os.path.commonpath(paths)
    if home.startswith(folder):
        return UNKNOWN
    is_below = all(path[len(folder) :].strip("/" + UNKNOWN) for path in paths)
    return f"{folder}/{SOME if is_below else UNKNOWN}"
