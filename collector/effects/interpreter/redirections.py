"""Where a command's input comes from, and where its output goes."""

from __future__ import annotations

from collector.effects.disk.paths import absolute
from collector.effects.run import Input
from collector.effects.text.marks import BELOW, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.interpreter.walker import Walker
    from collector.effects.scope import Scope
    from collector.shell.syntax import Redirect

SOCKETS = ("/dev/tcp/", "/dev/udp/")
SCREEN = "/dev/stderr"


class Redirections:
    __slots__ = ("has_input", "has_socket", "outputs", "scope", "source", "stdin", "walker")

    def __init__(
        self, walker: Walker, redirects: list[Redirect], scope: Scope, stdin: Input, source: str
    ) -> None:
        self.walker, self.scope, self.stdin, self.source = walker, scope, stdin, source
        self.has_input = self.has_socket = False
        self.outputs: list[tuple[str, str]] = []  # Each file of the standard output, with how.
        for redirect in redirects:
            if redirect.operator.startswith("<<"):
                self._feed(walker.text(redirect.target, scope))
            else:
                for target in walker.fields([redirect.target], scope):
                    self._open(redirect.descriptor, redirect.operator, target)

    def _feed(self, text: str) -> None:
        """Of several inputs, bash reads only the last, and zsh reads them all."""
        self.stdin = Input(f"{text}\n{self.stdin.rest()}" if self.has_input else text)
        self.has_input = True

    def _open(self, descriptor: str, operator: str, target: str) -> None:
        is_output = ">" in operator and "<" not in operator and descriptor in ("", "1")
        if operator.endswith("&") and (target.rstrip("-").isdigit() or target == "-"):
            self.outputs += [(SCREEN, "")] if is_output and target != "1" else []
            return
        findings, places = self.walker.findings, self.scope.places
        path = absolute(target, self.scope.folder)
        how = "change" if operator.endswith((">>", "<>")) else ""
        self.has_socket |= path.startswith(SOCKETS)
        if "<" in operator and path.startswith(SOCKETS):
            self._feed(findings.connect(self.source, path.split("/")[3]))
        elif "<" in operator:
            findings.files("read", self.source, [path], places, how=self.walker.reading)
            self._feed(places.contents(path))
        if is_output:
            self.outputs.append((path, how))
        elif ">" in operator:
            findings.write(self.source, path, UNKNOWN, places, how)

    def deliver(self, output: str) -> str:
        """Write the command's output to its files, and give what is left for a pipe."""
        for path, how in self.outputs:
            if path.startswith(SOCKETS):
                self.walker.findings.connect(self.source, path.split("/")[3], output)
            elif path in (SCREEN, "/dev/tty"):
                self.walker.show(output, self.source)
            elif path == "/dev/stdout":
                return output
            else:
                self.walker.findings.write(self.source, path, output, self.scope.places, how)
                if BELOW in path and not (output or how):  # It empties all that a search finds.
                    self.walker.findings.files("delete", self.source, [path], self.scope.places)
        return "" if self.outputs else output
