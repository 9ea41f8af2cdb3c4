"""What one call's input holds that must be kept out of every other text in its event."""

import shlex
from collections.abc import Callable, Iterable
from typing import Any

from collector.policy.match import LONGEST_EXCERPT
from collector.redaction.commands.cleaning import CleanCommand, withheld
from collector.redaction.commands.flow import Language
from collector.redaction.fragments import KnownSecrets
from collector.redaction.secrets import Span, find_secrets

Json = dict[str, Any]
Finder = Callable[[str], list[Span]]

COMMAND_FIELDS = ("command", "cmd")


class CallTexts:
    """With `withholds` off, the text that a command writes to a file may leave the device."""

    def __init__(self, call: Json, *, withholds: bool, by_value: Finder | None = None) -> None:
        self._by_value = by_value
        self._language: Language = (
            "powershell" if call.get("tool_name") == "PowerShell" else "shell"
        )
        self._withholds = withholds
        self._commands: dict[str, CleanCommand] = {}
        given = call.get("tool_input")
        for value in map(given.get, COMMAND_FIELDS) if isinstance(given, dict) else ():
            if isinstance(value, str):
                self.command(value)
            elif isinstance(value, list) and all(isinstance(word, str) for word in value):
                self.command(shlex.join(value))

    def command(self, text: str) -> CleanCommand:
        if text not in self._commands:
            self._commands[text] = CleanCommand(text, self._language, withholds=self._withholds)
        return self._commands[text]

    def known_secrets(self, originals: Iterable[str], runs: Iterable[str] = ()) -> KnownSecrets:
        """Those of the commands, of other texts, and of programs with their final arguments."""
        expanded = (CleanCommand(run, "shell", withholds=False) for run in dict.fromkeys(runs))
        known = KnownSecrets(originals)
        if self._by_value:  # An excerpt may hold only a part of one.
            for text in self._commands:
                known.add(text, self._by_value(text))
        for command in (*self._commands.values(), *expanded):
            known.add(command.original, find_secrets(command.original))
            for text, spans in command.secrets:
                known.add(text, spans)
        return known

    def withholds_all_of(self, source: str) -> bool:
        return any(command.withholds_all_of(source) for command in self._commands.values())

    def source(self, source: str) -> str:
        for command in self._commands.values():
            source = command.source(source)
        return source

    def arguments(self, effect: Json) -> list[str]:
        arguments: list[str] = effect["args"]
        program, source = effect.get("program") or "", effect.get("source") or ""
        for command in self._commands.values():
            arguments = command.arguments(program, arguments, source)
        return arguments

    def quotation(self, text: str) -> str:
        for command in self._commands.values():
            text = command.quotation(text)
        return text

    def excerpt(self, excerpt: str, sources: list[str], unsent: Iterable[str]) -> str:
        """A rule matches an effect's source, a command's text, or text that goes into a file."""
        if source := next((each for each in sources if each.startswith(excerpt)), None):
            is_whole = excerpt == source or len(excerpt) == LONGEST_EXCERPT
            if is_whole:
                clean = self.source(source)
                return excerpt if clean == source else clean[:LONGEST_EXCERPT]
        for command in self._commands.values():
            excerpt = command.excerpt(excerpt)
        is_content = self._withholds and excerpt and any(excerpt in text for text in unsent)
        return withheld(excerpt) if is_content else excerpt
