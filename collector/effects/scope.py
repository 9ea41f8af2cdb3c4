"""What a shell knows at one point of a script: its variables, functions and folder."""

from __future__ import annotations

from collector.effects.marks import UNKNOWN
from collector.shell.syntax import Command

# The folder is kept under a name that no script can assign, unlike PWD.
FOLDER = "<folder>"


class Scope:
    """A child sees its parent's variables, and changes only its own."""

    __slots__ = ("exported", "functions", "is_new_shell", "parent", "variables")

    def __init__(self, parent: Scope | None = None, is_new_shell: bool = False) -> None:
        self.parent = parent
        self.is_new_shell = is_new_shell
        self.variables: dict[str, list[str]] = {}
        self.functions: dict[str, Command] = parent.functions if parent else {}
        self.exported: set[str] = parent.exported if parent else {FOLDER, "PWD"}

    def holder(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = None if scope.is_new_shell and name not in self.exported else scope.parent
        return scope

    def items(self, name: str) -> list[str]:
        """The elements of a variable. One that the script did not set could hold anything."""
        holder = self.holder(name)
        return holder.variables[name] if holder else [UNKNOWN]

    def get(self, name: str) -> str:
        return "".join(self.items(name)[:1])

    def assign(self, name: str, *items: str) -> None:
        self.variables[name] = list(items)

    def export(self, name: str, value: str) -> None:
        self.assign(name, value)
        self.exported.add(name)

    @property
    def folder(self) -> str:
        return self.get(FOLDER)

    def enter(self, folder: str) -> None:
        self.assign("OLDPWD", self.folder)
        self.assign(FOLDER, folder)
        self.assign("PWD", folder)

    def merge(self, branches: list[Scope]) -> None:
        """Take over from the children of which one ran. Where they differ, nothing is known."""
        outcomes: dict[str, list[list[str]]] = {}
        for branch in branches:
            for name, items in branch.variables.items():
                outcomes.setdefault(name, []).append(items)
        for name, values in outcomes.items():
            if len(values) < len(branches):
                values.append(self.items(name))
            agreed = all(items == values[0] for items in values)
            self.variables[name] = values[0] if agreed else [UNKNOWN]
