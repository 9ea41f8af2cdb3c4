"""What an action is given: one call of a function, and the state of the process that makes it."""

from __future__ import annotations

from collector.effects.languages.language import Language
from collector.effects.languages.values import NOTHING, Value, item_at, keyed, part_of
from collector.effects.run import Run
from collector.effects.text.marks import CREDENTIAL, SOME, UNKNOWN
from collector.effects.text.variables import is_credential

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # An action reports a call's effects, and returns its result where that is known.
    Action = Callable[["FunctionCall"], Value | str | None]

# `Value.name` for the whole environment, and the prefix of that for one variable in it.
ENVIRON, VARIABLE = "<environment>", "<variable>"


class Process:
    """The state of one running program, which actions read and change. `Reader` completes it."""

    def __init__(self, run: Run, language: Language, arguments: list[str]) -> None:
        run.move_to(".")  # Changes to the folder or the environment stay in this process.
        self.run = run
        self.language = language
        self.arguments = arguments
        self.input = ""
        self.opened: set[str] = set()  # The files that were read.
        self.writing = ""  # The file that was last opened to be written.
        self.seen: set[str] = set()  # Steps that matter only together, as "socket" and "shell".
        self.database: list[str] = []
        self.url = UNKNOWN  # The URL of the latest request.
        self.has_loaded_secrets = run.shell.has_loaded_secrets

    def follow(self, code: str) -> Value:
        """Follow more code, as `eval` does, and return the value of its last expression."""
        raise NotImplementedError

    def show(self, values: list[Value]) -> None:
        if any(CREDENTIAL in value.text for value in values):
            self.seen.add("credential")

    def member(self, owner: Value, member: str, name: str) -> Value:
        if owner.name == ENVIRON and not member.islower():
            return self.item([owner, Value(member)])
        return part_of([owner], name)

    def item(self, given: list[Value]) -> Value:
        if given[0].name == ENVIRON:
            name = given[-1].text
            self.run.shell.used_variables[name] = None
            text = self.run.scope.get(name)
            is_secret = text == UNKNOWN and is_credential(name, self.has_loaded_secrets)
            return Value(text + CREDENTIAL if is_secret else text, VARIABLE + name)
        return item_at(given)

    def export(self, name: str, value: str) -> None:
        self.run.scope.export(name, value.replace(UNKNOWN, SOME))


class FunctionCall:
    def __init__(self, process: Process, given: list[Value]) -> None:
        self.process = process
        self.run = process.run
        self.given = given
        self.arguments = [value for value in given if not value.key]
        entries = [entry for value in given for entry in [value, *(value.items or [])]]
        self.options = {entry.key: keyed("", entry) for entry in entries if entry.key}

    def value(self, at: int, *keywords: str) -> Value:
        return self.arguments[at] if at < len(self.arguments) else self.option(*keywords)

    def text(self, at: int, *keywords: str) -> str:
        return self.value(at, *keywords).text

    def option(self, *keywords: str) -> Value:
        return next((self.options[key] for key in keywords if key in self.options), NOTHING)

    def is_on(self, keyword: str) -> bool:
        return self.option(keyword).name.lower() == "true"
