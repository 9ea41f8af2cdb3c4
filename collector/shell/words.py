"""Reading one word: its quotes and its expansions."""

from __future__ import annotations

from collector.shell import ShellError
from collector.shell.escapes import unescape
from collector.shell.scanner import CONTINUATION, DIGITS, METACHARACTERS, NAME_CHARACTERS, Scanner
from collector.shell.syntax import Command, Computed, Parameter, Substitution, Text, Word

ACTIVE = frozenset("\\'\"$`")
ACTIVE_IN_DOCUMENTS = frozenset("\\$`")
ACTIVE_IN_QUOTES = ACTIVE_IN_DOCUMENTS | {'"'}
ESCAPES_IN_DOCUMENTS = ("\\$", "\\`", "\\\\", CONTINUATION)
ESCAPES_IN_QUOTES = (*ESCAPES_IN_DOCUMENTS, '\\"')
WORD_STOPS = ACTIVE | METACHARACTERS
WORD_ENDS = METACHARACTERS - frozenset("(<>") | {""}  # Those three may start a part.
SPECIAL_PARAMETERS = DIGITS | frozenset("@*#?-$!")
PARAMETER_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "//", *"-=?+#%/:^,@")
PROCESS_SUBSTITUTIONS = ("<(", ">(")
NOTHING: frozenset[str] = frozenset()


def rereading_allowance(text: str) -> int:
    return 4 * len(text) + 4096


class WordReader(Scanner):
    def __init__(self, text: str, depth: int, root: WordReader | None = None) -> None:
        super().__init__(text, depth)
        self.root: WordReader = root or self
        self.may_reread = rereading_allowance(text)

    def _reread(self, length: int) -> None:
        """Limit backtracking, as each level of a `((` that is not arithmetic doubles the work."""
        self.root.may_reread -= length
        if self.root.may_reread < 0:
            raise ShellError("the command nests too many parts that must be read twice")

    def nested(self, text: str) -> WordReader:
        """A reader for text that bash reads again later, such as what is between backticks."""
        self._reread(len(text))
        return type(self)(text, self.depth, self.root)

    def substitution(self, closer: str = ")") -> Command:
        """Read the commands after `$(`, and the closer."""
        raise NotImplementedError

    def script(self) -> Command:
        """Read the whole text as commands."""
        raise NotImplementedError

    def word(self) -> Word:
        """Read up to the next unquoted metacharacter. The result is empty if that comes first."""
        parts: Word = []
        while True:
            if plain := self.take_plain(WORD_STOPS):
                parts.append(Text(plain, False))
            character = self.text[self.at : self.at + 1]
            if character in WORD_ENDS:
                return parts
            if character in ACTIVE:
                self._active(parts, quoted=False)
            elif character == "(" and plain.endswith(("?", "*", "+", "@", "!")):
                self.at += 1
                parts[-1:] = [Text(plain[:-1], False), Computed(self.enclosed("(", ")"))]
            elif character in "<>" and self.take_any(PROCESS_SUBSTITUTIONS):
                parts.append(Substitution(self.substitution(), True, process=True))
            else:
                return parts

    def required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise self.unexpected("a word")

    def interpolated(self, closer: str) -> Word:
        """Read the inside of double quotes; with no closer, the body of a here-document."""
        escapes = ESCAPES_IN_QUOTES if closer else ESCAPES_IN_DOCUMENTS
        stops = ACTIVE_IN_QUOTES if closer else ACTIVE_IN_DOCUMENTS
        parts: Word = []
        while True:
            parts.append(Text(self.take_until(stops), True))
            character = self.peek()
            if character == closer:
                self.at += len(closer)
                return parts
            if not character:
                raise ShellError("the command has an unclosed quote")
            if character == "`":
                self.at += 1
                parts.append(Substitution(self._backticks(closer), True))
            elif character == "$" or self.peek(2) in escapes:
                self._active(parts, quoted=True)
            else:
                parts.append(Text(character, True))
                self.at += 1

    def enclosed(self, opener: str, closer: str, quoted: bool = False) -> Word:
        """Read arithmetic or a pattern's group, whose opener is already taken, and its closer."""
        start = self.at
        parts = self.inside(opener, closer, quoted, processes=not quoted)
        # Here bash counts brackets even within an expansion, and may find another end than ours.
        if len(parts) > 1 or (parts and not isinstance(parts[0], Text)):
            _check_balance(self.text[start : self.at], opener, closer)
        self.close(closer)
        return parts

    def close(self, closer: str) -> None:
        if not self.take(closer):
            raise ShellError(f"the command lacks a closing `{closer}`")

    def inside(
        self,
        opener: str,
        closer: str,
        quoted: bool,
        processes: bool = True,
        ends: frozenset[str] = NOTHING,
    ) -> Word:
        """Read up to the closer that balances a taken opener, or up to one of `ends`."""
        self.descend()
        stops = ACTIVE | ends | {opener, closer, "<", ">"}
        parts: Word = []
        unclosed = 1
        while True:
            if plain := self.take_plain(stops):
                parts.append(Text(plain, quoted))
            character = self.peek()
            if character == "$" and quoted and self.take("$'"):
                parts += self.nested(self._c_string()).interpolated("")
            elif character in ACTIVE:
                self._active(parts, quoted)
            elif processes and self.take_any(PROCESS_SUBSTITUTIONS):
                parts.append(Substitution(self.substitution(), True, process=True))
            else:
                if character in (opener, closer):
                    unclosed += 1 if character == opener else -1
                if not (character and unclosed) or character in ends:
                    self.depth -= 1
                    return parts
                parts.append(Text(character, quoted))
                self.at += 1

    def arithmetic(self) -> Word | None:
        """Read `((...))`, unless it turns out to be one subshell that starts with another."""
        start = self.at
        if self.take("(("):
            parts = self.enclosed("(", ")", quoted=True)
            if self.take(")"):
                return [Computed(parts)]
            self._reread(self.at - start)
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
            parts.append(Substitution(self._backticks(None if quoted else ""), quoted))
        elif character == "'":
            parts += self._single_quotes(quoted)
        else:
            escaped = self.peek()
            self.at += len(escaped)
            if escaped != "\n":
                parts.append(Text(escaped or "\\", True))

    def _single_quotes(self, quoted: bool) -> Word:
        start, end = self.at - 1, self.text.find("'", self.at)
        if end < 0:
            raise ShellError("the command has an unclosed quote")
        self.at = end + 1
        if quoted:  # In "${x:-'$(a)'}" and $(('$(a)')) they do not stop substitution.
            return self.nested(self.text[start : self.at]).interpolated("")
        return [Text(self.text[start + 1 : end], True)]

    def _c_string(self) -> str:
        return unescape(self._escaped_until("'")).partition("\0")[0]

    def _dollar(self, quoted: bool) -> Word:
        character = self.ahead(1)
        if character in SPECIAL_PARAMETERS and self.take(character):
            return [Parameter(character, quoted)]
        if character in NAME_CHARACTERS:
            return [Parameter(self.take_name(), quoted)]
        if self.take_any(("{ ", "{\t", "{\n", "{|")):  # Bash 5.3 runs `${ command; }`.
            return [Substitution(self.substitution("}"), quoted)]
        if self.take("{"):
            return [self._parameter(quoted)]
        if self.take("["):
            return [Computed(self.enclosed("[", "]", quoted=True))]
        if character == "(":
            if arithmetic := self.arithmetic():
                return arithmetic
            self.take("(")
            return [Substitution(self.substitution(), quoted)]
        if not quoted and self.take("'"):
            return [Text(self._c_string(), True)]
        return [] if character == '"' and not quoted else [Text("$", quoted)]

    def _parameter(self, quoted: bool) -> Parameter:
        prefix = self.take_any(("#", "!"))
        name = self.take_while(NAME_CHARACTERS)
        if not name and self.ahead(2) in ("$}", "$:", "@}", "*}", "@:", "*:"):
            name = self.take_any(("$", "@", "*"))
        parameter = Parameter(prefix + name or self.take_any(("@", "*", "?", "-")), quoted)
        if self.take("["):
            parameter.index = self.inside("[", "]", quoted=True, ends=frozenset("}"))
            self.close("]")
        self._operation(parameter, PARAMETER_OPERATORS)
        return parameter

    def _operation(self, parameter: Parameter, operators: tuple[str, ...]) -> None:
        """Read what is done to the parameter's value, and the closing brace."""
        operator = parameter.operator = self.take_any(operators)
        is_pattern = operator.startswith(("#", "%", "/", "^", ","))
        is_quoted = operator == ":" or (parameter.quoted and not is_pattern)
        parameter.argument = self.inside("", "}", is_quoted)
        self.close("}")

    def _backticks(self, quote: str | None) -> Command:
        """`quote` is the double quote right around them, if any. None means one further out."""
        pieces = self._escaped_until("`").split("\\\\")
        if quote is None and any('\\"' in piece for piece in pieces):
            raise ShellError("the command has a quote in backticks that can be read in two ways")
        pieces = [piece.replace(CONTINUATION, "") for piece in pieces]
        for character in "$`" + (quote or ""):
            pieces = [piece.replace("\\" + character, character) for piece in pieces]
        inner = self.nested("\\".join(pieces))
        inner.descend()
        return inner.script()

    def _escaped_until(self, closer: str) -> str:
        start, stops = self.at, frozenset(("\\", closer))
        while True:
            self.take_until(stops)
            if self.peek() == closer:
                self.at += 1
                return self.text[start : self.at - 1]
            if not self.peek():
                raise ShellError("the command has an unclosed quote")
            self.at += len(self.peek(2))


def _check_balance(source: str, opener: str, closer: str) -> None:
    """Count brackets as bash does within arithmetic, where it skips only what is quoted."""
    if opener not in source and closer not in source:
        return
    unclosed, quote, escaped = 0, "", False
    for at, character in enumerate(source):
        if escaped or (character == "\\" and quote != "'"):
            escaped = not escaped
        elif quote:
            quote = "" if character == quote[-1] else quote
        elif character in "'\"":
            quote = "$" + character if source[at - 1 : at] == "$" else character
        elif character in (opener, closer):
            unclosed += 1 if character == opener else -1
            if unclosed < 0:
                break
    if unclosed:
        raise ShellError(f"the command has a `{opener}{closer}` that can be read in two ways")
