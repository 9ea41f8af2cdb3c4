"""Read as much as can be read of a script that does not parse, so that a fault hides nothing else.

Whatever parses is kept whole. At a fault the reader tries ever smaller units: a pipeline, one
command, and then single words.
"""

from __future__ import annotations

import re

from collector.shell import ShellError
from collector.shell.parser import NOT_COMMANDS, OPENERS, parser_for
from collector.shell.syntax import Command, For, Parameter, Sequence, Simple, Step, Subshell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

KEYWORDS = (NOT_COMMANDS | OPENERS | {"function", "time", "coproc"}) - {"[["}
LEVELS_AT_ONCE = 8  # Substitutions that nest deeper than this are read apart from those outside.
UNKNOWN_WORD = "${_}"
_UNQUOTED = re.compile(r"""\\.|\$'(?:[^'\\]|\\.)*'|'[^']*'|[$<>]\(|\w+|.""", re.DOTALL)
_QUOTED = re.compile(r"""\\.|\$\(|[^\\$`"]+|.""", re.DOTALL)
_DOCUMENT = "<<"


def parse_tolerantly(text: str, is_zsh: bool = False) -> Command:
    return _Recovery(text.replace("\0", ""), is_zsh).script()


class _Recovery:
    def __init__(self, text: str, is_zsh: bool) -> None:
        self.parser, self.is_zsh = parser_for(text, 0, is_zsh), is_zsh
        self.bodies: list[list[Step]] = [[]]  # Of the script, and of each `for` that is open.

    @property
    def steps(self) -> list[Step]:
        return self.bodies[-1]

    def script(self) -> Command:
        parser, operator = self.parser, ";"
        while self._skip_lines():
            if joint := parser.take_any(("&&", "||", ";", "|", ")")):
                operator = joint if len(joint) == 2 else ";"
            elif parser.ahead(2) != "&>" and parser.take("&"):
                operator = ";"
            elif command := self._attempt(parser.pipeline) or self._attempt(parser.command):
                self.steps.append((operator, command))
                operator = ";"
            elif not self._skip_openers():
                self._word_by_word()
        return Sequence(self.bodies[0])

    def _attempt(self, read: Callable[[], T]) -> T | None:
        """The result of `read`, or None with the parser back where it was."""
        parser = self.parser
        start, due = parser.at, list(parser.here_documents)
        try:
            return read()
        except (ShellError, RecursionError):
            parser.restart(start)
            parser.here_documents = due
            return None

    def _skip_lines(self) -> str:
        parser = self.parser
        while True:
            start = parser.at
            try:
                return parser.skip_lines()
            except (ShellError, RecursionError):  # It lies in the body of a here-document.
                self._add_substitutions(parser.text[start : parser.at], 0, _DOCUMENT)
                parser.restart(parser.at)

    def _skip_openers(self) -> bool:
        """Step into a compound command that has a fault somewhere inside, or over a stray word."""
        parser, ends = self.parser, []
        if parser.take_keyword("for"):
            self._open_loop()
            return True
        if parser.keyword() == "done" and len(self.bodies) > 1:
            self.bodies.pop()
        while (keyword := parser.keyword()) in KEYWORDS or parser.peek() == "(":
            parser.take(keyword or "(")
            ends.append(parser.at)
        if ends:  # What follows the first may be whole. A long run is too deep in any case.
            parser.at = ends[max(0, len(ends) - LEVELS_AT_ONCE)]
        return bool(ends)

    def _open_loop(self) -> None:
        header = self._attempt(self.parser.loop_header)
        if header and len(self.bodies) <= LEVELS_AT_ONCE:
            body: list[Step] = []
            self.steps.append((";", For(*header, Sequence(body))))
            self.bodies.append(body)

    def _word_by_word(self) -> None:
        """Read a simple command, with an unknown value in place of each word that has a fault."""
        parser, command, start = self.parser, Simple(), self.parser.at
        while parser.skip_blanks() not in ("", "\n", ";", "|", ")"):
            if redirect := self._attempt(parser.redirect):
                command.redirects.append(redirect)
            elif parser.peek() == "&" or (parser.peek() == "(" and len(command.words) < 2):
                break  # The parentheses may start a function, whose body is read next.
            elif word := self._attempt(parser.word):
                command.words.append(word)
            else:
                parser.at = self._add_substitutions(parser.text, parser.at)
                command.words.append([Parameter("_", True)])
        command.source = parser.text[start : parser.at].strip()
        self.steps.append((";", command))

    def _add_substitutions(self, text: str, start: int, *inside: str) -> int:
        """Read the commands within a faulty word, and return the position of its end."""
        bodies, end = _substitutions(text, start, list(inside))
        self.steps.extend((";", Subshell(parse_tolerantly(body, self.is_zsh))) for body in bodies)
        return end


def _substitutions(text: str, start: int, unclosed: list[str]) -> tuple[list[str], int]:
    """The bodies of a word's substitutions, found by counting brackets, and where the word ends."""
    bodies: list[str] = []
    reading: list[list[str]] = [[]]  # The tokens of the word, and of each body that is still open.
    at, level = start, 0
    while at < len(text):
        innermost = unclosed[-1] if unclosed else ""
        pattern = _QUOTED if innermost in ('"', _DOCUMENT) else _UNQUOTED
        token = found[0] if (found := pattern.match(text, at)) else text[at]
        if not unclosed and at > start and token in tuple(" \t\n;&|<>)"):
            break
        at += len(token)
        if token == innermost == '"':
            unclosed.pop()
        elif token == '"' and innermost != _DOCUMENT:
            unclosed.append(token)
        elif token == innermost == "`" or (token == ")" and innermost == "("):
            unclosed.pop()
            level -= 1
            if level % LEVELS_AT_ONCE == 0:
                bodies.append("".join(reading.pop()))
                token = UNKNOWN_WORD
        elif token in ("`", "$(") or (pattern is _UNQUOTED and token in ("(", "<(", ">(")):
            unclosed.append(token[-1])
            level += 1
            if (level - 1) % LEVELS_AT_ONCE == 0:
                reading.append([])
                token = ""
        reading[-1].append(token)
    return bodies + ["".join(tokens) for tokens in reading[1:]], at
