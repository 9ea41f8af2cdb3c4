"""The grammar of bash: lists, pipelines and compound commands."""

from __future__ import annotations

from collector.shell import TOO_DEEP, ShellError
from collector.shell.conditions import read_condition
from collector.shell.simple import SimpleReader, spelling
from collector.shell.syntax import (
    Choice,
    Command,
    For,
    Function,
    Loop,
    Parameter,
    Pipeline,
    Redirected,
    Sequence,
    Step,
    Subshell,
    Test,
    Word,
    is_lone_star,
)

CLOSERS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
OPENERS = frozenset(("{", "[[", "if", "while", "until", "for", "select", "case"))
NOT_COMMANDS = CLOSERS | {"!", "in", "]]"}
CASE_ENDS = (";;&", ";;", ";&")


def parse(text: str, depth: int = 0) -> Command:
    """Parse a script that is itself `depth` levels deep. Raises ShellError."""
    if "\0" in text:  # Bash drops it, stops at it or refuses it, by how the text arrives.
        raise ShellError("the command has a NUL character")
    parser = Parser(text, depth)
    steps: list[Step] = []
    try:
        while parser.skip_lines():
            steps += parser.line()
    except ShellError as error:
        fault = error
    except RecursionError:  # A level takes up to 14 frames, and the caller's count too.
        fault = ShellError(TOO_DEEP)
    else:
        return Sequence(steps)
    fault.before = Sequence(steps) if steps else None
    raise fault


class Parser(SimpleReader):
    __slots__ = ()

    def line(self) -> list[Step]:
        """Read as much as bash does before it runs any of it."""
        steps = self._list(one_line=True).steps
        if self.skip_blanks() not in ("", "\n"):
            raise self.unexpected()
        return steps

    def script(self) -> Command:
        body = self._list()
        if self.peek():
            raise self.unexpected()
        return body

    def substitution(self, closer: str = ")") -> Command:
        # A line break in here does not start the here-documents of the line around it.
        outer, self.here_documents = self.here_documents, []
        self.descend()
        self.substitutions += 1
        body = self._list()
        self.skip_blanks()
        if not self.take(closer):
            raise self.unexpected(f"`{closer}`")
        self.substitutions -= 1
        self.depth -= 1
        outer += self.here_documents
        self.here_documents = outer
        return body

    def _list(self, one_line: bool = False) -> Sequence:
        steps: list[Step] = []
        skip = self.skip_blanks if one_line else self.skip_lines
        while skip() not in ("", "\n", ")", ";") and not self._at_closer():
            chain = [(";", self._pipeline())]
            while operator := self.take_any(("&&", "||")):
                self.skip_lines()
                chain.append((operator, self._pipeline()))
            background = self.take("&")
            steps += [(";", Subshell(Sequence(chain)))] if background else chain
            if self.ahead(2) in CASE_ENDS or not (
                background or self.take(";") or self.peek() == "\n"
            ):
                break
        return Sequence(steps)

    def _at_closer(self) -> bool:
        # The brace that ends `"${ command; }"` need not stand alone.
        return self.keyword() in CLOSERS or (self.substitutions > 0 and self.peek() == "}")

    def _body(self, closer: str = "") -> Command:
        body = self._list()
        if not body.steps:
            raise self.unexpected("a command")
        if closer:
            self.expect(closer)
        return body

    def _pipeline(self) -> Command:
        while (keyword := self.keyword()) in ("!", "time"):
            self.take(keyword)
            if keyword == "time":
                self.take_keyword("-p")
                self.take_keyword("--")
            if self.skip_blanks() in ("", "\n", ";"):
                return Sequence([])
        commands = [self._command()]
        while self.skip_blanks() == "|" and self.ahead(2) != "||":
            self.take_any(("|&", "|"))
            self.skip_lines()
            commands.append(self._command())
        return Pipeline(commands) if len(commands) > 1 else commands[0]

    def _command(self) -> Command:
        keyword = self.keyword()
        if keyword in NOT_COMMANDS:
            raise self.unexpected()
        if keyword in OPENERS or self.peek() == "(":
            return self._compound()
        if keyword == "function" and self.take(keyword):
            return self._function(self.required_word(), needs_parentheses=False)
        if keyword == "coproc" and self.take(keyword):
            return Subshell(self._coprocess())
        command = self.simple()
        if self.peek() == "(" and len(command.words) == 1:
            if command.assignments or command.declared or command.redirects:
                raise self.unexpected()
            return self._function(command.words[0], needs_parentheses=True)
        return command

    def _at_compound(self) -> bool:
        return self.skip_blanks() == "(" or self.keyword() in OPENERS

    def _function(self, name: Word, needs_parentheses: bool) -> Command:
        self.skip_blanks()
        start = self.at
        if not (self.take("(") and self.skip_blanks() == ")" and self.take(")")):
            self.at = start
            if needs_parentheses:
                raise self.unexpected()
        self.skip_lines()
        if not self._at_compound():
            raise self.unexpected("the body of a function")
        return Function(spelling(name), self._compound())

    def _coprocess(self) -> Command:
        self.skip_blanks()
        start = self.at
        if self._at_compound() or (self.take_name() and self._at_compound()):
            return self._compound()
        self.at = start
        return self.simple()

    def _compound(self) -> Command:
        self.descend()
        keyword = self.keyword()
        self.take(keyword)
        body: Command
        if keyword == "{":
            body = self._body("}")
        elif keyword == "[[":
            body = read_condition(self)
        elif keyword == "if":
            body = self._if()
        elif keyword == "case":
            body = self._case()
        elif keyword in ("while", "until"):
            body = Loop(self._body("do"), self._body("done"))
        elif keyword in ("for", "select"):
            body = self._for()
        elif arithmetic := self.arithmetic():
            body = Test([arithmetic])
        else:
            self.take("(")
            body = Subshell(self._body(")"))
        self.depth -= 1

        start, redirects = self.at, []
        while self.skip_blanks() and (redirect := self.redirect()):
            redirects.append(redirect)
        return (
            Redirected(body, redirects, self.text[start : self.at].strip()) if redirects else body
        )

    def _if(self) -> Command:
        arms = [(self._body("then"), self._body())]
        while self.take_keyword("elif"):
            arms.append((self._body("then"), self._body()))
        if total := self.take_keyword("else"):
            arms.append((Sequence([]), self._body()))
        self.expect("fi")
        return Choice(arms, total)

    def _case(self) -> Command:
        subject = Test([self.required_word()])
        self.skip_lines()
        self.expect("in")
        arms: list[tuple[Command, Command]] = []
        falls_through = total = False
        while self.skip_lines() and self.keyword() != "esac":
            self.take("(")
            patterns = [self.required_word()]
            while self.skip_blanks() == "|" and self.take("|"):
                patterns.append(self.required_word())
            self.expect(")")
            total |= any(map(is_lone_star, patterns))
            arms.append((Test(patterns), self._list()))
            if not (end := self.take_any(CASE_ENDS)):
                break
            falls_through |= end != ";;"
        self.expect("esac")
        # After `;&` or `;;&` more than one arm can run, so each is a choice of its own.
        choices = [Choice([arm], False) for arm in arms] if falls_through else [Choice(arms, total)]
        return Sequence([(";", subject), *((";", choice) for choice in choices)])

    def _for(self) -> Command:
        self.skip_blanks()
        if arithmetic := self.arithmetic():
            return Loop(Test([arithmetic]), self._loop_body())
        name = spelling(self.required_word())
        words: list[Word] = [[Parameter("@", True)]]
        self.skip_lines()
        if self.take_keyword("in"):
            words = []
            while self.skip_blanks() not in (";", "\n"):
                words.append(self.required_word())
        return For(name, words, self._loop_body())

    def _loop_body(self) -> Command:
        self.skip_blanks()
        self.take(";")
        self.skip_lines()
        if self.take_keyword("{"):
            return self._body("}")
        self.expect("do")
        return self._body("done")
