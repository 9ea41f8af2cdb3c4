"""Reading one word: its quotes and its expansions."""

from __future__ import annotations

from collector.shell import ShellError
from collector.shell.escapes import unescape
from collector.shell.scanner import DIGITS, METACHARACTERS, NAME_CHARACTERS, Scanner
from collector.shell.syntax import Command, Computed, Parameter, Substitution, Text, Word

ACTIVE = frozenset("\\'\"$`")
ACTIVE_IN_QUOTES = frozenset('\\"$`')
WORD_STOPS = ACTIVE | METACHARACTERS
SPECIAL_PARAMETERS = DIGITS | frozenset("@*#?-$!")
PARAMETER_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "//", *"-=?+#%/:^,@")


class WordReader(Scanner):
    __slots__ = ("not_arithmetic",)

    def __init__(self, text: str, depth: int) -> None:
        super().__init__(text, depth)
        self.not_arithmetic: set[int] = set()

    def substitution(self) -> Command:
        """Read the commands after `$(`, and the closing parenthesis."""
        raise NotImplementedError

    def script(self) -> Command:
        """Read the whole text as commands."""
        raise NotImplementedError

    def word(self) -> Word:
        """Read up to the next unquoted metacharacter. The result is empty if that comes first."""
        parts: Word = []
        while True:
            if plain := self.take_until(WORD_STOPS):
                parts.append(Text(plain, False))
            character = self.peek()
            if character in ACTIVE:
                self._active(parts, quoted=False)
            elif character == "(" and plain.endswith(("?", "*", "+", "@", "!")):
                self.at += 1
                parts[-1:] = [Text(plain[:-1], False), Computed(self.enclosed("(", ")"))]
            elif self.take_any(("<(", ">(")):
                parts.append(Substitution(self.substitution(), True, process=True))
            else:
                return parts

    def required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise self.unexpected("a word")

    def regex(self) -> Word:
        """Read what follows `=~`, where parentheses and bars are part of the word."""
        self.skip_blanks()
        parts = self.word()
        while opener := self.take_any(("(", "|")):
            parts += (self.enclosed("(", ")") if opener == "(" else []) + self.word()
        return parts

    def interpolated(self, closer: str) -> Word:
        """Read the inside of double quotes; with no closer, the body of a here-document."""
        escapes = ["\\" + character for character in "$`\\\n" + closer]
        parts: Word = []
        while True:
            parts.append(Text(self.take_until(ACTIVE_IN_QUOTES), True))
            character = self.peek()
            if character == closer:
                self.at += len(closer)
                return parts
            if not character:
                raise ShellError("the command has an unclosed quote")
            if character in "$`" or self.peek(2) in escapes:
                self._active(parts, quoted=True)
            else:
                parts.append(Text(character, True))
                self.at += 1

    def enclosed(self, opener: str, closer: str, quoted: bool = False) -> Word:
        """Read up to the closer that balances an opener which is already taken."""
        self.descend()
        stops = ACTIVE | {opener, closer}
        parts: Word = []
        unclosed = 1
        while True:
            if plain := self.take_until(stops):
                parts.append(Text(plain, quoted))
            character = self.peek()
            if not character:
                raise ShellError(f"the command ends where `{closer}` should follow")
            if character in ACTIVE:
                self._active(parts, quoted)
                continue
            self.at += 1
            unclosed += 1 if character == opener else -1
            if not unclosed:
                self.depth -= 1
                return parts
            parts.append(Text(character, quoted))

    def arithmetic(self) -> Word | None:
        """Read `((...))`, unless it turns out to be one subshell that starts with another."""
        start = self.at
        if start not in self.not_arithmetic and self.take("(("):
            parts = self.enclosed("(", ")", quoted=True)
            if self.take(")"):
                return [Computed(parts)]
            # Remembered, or each level of nesting would double the work.
            self.not_arithmetic.add(start)
            self.at = start
        return None

    def _active(self, parts: Word, quoted: bool) -> None:
        character = self.text[self.at]
        self.at += 1
        if character == "$":
            parts += self._dollar(quoted)
        elif character == '"':
            parts += self.interpolated('"')
        elif character == "`":
            parts.append(Substitution(self._backticks(quoted), quoted))
        elif character == "'":
            parts += self._single_quotes(quoted)
        elif not self.take("\n"):
            parts.append(Text(self.peek() or "\\", True))
            self.at += len(self.peek())

    def _single_quotes(self, quoted: bool) -> Word:
        start, end = self.at, self.text.find("'", self.at)
        if end < 0:
            raise ShellError("the command has an unclosed quote")
        self.at = end + 1
        inside = self.text[start:end]
        # In "${x:-'$(a)'}" and $(('$(a)')) they hide a closer, but not a substitution.
        if quoted and ("$(" in inside or inside.count("`") > 1):
            return type(self)(inside, self.depth).interpolated("")
        return [Text(inside, True)]

    def _dollar(self, quoted: bool) -> Word:
        while self.take("\\\n"):
            pass
        character = self.peek()
        if character in SPECIAL_PARAMETERS:
            self.at += 1
            return [Parameter(character, quoted)]
        if character in NAME_CHARACTERS:
            return [Parameter(self.take_name(), quoted)]
        if self.take("{"):
            return [self._parameter(quoted)]
        if self.take("["):
            return [Computed(self.enclosed("[", "]", quoted=True))]
        if character == "(":
            if arithmetic := self.arithmetic():
                return arithmetic
            self.at += 1
            return [Substitution(self.substitution(), quoted)]
        if not quoted and self.take("'"):
            return [Text(unescape(self._escaped_until("'")).partition("\0")[0], True)]
        return [] if character == '"' and not quoted else [Text("$", quoted)]

    def _parameter(self, quoted: bool) -> Parameter:
        name = self.take_any(("#", "!")) + self.take_while(NAME_CHARACTERS)
        parameter = Parameter(name or self.take_any(("@", "*", "?", "-")), quoted)
        if self.take("["):
            parameter.index = self.enclosed("[", "]", quoted=True)
        parameter.operator = self.take_any(PARAMETER_OPERATORS)
        is_pattern = parameter.operator.startswith(("#", "%", "/"))
        parameter.argument = self.enclosed("", "}", quoted and not is_pattern)
        return parameter

    def _backticks(self, quoted: bool) -> Command:
        pieces = self._escaped_until("`").split("\\\\")
        for character in '$`"' if quoted else "$`":
            pieces = [piece.replace("\\" + character, character) for piece in pieces]
        inner = type(self)("\\".join(pieces), self.depth)
        inner.descend()
        return inner.script()

    def _escaped_until(self, closer: str) -> str:
        start, stops = self.at, frozenset(("\\", closer))
        while True:
            self.take_until(stops)
            if self.take(closer):
                return self.text[start : self.at - 1]
            if not self.peek():
                raise ShellError("the command has an unclosed quote")
            self.at += 2
