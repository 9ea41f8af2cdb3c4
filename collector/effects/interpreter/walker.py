"""Follow a script from start to end without running it. Every branch is taken."""

from __future__ import annotations

from collector import LAUNCHER_NAME
from collector.effects import Undecidable
from collector.effects.disk.paths import absolute
from collector.effects.findings import Findings
from collector.effects.interpreter.expansion import Expander
from collector.effects.interpreter.idioms import (
    forks_for_ever,
    loads_variables,
    masked_stages,
    plain_arguments,
)
from collector.effects.interpreter.redirections import Redirections
from collector.effects.programs import MAKE_NO_FOLDER, PROGRAMS, name_of
from collector.effects.programs.scripts import SHELLS, run_written_file
from collector.effects.programs.unknown_programs import stranger
from collector.effects.run import Input, Run
from collector.effects.scope import LEFT, STAYED, STRICT, Scope
from collector.effects.settings import starts_our_script
from collector.effects.text.limits import joined
from collector.effects.text.marks import CREDENTIAL, SOME, UNKNOWN, is_download, without_origins
from collector.effects.text.targets import CONNECTION_VARIABLES, named_in
from collector.shell import MAX_DEPTH, TOO_DEEP, ShellError, syntax
from collector.shell.parser import parse


class Walker(Expander):
    """Each step takes what a command would find on its input, and gives what it would print."""

    __slots__ = (
        *("branches", "calls", "copied", "depth", "made_folders"),
        *("new_branches", "new_tables", "overwritten", "piped", "tested", "traps"),
    )

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.depth = 0
        # The functions that are running, each with the values that its `local` variables hide.
        self.calls: dict[str, dict[str, list[str]]] = {}
        self.traps: list[tuple[str, Scope]] = []
        self.tested: set[str] = set()  # Paths of which the script asked whether they exist.
        self.made_folders = False  # Whether a folder that is not on the disk may exist by now.
        self.branches: dict[str, list[str]] = {}  # What each work tree has been switched to.
        self.new_branches: set[str] = set()
        self.new_tables: set[str] = set()
        self.copied: set[str] = set()  # Files of which the script has kept a copy.
        self.overwritten: list[str] = []  # The files that the present command's output replaces.
        self.piped: syntax.Command | None = None  # The stage whose output goes to a pipe.

    def start(self, text: str, scope: Scope) -> None:
        self.show(self.script(text, scope, Input("")), text)
        for handler, its_scope in self.traps:  # A handler that sets a trap lengthens the list.
            self.script(handler, its_scope, Input(""))

    def show(self, output: str, source: str) -> None:
        """`output` reaches Claude."""
        if CREDENTIAL in output:
            self.findings.operation("show-credential", source)

    def script(self, text: str, scope: Scope, stdin: Input) -> str:
        tree = self._parse(text, scope, stdin)
        own_file = absolute(scope.get("0"), scope.folder)  # After `sh -c`, `$0` is any argument.
        if scope.places.contents(own_file) == text and forks_for_ever("$0", tree):
            self.findings.operation("fork-bomb", text.strip())
        return self._walk(tree, scope, stdin)

    def _parse(self, text: str, scope: Scope, stdin: Input) -> syntax.Command:
        try:
            return parse(text, self.depth, scope.is_zsh)
        except ShellError as error:
            if error.before:  # Bash runs the lines above a faulty one.
                self._walk(error.before, scope, stdin)
            raise

    def substitute(self, body: syntax.Command, scope: Scope) -> str:
        output = self.run_in_place(body, Scope(scope))
        self.consulted |= dict.fromkeys(named_in(plain_arguments(body)))
        return output

    def run_in_place(self, body: syntax.Command, scope: Scope) -> str:
        self._descend()
        output = self._walk(body, scope, Input(UNKNOWN))
        self.depth -= 1
        return output

    def run(self, words: list[str], scope: Scope, stdin: Input, source: str) -> str:
        """Follow a program, which is found by its name alone, wherever it lives."""
        name = name_of(words[0])
        if "/" in words[0] and name != "hookwatch" and starts_our_script(words[0], scope):
            name = LAUNCHER_NAME  # Each of those scripts starts it.
        outer = self.findings.repositories
        Run(self, name, words[1:], scope, stdin, source).announce(words[0])
        self.made_folders |= name not in MAKE_NO_FOLDER
        self._descend()
        outputs = [
            describe(Run(self, name, words[1:], scope, stdin, source))
            for describe in PROGRAMS.get(name, [stranger])
        ]
        if "/" in words[0] and scope.places.written:
            outputs.append(run_written_file(Run(self, words[0], words[1:], scope, stdin, source)))
        elif is_download(words[0]):
            self.findings.operation("run-download", source)
        elif without_origins(words[0]) == UNKNOWN and words[1:] and UNKNOWN not in words[1]:
            outputs.append(self.run(words[1:], scope, stdin, source))  # As in `$SUDO rm`.
        self.depth -= 1
        self.findings.repositories = outer
        return next((output for output in outputs if output is not None), UNKNOWN)

    def export(self, name: str, scope: Scope, source: str) -> None:
        scope.exported.add(name)
        if name in CONNECTION_VARIABLES:
            targets = named_in([scope.get(name)]) + self.names([name])
            self.findings.operation("use-database", source, targets)

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Undecidable(TOO_DEEP)

    def _walk(self, command: syntax.Command, scope: Scope, stdin: Input) -> str:
        match command:
            case syntax.Simple():
                return self._simple(command, scope, stdin)
            case syntax.Sequence():
                return joined([self._step(*step, scope, stdin) for step in command.steps])
            case syntax.Pipeline():
                return self._pipeline(command, scope, stdin)
            case syntax.Subshell():
                return self._walk(command.body, Scope(scope), stdin)
            case syntax.Redirected():
                files = Redirections(self, command.redirects, scope, stdin, command.source)
                return files.deliver(self._walk(command.body, scope, files.stdin))
            case syntax.Choice():
                return self._choice(command, scope, stdin)
            case syntax.Loop():
                return self._loop(command, scope, stdin)
            case syntax.For():
                return self._for(command, scope, stdin)
            case syntax.Test():
                words = [self.text(word, scope) for word in command.words]
                self.tested.update(absolute(word, scope.folder) for word in words)
            case syntax.Function():
                scope.define({command.name: command.body})
                if forks_for_ever(command.name, command.body):
                    self.findings.operation("fork-bomb", f"{command.name}() {{ … }}")
        return ""

    def _step(self, operator: str, command: syntax.Command, scope: Scope, stdin: Input) -> str:
        """A command is taken to succeed, except a `cd` to a folder that cannot be there."""
        stayed = scope.take(STAYED)
        if operator == ";":
            scope.take(LEFT)  # More follows, so the way out was only taken on a condition.
        if operator == "||":
            fallback = Scope(scope)
            if stayed:
                fallback.enter(stayed)
            self._walk(command, fallback, stdin)
            is_only_way = stayed and LEFT not in fallback.variables
            scope.merge([fallback] if is_only_way else [fallback, Scope(scope)])
            return ""
        if stayed and operator == ";" and scope.get(STRICT) != "on":
            scope.enter(stayed)
        output = self._walk(command, scope, stdin)
        if stayed and operator == "&&":
            scope.assign(STAYED, stayed)
        return output

    def _pipeline(self, pipeline: syntax.Pipeline, scope: Scope, stdin: Input) -> str:
        outer, harmless = self.reading, masked_stages(pipeline)
        for at, stage in enumerate(pipeline.commands):
            self.reading = "load" if at < harmless else outer
            is_last = stage is pipeline.commands[-1]
            self.piped = None if is_last else stage
            # zsh runs the last stage in the shell itself, so `echo a | read name` sets the name.
            its_scope = scope if is_last and scope.is_zsh else Scope(scope)
            stdin = Input(self._walk(stage, its_scope, stdin))
        self.reading = outer
        return stdin.rest()

    def _choice(self, choice: syntax.Choice, scope: Scope, stdin: Input) -> str:
        branches, outputs = [], []
        for condition, body in choice.arms:
            self._walk(condition, scope, stdin)
            scope.take(STAYED)
            branches.append(Scope(scope))
            outputs.append(self._walk(body, branches[-1], stdin))
        scope.merge(branches if choice.total else [*branches, Scope(scope)])
        return joined(outputs)

    def _loop(self, loop: syntax.Loop, scope: Scope, stdin: Input) -> str:
        """Go round once, or once for each line that the loop reads."""
        outputs = []
        while True:
            unread = len(stdin.lines)
            self._walk(loop.condition, scope, stdin)
            outputs.append(self._body(loop.body, scope, stdin))
            if not 0 < len(stdin.lines) < unread:
                return joined(outputs)

    def _for(self, loop: syntax.For, scope: Scope, stdin: Input) -> str:
        outputs = []
        for values in self._rounds(loop, scope):
            for name, value in zip(loop.name.split(" "), values, strict=False):
                scope.assign(name, value)
            outputs.append(self._body(loop.body, scope, stdin))
        return joined(outputs)

    def _rounds(self, loop: syntax.For, scope: Scope) -> list[tuple[str, ...]]:
        """The values of the loop's variables in each round."""
        # One number is as good as another, and nested counting loops stay cheap.
        values = [SOME if value.isdigit() else value for value in self.fields(loop.words, scope)]
        width = loop.name.count(" ") + 1
        rounds = (tuple(values[at : at + width]) for at in range(0, len(values), width))
        return list(dict.fromkeys(rounds)) or [(UNKNOWN,) * width]

    def _body(self, body: syntax.Command, scope: Scope, stdin: Input) -> str:
        """Follow the body of a loop or a function. Only an `exit` reaches beyond it."""
        output = self._walk(body, scope, stdin)
        if scope.take(LEFT) == "exit":
            scope.assign(LEFT, "exit")
        return output

    def _simple(self, command: syntax.Simple, scope: Scope, stdin: Input) -> str:
        if not self.depth:
            self.consulted = {}
        is_piped = command is self.piped
        words = self._words(command, scope)
        if not command.redirects:
            return self._execute(command, words, scope, stdin)
        files = Redirections(self, command.redirects, scope, stdin, command.source)
        if files.has_socket and words and name_of(words[0]) in SHELLS:
            self.findings.operation("remote-shell", command.source)
        outer, self.overwritten = self.overwritten, [path for path, how in files.outputs if not how]
        output = self._execute(command, words, scope, files.stdin)
        self.overwritten = outer
        left = files.deliver(output if words else files.stdin.rest())  # As in `$(<file)`.
        return left or output * is_piped  # zsh writes to the pipe as well as to the files.

    def _words(self, command: syntax.Simple, scope: Scope) -> list[str]:
        if not loads_variables(command):
            return self.fields(command.words, scope)
        outer, self.reading = self.reading, "load"
        loaded = self.fields(command.words[:2], scope)
        self.reading, self.has_loaded_secrets = outer, True
        return loaded + self.fields(command.words[2:], scope)

    def _execute(self, command: syntax.Simple, words: list[str], scope: Scope, stdin: Input) -> str:
        if words[:1] == ["local"] and self.calls:
            self._hide([assignment.name for assignment in command.declared] + words[1:], scope)
        for assignment in command.declared:
            self._assign(assignment, scope)
            if words[0] == "export":
                self.export(assignment.name, scope, command.source)
        earlier = {item.name: scope.variables.get(item.name) for item in command.assignments}
        for assignment in command.assignments:
            self._assign(assignment, scope)
            if words:
                self.export(assignment.name, scope, command.source)
        if not words:
            return ""
        if words[0] in scope.functions and words[0] not in self.calls:
            output = self._call(words[0], words[1:], scope, stdin)
        else:
            output = self.run(words, scope, stdin, command.source)
        for name, items in earlier.items():  # As in `IFS= read line`, where only `line` lasts.
            scope.take(name)
            if items is not None:
                scope.assign(name, *items)
        return output

    def _call(self, name: str, arguments: list[str], scope: Scope, stdin: Input) -> str:
        outer = scope.items("@")
        scope.assign("@", *arguments)
        self._descend()
        self.calls[name] = {}
        output = self._body(scope.functions[name], scope, stdin)
        scope.variables.update(self.calls.pop(name))
        self.depth -= 1
        scope.assign("@", *outer)
        return output

    def _hide(self, names: list[str], scope: Scope) -> None:
        hidden = next(reversed(self.calls.values()))
        for name in names:
            if scope.holder(name):  # Otherwise it keeps its value, which a trap may need.
                hidden.setdefault(name, scope.items(name))

    def _assign(self, assignment: syntax.Assignment, scope: Scope) -> None:
        name, word = assignment.name, assignment.value
        outer, self.consulted = self.consulted, {}
        index = self.text(assignment.index, scope)
        if word and isinstance(word[0], syntax.Array):
            items = self.fields(word[0].words, scope)
            self.arrays.add(name)
            if not assignment.extends:
                scope.assign(name)
            scope.extend(name, items)
        elif assignment.index:
            scope.assign(element := f"{name}[{index}]", self.text(word, scope))
            scope.extend(name, scope.items(element))
        else:
            prefix: syntax.Word = [syntax.Parameter(name, True)] if assignment.extends else []
            scope.assign(name, self.text(prefix + word, scope))
        self.made_from[name], self.consulted = list(self.consulted), outer
