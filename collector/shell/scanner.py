"""A position in a script, and the small steps that move it."""

from __future__ import annotations

from collector.shell import MAX_DEPTH, ShellError

METACHARACTERS = frozenset(" \t\n;&|()<>")
DIGITS = frozenset("0123456789")
NAME_CHARACTERS = DIGITS | frozenset("_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
LONGEST_KEYWORD = len("function")


class Scanner:
    __slots__ = ("at", "depth", "text")

    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.at)
        if found:
            self.at += len(token)
        return found

    def take_any(self, tokens: tuple[str, ...]) -> str:
        """Take the first of the tokens that comes next, so list the longer ones first."""
        if self.text.startswith(tokens, self.at):
            for token in tokens:
                if self.take(token):
                    return token
        return ""

    def take_while(self, characters: frozenset[str]) -> str:
        text, start = self.text, self.at
        at, end = start, len(text)
        while at < end and text[at] in characters:
            at += 1
        self.at = at
        return text[start:at]

    def take_until(self, characters: frozenset[str]) -> str:
        text, start = self.text, self.at
        at, end = start, len(text)
        while at < end and text[at] not in characters:
            at += 1
        self.at = at
        return text[start:at]

    def take_name(self) -> str:
        return "" if self.peek() in DIGITS else self.take_while(NAME_CHARACTERS)

    def take_line(self) -> str:
        """Take the rest of the line, and leave its newline."""
        start, end = self.at, self.text.find("\n", self.at)
        self.at = len(self.text) if end < 0 else end
        return self.text[start : self.at]

    def skip_blanks(self) -> str:
        """Move to the next token on this line, and return its first character."""
        while True:
            character = self.text[self.at : self.at + 1]
            if character == " " or character == "\t":
                self.at += 1
            elif character == "#":
                self.take_line()
            elif character != "\\" or not self.take("\\\n"):
                return character

    def keyword(self) -> str:
        """The next word, if it is short enough to be a reserved one."""
        self.skip_blanks()
        ahead = self.peek(LONGEST_KEYWORD + 1)
        for length, character in enumerate(ahead):
            if character in METACHARACTERS or ahead.startswith("\\\n", length):
                return ahead[:length] if self._word_ends(self.at + length) else ""
        return ahead

    def _word_ends(self, at: int) -> bool:
        while self.text.startswith("\\\n", at):
            at += 2
        return at == len(self.text) or self.text[at] in METACHARACTERS

    def take_keyword(self, keyword: str) -> bool:
        return self.keyword() == keyword and self.take(keyword)

    def expect(self, token: str) -> None:
        self.skip_blanks()
        if not (self.take(token) if token in METACHARACTERS else self.take_keyword(token)):
            raise self.unexpected(f"`{token}`")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ShellError(f"the command is nested more than {MAX_DEPTH} levels deep")

    def unexpected(self, wanted: str = "") -> ShellError:
        if not self.skip_blanks():
            return ShellError(f"the command ends where {wanted or 'more'} should follow")
        line = self.text.count("\n", 0, self.at) + 1
        token = "line break" if self.peek() == "\n" else f"`{self.keyword() or self.peek()}`"
        return ShellError(f"the command has an unexpected {token} on line {line}")
