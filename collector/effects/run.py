"""One start of one program: what its description is given, and how it reports."""

from __future__ import annotations

from collector.effects.limits import bounded, replaced
from collector.effects.marks import UNKNOWN
from collector.effects.places import absolute
from collector.effects.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from collector.effects.walker import Walker

    # A description reports a program's effects, and returns its output where that is known.
    Table = dict[str, Callable[["Run"], str | None]]


class Input:
    """A command's standard input, as far as it is known."""

    __slots__ = ("lines",)

    def __init__(self, text: str) -> None:
        self.lines = text.splitlines(keepends=True)[::-1]

    def line(self) -> str:
        return self.lines.pop().strip() if self.lines else UNKNOWN

    def rest(self) -> str:
        lines, self.lines = self.lines, []
        return "".join(reversed(lines))


class Run:
    __slots__ = ("args", "probe", "program", "scope", "source", "stdin", "walker")

    def __init__(
        self, walker: Walker, program: str, args: list[str], scope: Scope, stdin: Input, source: str
    ) -> None:
        self.walker = walker
        self.probe = walker.findings.probe
        self.program = program
        self.args: list[str] = args
        self.scope: Scope = scope
        self.stdin = stdin
        self.source = source

    def path(self, written: str) -> str:
        return absolute(written, self.scope.folder)

    def move_to(self, folder: str) -> None:
        """Go on in another folder, as `git -C` does, while the shell stays where it is."""
        self.scope = Scope(self.scope)
        self.scope.enter(self.path(folder))

    def files(self, kind: str, paths: Iterable[str], **facts: bool) -> None:
        named = [self.path(path) for path in paths if path not in ("", "-")]
        self.walker.findings.files(kind, self.source, named, **facts)

    def report(self, kind: str, **facts: object) -> None:
        self.walker.findings.add(kind, self.source, **facts)

    def start(self, words: list[str]) -> str:
        return self.walker.run(words, self.scope, self.stdin, self.source) if words else UNKNOWN

    def start_filled(self, words: list[str], placeholder: str, value: str) -> None:
        """Start a command with `value` in place of each `placeholder`, as `find -exec` does."""
        self.start(bounded(replaced(word, placeholder, value) for word in words))

    def start_shell(self, script: str, arguments: Iterable[str] = ()) -> str:
        scope = Scope(self.scope, is_new_shell=True)
        scope.assign("@", *arguments)
        return self.walker.script(script, scope, self.stdin)
