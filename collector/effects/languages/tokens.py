"""Splits code into tokens, so that strings, comments and regexes are not read as code."""

from __future__ import annotations

import re
from functools import cache

from collector.effects.languages.language import Language
from collector.effects.text.marks import MARKS, UNKNOWN

# The kind of any other token is its role, or else its sign. A group's is its opening bracket.
NAME, MEMBER, STRING, TEXT = "<name>", "<member>", "<string>", "<text>"
CLOSERS = {"(": ")", "[": "]", "{": "}"}
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
PATTERN = re.compile(r"(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])*/[a-z]*")
WORD = re.compile(r"\w+")


class Unreadable(Exception):
    """Quotes or brackets do not pair up, so code cannot be told from data."""


class Token:
    __slots__ = ("inner", "kind", "text")

    def __init__(self, kind: str, text: str = "", inner: list[Token] | None = None) -> None:
        self.kind = kind
        self.text = text
        self.inner = inner or []


class Lexer:
    def __init__(self, code: str, language: Language) -> None:
        self.code = code
        self.language = language
        self.at = 0
        self.resume = 0  # Where the code goes on after this line's here-documents.
        self.outline: list[str] = []  # The names and signs, without any data.

    def group(self, closer: str = "") -> list[Token]:
        tokens: list[Token] = []
        start = 0  # Where the statement starts, or -1 once it has had its `=`.
        while found := self.language.token.match(self.code, self.at):
            self.at = found.end()
            if found[0] == closer:
                self.outline.append(closer)
                return tokens
            if found.lastgroup == "skip" or not (token := self._token(found, tokens, closer)):
                continue
            if token.kind == "=" and start >= 0:
                tokens[start:], start = _target(tokens[start:]), -1
            tokens.append(token)
            if token.kind == ";":
                start = len(tokens)
        if closer:
            raise Unreadable
        return tokens

    def _token(self, found: re.Match[str], before: list[Token], closer: str) -> Token | None:
        text = found[0]
        match found.lastgroup:
            case "quote":
                return Token(STRING, text, self._string(text))
            case "heredoc":
                return Token(STRING, text, [Token(TEXT, self._heredoc(WORD.findall(text)[0]))])
            case "opaque":
                return Token(TEXT, UNKNOWN)
        self.outline.append(text)
        if found.lastgroup == "member":
            return Token(MEMBER, "." + WORD.findall(text)[0])
        if found.lastgroup == "number" or text in MARKS:
            return Token(TEXT, text)
        if found.lastgroup == "name":
            role = self.language.roles.get(text, NAME)
            return Token(role, text) if role else None
        return self._sign(text, before[-1].kind if before else ";", closer)

    def _sign(self, sign: str, previous: str, closer: str) -> Token | None:
        if sign in CLOSERS:
            return Token(sign, inner=self.group(CLOSERS[sign]))
        if sign in ")]}":
            raise Unreadable
        if sign[0] == "\n":
            self.at = max(self.at, self.resume)
            is_continued = closer in (")", "]") or previous in (",", "+", "=", "=>", "||")
            return None if is_continued else Token(";")
        follows_value = previous in (NAME, MEMBER, STRING, TEXT, *CLOSERS)
        if sign[0] == "/" and self.language.has_patterns and not follows_value:
            self._find(PATTERN.match(self.code, self.at))
            return Token(TEXT, UNKNOWN)
        if sign == self.language.keyword_sign and closer == ")":
            return Token(":")
        return Token(self.language.roles.get(sign, sign), sign)

    def _string(self, opener: str) -> list[Token]:
        stop, parts = _stops(self.language, opener), []
        while True:
            start, found = self.at, self._find(stop.search(self.code, self.at))
            parts.append(Token(TEXT, self.code[start : found.start()]))
            match found.lastgroup:
                case "end":
                    return parts
                case "code":
                    parts.append(Token("(", inner=self.group("}")))
                case "variable":
                    parts.append(Token("(", inner=Lexer(found[0], self.language).group()))
                case kind:
                    parts.append(Token(TEXT, _unescaped(found[0]) if kind else found[0]))

    def _heredoc(self, tag: str) -> str:
        start = self.resume if self.resume > self.at else self.code.find("\n", self.at)
        found = re.compile(rf"\n[ \t]*{tag}\b").search(self.code, max(start, self.at))
        if not found:
            raise Unreadable
        self.resume = found.end()
        return self.code[start : found.start()]

    def _find(self, found: re.Match[str] | None) -> re.Match[str]:
        if not found:
            raise Unreadable
        self.at = found.end()
        return found


@cache
def _stops(language: Language, opener: str) -> re.Pattern[str]:
    """What ends a run of plain text in a string."""
    special = next(found for quote, found in language.quotes.items() if re.fullmatch(quote, opener))
    closer = opener[-3:] if opener[-3:] in ('"""', "'''") else opener[-1]
    return re.compile(f"(?P<end>{re.escape(CLOSERS.get(closer, closer))})|{special}", re.DOTALL)


def _unescaped(escape: str) -> str:
    return chr(int(escape[2:], 16)) if len(escape) == 4 else ESCAPES.get(escape[1], escape[1])


def _target(head: list[Token]) -> list[Token]:
    """The left side of an assignment as one token: `a: int` is `a`, and `a, b` is `(a, b)`."""
    kinds = [token.kind for token in head[:2]]
    if kinds == [NAME, ","]:
        return [Token("(", inner=head)]
    return head[:1] if kinds == [NAME, ":"] else head
