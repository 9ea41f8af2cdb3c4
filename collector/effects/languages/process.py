"""An interpreter at work: its state, and the calls that its code makes."""

from __future__ import annotations

import re

from collector.effects.languages.language import Language
from collector.effects.languages.services import WIPES
from collector.effects.languages.tokens import Lexer, Unreadable
from collector.effects.languages.values import NOTHING, Value, item_at, keyed, lifted, obscured
from collector.effects.text.marks import CREDENTIAL, SOME, UNKNOWN
from collector.effects.text.variables import is_credential

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from collector.effects.run import Run

    # An action reports a call's effects, and returns its result where that is known.
    Action = Callable[["Call"], Value | str | None]

# The names of two kinds of value. A variable's own name follows the second.
ENVIRON, VARIABLE = "<environment>", "<variable>"
ENDLESS_FORK = re.compile(
    r"(while\(?(True|true|1)\)?|loop|for\(;;\))(do|[:{;\s])*[\w.]{0,20}fork(\(\))?(?![\w(=])"
    r"|fork(\(\))?while\(?(fork|1|true)"
)
CHOICES = frozenset(("if", "unless", ".filter", ".select", ".reject", "grep"))


class Process:
    def __init__(self, run: Run, language: Language, arguments: list[str]) -> None:
        run.move_to(".")  # What the code changes ends with it.
        self.run = run
        self.language = language
        self.arguments = arguments
        self.input = ""
        self.opened: set[str] = set()  # The files that were read.
        self.writing = ""  # The file that was last opened to be written.
        self.seen: set[str] = set()  # Steps that only matter together.
        self.database: list[str] = []
        self.url = UNKNOWN  # Of the latest request.
        self.has_loaded_secrets = run.walker.has_loaded_secrets

    def follow(self, code: str) -> Value:
        """Give the value of the last expression."""
        from collector.effects.languages.reader import Reader  # It calls back, for `eval`.

        if ":memory:" in code:  # However a framework is told of it.
            self.database = [":memory:"]
        lexer = Lexer(code, self.language)
        try:
            tokens = lexer.group()
        except Unreadable:
            tokens = []
        outline = "".join(lexer.outline)
        self.run.check_code(outline)  # A download inside a string is only data.
        if not CHOICES.isdisjoint(lexer.outline):
            self.seen.add("choice")
        results = Reader(self).read(tokens)
        if "fork" in self.seen and ENDLESS_FORK.search(outline):
            self.run.operation("fork-bomb")
        for name, method in WIPES.items():
            if method.search(outline):
                self.run.operation(name, self.database)
        if {"socket", "shell"} <= self.seen:
            self.run.operation("remote-shell")
        return results[-1] if results else NOTHING

    def show(self, values: list[Value]) -> None:
        if any(CREDENTIAL in value.text for value in values):
            self.seen.add("credential")

    def call(self, name: str, arguments: list[Value]) -> Value:
        def once(given: list[Value]) -> Value:
            result = self.language.calls[name](Call(self, given))
            return Value(result) if isinstance(result, str) else result or NOTHING

        return lifted(once, arguments)

    def member(self, owner: Value, member: str, name: str) -> Value:
        if owner.name == ENVIRON and not member.islower():
            return self.item([owner, Value(member)])
        return obscured([owner], name)

    def item(self, given: list[Value]) -> Value:
        if given[0].name == ENVIRON:
            name = given[-1].text
            self.run.walker.consulted[name] = None
            text = self.run.scope.get(name)
            is_secret = text == UNKNOWN and is_credential(name, self.has_loaded_secrets)
            return Value(text + CREDENTIAL * is_secret, VARIABLE + name)
        return item_at(given)

    def export(self, name: str, value: str) -> None:
        self.run.scope.export(name, value.replace(UNKNOWN, SOME))


class Call:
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
