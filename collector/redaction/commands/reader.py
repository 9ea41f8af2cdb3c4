"""Read any text as a shell script, as far as it looks like one.

The guard's parser refuses what bash would refuse, and keeps no positions. Redaction needs the
opposite: it must make sense of a command that is broken, cut short or quoted in prose, and then
replace parts of it in place.
"""

import re

from collector.redaction.commands.syntax import Command, Piece, Redirect, Script, TooLong, Word
from collector.shell.escapes import unescape

MAX_DEPTH = 32
MAX_PIECES = 50_000

_CLOSERS = {"(": ")", "{": "}", "if": "fi", "case": "esac"} | dict.fromkeys(
    ("for", "select", "while", "until"), "done"
)
_BLANKS = re.compile(r"(?:[ \t]|\\\n)*+")
_KEYWORD = re.compile(
    r"\(|(?:[{}!]|if|then|elif|else|fi|case|esac|for|select|while|until|done|do)(?![^\s;&|()<>`])"
)
_FUNCTION = re.compile(
    r"function[ \t]++([\w:.-]++)(?: ?\( ?\))?\s*+|([\w:.-]++) ?\( ?\)\s*+(?=[{(])"
)
_SEPARATOR = re.compile(r"\|\||\|&?|&&?|[;)\n]")
_REDIRECT = re.compile(r"(\d{0,4})(<<<|<<-?|&>>?|<[&>]|>>?[&|!]?|<)(?!\()")
_COMMENT = re.compile(r"[# ]*+([^\n]*)")
_ARITHMETIC = re.compile(r"\$?\(\((?:[^()`]|(?<!\$)\([^()`]*+\))*+\)\)")
_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*+|[\d@*?])|\{#?(\w++)(?:\[[\w@*]*+\])?\})")
_C_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.?)", re.DOTALL)
_UNQUOTED = re.compile(r"""[^ \t\n;&|()<>\\'"$`]++""")
_QUOTED = {'"': re.compile(r'[^"\\$`]++'), "": re.compile(r"[^\\$`]++")}
_C_QUOTED = re.compile(r"[^'\\]++")


class Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.end = text, 0, len(text)
        self.closers: list[str] = []  # Of the groups and substitutions that are open.
        self.heredocs: list[Redirect] = []  # Here-documents whose bodies start on the next line.
        self.pieces_left = MAX_PIECES

    def script(self, closer: str = "") -> Script:
        script: Script = []
        is_piped = False
        self.closers.append(closer)
        while self._skip_blanks() and not self._closes(closer):
            if self._next == "#" and (comment := self._take(_COMMENT)):
                prose = Command([Word([Piece(comment[1], *comment.span(1))])])
                script.insert(len(script) - 1 if is_piped else len(script), [prose])
            elif not self._starts_with("&>") and (separator := self._take(_SEPARATOR)):
                if separator[0] == "\n":
                    self._read_heredocs()
                else:
                    is_piped = separator[0] in ("|", "|&") and bool(script)
            elif command := self._command():
                script += [] if is_piped else [[]]
                script[-1].append(command)
                is_piped = False
        self.closers.pop()
        return script

    @property
    def _next(self) -> str:
        return self.text[self.at] if self.at < self.end else ""

    def _starts_with(self, *tokens: str) -> bool:
        return self.text.startswith(tokens, self.at, self.end)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at, self.end):
            self.at = found.end()
        return found

    def _skip_blanks(self) -> str:
        self._take(_BLANKS)
        return self._next

    def _closes(self, closer: str) -> bool:
        keyword = _KEYWORD.match(self.text, self.at, self.end)
        if closer != (keyword[0] if keyword else self._next):
            return False
        self.at += len(closer)
        return True

    def _command(self) -> Command | None:
        command = Command()
        if function := self._take(_FUNCTION):
            command.function = function[1] or function[2]
        if self._take(_ARITHMETIC):
            return None
        if keyword := self._take(_KEYWORD):
            if keyword[0] not in _CLOSERS or len(self.closers) > MAX_DEPTH:
                return None
            command.body = self.script(_CLOSERS[keyword[0]])
        self._words_and_redirects(command)
        return command

    def _words_and_redirects(self, command: Command) -> None:
        brackets = 0  # A bracket among the words is a mistake, a zsh pattern, or no shell at all.
        while (character := self._skip_blanks()) not in ("", "\n", ";", "|", "#"):
            if found := self._take(_REDIRECT):
                self._skip_blanks()
                command.redirects.append(Redirect(found[1], found[2], self._word()))
                if found[2] in ("<<", "<<-"):
                    self.heredocs.append(command.redirects[-1])
            elif command.body is not None or character == "&" or self._is_closer(brackets):
                return
            elif character in "()":
                brackets = max(brackets + (1 if character == "(" else -1), 0)
                command.words.append(word := Word())
                self._add(word, character, 1)
            else:
                command.words.append(self._word())

    def _is_closer(self, brackets: int) -> bool:
        """Whether the next character ends a substitution, a subshell or the pattern of a `case`."""
        if self._next == ")":
            return not brackets and self.closers[-1] in (")", "esac")
        return self._next == self.closers[-1] == "`"

    def _word(self) -> Word:
        word = Word()
        start = self.at
        while (character := self._next) and not self._is_closer(brackets=0):
            if self._plain(word, _UNQUOTED):
                continue
            if character == "'":
                self._single_quoted(word)
            elif self._starts_with("$'"):
                self._c_quoted(word)
            elif self._starts_with('"', '$"'):
                self.at = self.text.index('"', self.at) + 1
                self._interpolated(word, '"')
            elif self._starts_with("<(", ">("):
                word.is_process = True
                self._substitution(word, "<(", ")")
            elif character in "\\$`":
                self._escape_or_expansion(word, escapable=None)
            else:
                break
        word.is_quoted = len(word.text) != self.at - start
        return word

    def _add(self, word: Word, text: str, length: int, is_literal: bool = True) -> None:
        self.pieces_left -= 1
        if self.pieces_left < 0:
            raise TooLong
        if text:
            word.pieces.append(Piece(text, self.at, min(self.at + length, self.end), is_literal))
        self.at = min(self.at + length, self.end)

    def _plain(self, word: Word, pattern: re.Pattern[str]) -> bool:
        if found := pattern.match(self.text, self.at, self.end):
            self._add(word, found[0], len(found[0]))
        return bool(found)

    def _close(self, word: Word) -> None:
        word.is_closed &= self.at < self.end
        self.at = min(self.at + 1, self.end)

    def _single_quoted(self, word: Word) -> None:
        self.at += 1
        end = self.text.find("'", self.at, self.end)
        inside = self.text[self.at : self.end if end < 0 else end]
        self._add(word, inside, len(inside))
        self._close(word)

    def _c_quoted(self, word: Word) -> None:
        self.at += 2
        while self._next not in ("", "'"):
            if escape := _C_ESCAPE.match(self.text, self.at, self.end):
                self._add(word, unescape(escape[0]), len(escape[0]))
            self._plain(word, _C_QUOTED)
        self._close(word)

    def _interpolated(self, word: Word, closer: str) -> None:
        """Read the inside of double quotes; with no closer, the body of a here-document."""
        while self._next not in ("", closer):
            if not self._plain(word, _QUOTED[closer]):
                self._escape_or_expansion(word, escapable="\\$`\n" + closer)
        if closer:
            self._close(word)

    def _escape_or_expansion(self, word: Word, escapable: str | None) -> None:
        """Read what starts with a backslash, a dollar sign or a backtick."""
        character, following = self._next, self.text[self.at + 1 : min(self.at + 2, self.end)]
        if character == "\\" and following and (escapable is None or following in escapable):
            self._add(word, following.strip("\n"), 2)
        elif found := _ARITHMETIC.match(self.text, self.at, self.end):
            self._add(word, "…", len(found[0]), is_literal=False)
        elif self._starts_with("$("):
            self._substitution(word, "$(", ")")
        elif character == "`":
            self._substitution(word, "`", "`")
        elif found := _VARIABLE.match(self.text, self.at, self.end):
            word.variables.append(found[1] or found[2])
            # In `pa$sw0rd`, the dollar sign was more likely meant as part of the text.
            is_joined = bool(word.pieces) and word.pieces[-1].text[-1] not in " \t\n=:/\"'"
            is_literal = is_joined and bool(found[1]) and not found[1].isupper()
            self._add(word, found[0], len(found[0]), is_literal)
        else:
            self._add(word, character, 1)

    def _substitution(self, word: Word, opener: str, closer: str) -> None:
        if len(self.closers) > MAX_DEPTH:
            self._add(word, opener, len(opener))
            return
        start, self.at = self.at, self.at + len(opener)
        outer, self.heredocs = self.heredocs, []
        word.substitutions.append(self.script(closer))
        self.heredocs, inner = outer, self.heredocs
        self.heredocs += inner
        word.pieces.append(Piece("…", start, self.at, is_literal=False))

    def _read_heredocs(self) -> None:
        due, self.heredocs = self.heredocs, []
        for redirect in due:
            delimiter, body = redirect.target, Word()
            end, after = self._end_of_heredoc(delimiter.text, redirect.operator == "<<-")
            if delimiter.is_quoted:
                self._add(body, self.text[self.at : end], end - self.at)
            else:
                outer, self.end = self.end, end
                self._interpolated(body, "")
                self.end, self.heredocs = outer, []
            redirect.target, self.at = body, after

    def _end_of_heredoc(self, delimiter: str, is_indented: bool) -> tuple[int, int]:
        """Return where the body ends, before its last line break, and where the script resumes."""
        at = self.at
        while at < self.end:
            end = self.text.find("\n", at, self.end)
            end = self.end if end < 0 else end
            line = self.text[at:end].lstrip("\t") if is_indented else self.text[at:end]
            if line == delimiter:
                return max(at - 1, self.at), min(end + 1, self.end)
            if ")" in self.closers and line.startswith(delimiter + ")"):
                return max(at - 1, self.at), end - len(line) + len(delimiter)
            at = end + 1
        return self.end, self.end
