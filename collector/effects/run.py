"""One start of one program: what its description is given, and how it reports."""

from __future__ import annotations

import os

from collector.effects.disk.paths import absolute
from collector.effects.scope import WHERE, Scope
from collector.effects.text.limits import bounded, replaced
from collector.effects.text.marks import FETCHED, UNKNOWN, is_download, origins, shown
from collector.effects.text.targets import CONNECTION_VARIABLES, ENVIRONMENT_VARIABLES, named_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from collector.effects.disk.places import Places
    from collector.effects.disk.probe import Probe
    from collector.effects.interpreter.walker import Walker

    # A description reports a program's effects, and returns its output where that is known.
    Description = Callable[["Run"], str | None]
    Table = dict[str, Description]

TARGET_VARIABLES = CONNECTION_VARIABLES | ENVIRONMENT_VARIABLES
SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php")


class Input:
    """A command's standard input, as far as it is known."""

    __slots__ = ("is_given", "lines")

    def __init__(self, text: str) -> None:
        self.is_given = bool(text)
        self.lines = text.splitlines(keepends=True)[::-1]

    def line(self) -> str:
        return self.lines.pop().strip() if self.lines else UNKNOWN

    def rest(self) -> str:
        lines, self.lines = self.lines, []
        return "".join(reversed(lines))


class Run:
    __slots__ = ("args", "program", "scope", "source", "stdin", "walker")

    def __init__(
        self, walker: Walker, program: str, args: list[str], scope: Scope, stdin: Input, source: str
    ) -> None:
        self.walker = walker
        self.program = program
        self.args: list[str] = args
        self.scope: Scope = scope
        self.stdin = stdin
        self.source = source

    @property
    def places(self) -> Places:
        return self.scope.places

    @property
    def probe(self) -> Probe:
        return self.scope.places.probe

    def path(self, written: str) -> str:
        return absolute(written, self.scope.folder)

    def contents(self, path: str) -> str:
        return (
            self.stdin.rest()
            if path in ("-", "/dev/stdin")
            else self.places.contents(self.path(path))
        )

    def filtered(self, paths: Iterable[str] = ()) -> str:
        """The output of a program that passes on, in some form, these files or else its input."""
        return UNKNOWN + origins("".join(origins(self.contents(path)) for path in paths or "-"))

    def announce(self, word: str, **facts: object) -> None:
        """Note that the program written as `word` starts, and the repositories that it works in."""
        findings, script = self.walker.findings, ""
        if "/" in word or word.endswith(SCRIPT_ENDINGS) or facts:
            script = shown(os.path.normpath(self.path(word)))
            facts["script"] = script.removeprefix(f"{self.probe.project}/")
        program, args = shown(word.rpartition("/")[2]), list(map(shown, self.args))
        if findings.locator:
            findings.repositories = findings.locator.of_program(self, script)
        findings.add("run", self.source, program=program, args=args, **facts)

    def move_to(self, folder: str) -> None:
        """Go on in another folder, as `git -C` does, while the shell stays where it is."""
        self.scope = Scope(self.scope)
        self.scope.enter(self.path(folder))

    def aim_at(self, words: list[str]) -> None:
        """Go on against what these words name, such as a host, a cluster or an environment."""
        self.scope = Scope(self.scope)
        self.scope.aim_at(named_in(words))

    def files(
        self, kind: str, paths: Iterable[str], recursive: bool = False, how: str = ""
    ) -> None:
        if named := [self.path(path) for path in paths if path not in ("", "-")]:
            self.walker.findings.files(kind, self.source, named, self.places, recursive, how)

    def write(self, path: str, text: str, how: str = "") -> None:
        if path not in ("", "-"):
            self.walker.findings.write(self.source, self.path(path), text, self.places, how)

    def connect(self, address: str, sent: str = "") -> str:
        return self.walker.findings.connect(self.source, address, sent)

    def operation(self, name: str, words: Iterable[str] = ()) -> None:
        """Its targets are named by `words`, and by the variables and the wrappers around it."""
        scope = self.scope
        settings = sorted(name for name in TARGET_VARIABLES & scope.exported if scope.holder(name))
        targets = named_in([*words, *map(scope.get, settings)]) + scope.items(WHERE)
        findings = self.walker.findings
        # As in `kubectl apply -f ../shop/deploy.yaml`, or with that file piped in.
        files = [word.rpartition("=")[2] for word in self.args if "/" in word]
        inputs = findings.locator.of_files(self, files) if findings.locator else []
        inputs += findings.read_from if self.stdin.is_given else ()
        findings.operation(name, self.source, targets + self.walker.names(settings), inputs)

    def sql(self, text: str, names: Iterable[str] = ()) -> None:
        from collector.effects.text.sql import (  # It needs the slow `re`.
            CREATE,
            may_write,
            read_sql,
        )

        chosen, changes = read_sql(text, has_escapes=self.program.startswith(("mysql", "maria")))
        targets = [*names, *chosen]
        self.operation("use-database", targets)
        if may_write(text):
            self.operation("write-data", targets)
        for name, subject in changes:
            if name == CREATE:
                self.walker.new_tables.add(subject)
            elif subject not in self.walker.new_tables:
                self.operation(name, [*targets, subject])

    def check_code(self, code: str) -> None:
        if FETCHED in code and any(map(is_download, code.splitlines())):
            self.operation("run-download")

    def start(self, words: list[str]) -> str:
        return self.walker.run(words, self.scope, self.stdin, self.source) if words else UNKNOWN

    def set_options(self, names: list[str], are_on: bool = True) -> None:
        """Note the shell's options that change what a glob matches. zsh ignores case and `_`."""
        for written in names:
            name = written.lower().replace("_", "").replace("-", "").replace("dotglob", "globdots")
            name = name if are_on else name[2:] if name.startswith("no") else f"no{name}"
            self.places.glob_options.add(name)

    def with_secrets(self, are_loaded: bool, step: Callable[[], str | None]) -> str | None:
        """Take a step for which alone secrets may be loaded, as by `dotenv --`."""
        outer = self.walker.has_loaded_secrets
        self.walker.has_loaded_secrets |= are_loaded
        output = step()
        self.walker.has_loaded_secrets = outer
        return output

    def interpret(self, script: str, arguments: list[str]) -> None:
        """Note that this interpreter runs a script, which rules then know by its own name too."""
        inner = Run(self.walker, "", arguments, self.scope, self.stdin, self.source)
        inner.announce(script, interpreter=self.program)

    def start_filled(self, words: list[str], placeholder: str, value: str) -> None:
        """Start a command with `value` in place of each `placeholder`, as `find -exec` does."""
        self.start(bounded(replaced(word, placeholder, value) for word in words))

    def start_shell(self, script: str, arguments: Iterable[str] = (), path: str = UNKNOWN) -> str:
        self.check_code(script)
        scope = Scope(self.scope, is_new_shell=True)
        scope.is_zsh = self.program == "zsh"
        scope.assign("@", *arguments)
        scope.assign("0", path)
        scope.assign("BASH_SOURCE", path)
        return self.walker.script(script, scope, self.stdin)
