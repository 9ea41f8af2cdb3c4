"""From a hook's payload to its effects, for each of Claude Code's routes."""

from __future__ import annotations

import os

from collector import LAUNCHER_NAME
from collector.effects import MAX_COMMAND_LENGTH, Undecidable
from collector.effects.findings import Findings
from collector.effects.marks import unmarked
from collector.effects.mentions import mentioned
from collector.effects.paths import absolute, searched
from collector.effects.places import Places
from collector.effects.probe import Probe
from collector.effects.scope import Scope
from collector.effects.settings import is_settings_file
from collector.shell import ShellError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from collector.effects.findings import Json
    from collector.effects.run import Run


def effects(call: Json, probe: Probe, findings: Findings | None = None) -> list[Json]:
    """What the call would do. When this raises Undecidable, `findings` has what was found first."""
    findings = findings or Findings()
    try:
        if "tool_name" in call:
            tool = _text(call, "tool_name")
            route = _mcp if tool.startswith("mcp__") else ROUTES.get(tool)
            given = call.get("tool_input")
            if not isinstance(given, dict):
                raise Undecidable("its input is not a JSON object")
            findings.add("tool", tool, name=tool)
        else:
            tool, route, given = "Prompt", _prompt, call
        if route:
            folder = os.path.join(probe.project, unmarked(_text(call, "cwd")) or probe.project)
            route(Call(tool, given, Scope.logged_in(Places(probe), folder), findings))
    except ShellError as error:
        raise Undecidable(str(error)) from None
    except RecursionError:
        raise Undecidable("the command is nested too deeply") from None
    return list(findings.effects.values())


class Call:
    __slots__ = ("findings", "given", "scope", "tool")

    def __init__(self, tool: str, given: Json, scope: Scope, findings: Findings) -> None:
        self.tool, self.given, self.scope, self.findings = tool, given, scope, findings

    def text(self, name: str) -> str:
        return unmarked(_text(self.given, name))

    def path(self, written: str) -> str:
        if written == "~" or written.startswith("~/"):
            return self.scope.get("HOME") + written[1:]
        return absolute(written, self.scope.folder)

    def files(self, kind: str, paths: list[str], recursive: bool = False) -> None:
        for path in paths:
            self.findings.files(kind, f"{self.tool} {path}", [path], self.scope.places, recursive)

    def as_run(self, source: str) -> Run:
        """The call as a program's start. Only the routes that need this load the parser."""
        from collector.effects.run import Input, Run
        from collector.effects.walker import Walker

        if len(source) > MAX_COMMAND_LENGTH:
            raise Undecidable(f"the command is longer than {MAX_COMMAND_LENGTH >> 20} MiB")
        return Run(Walker(self.findings), self.tool, [], self.scope, Input(""), source)


def _text(source: Json, name: str) -> str:
    value = source.get(name)
    if not isinstance(value, str | None):
        raise Undecidable(f"its {name} is not text")
    return value or ""


def _shell(call: Call) -> None:
    run = call.as_run(call.text("command"))
    call.findings.text("command", _text(call.given, "command"))
    if call.tool == "PowerShell":
        from collector.effects.powershell import follow

        follow(run, run.source)
    else:
        run.walker.start(run.source, call.scope)


def _read(call: Call) -> None:
    call.files("read", [call.path(call.text("file_path"))])


def _write(call: Call) -> None:
    path = call.path(call.text("file_path"))
    call.findings.write(f"Write {path}", path, call.text("content"), call.scope.places)


def _edit(call: Call) -> None:
    path = call.path(call.text("notebook_path" if call.tool == "NotebookEdit" else "file_path"))
    source, places = f"{call.tool} {path}", call.scope.places
    old, new = call.text("old_string"), call.text("new_string") or call.text("new_source")
    call.findings.write(source, path, new, places, "change")
    if old.count(LAUNCHER_NAME) > new.count(LAUNCHER_NAME) and is_settings_file(places, path):
        call.findings.operation("hooks-off", source)


def _search(call: Call) -> None:
    shows = call.tool == "Grep" and call.text("output_mode") not in ("files_with_matches", "count")
    kind, folder = "read" if shows else "list", call.path(call.text("path"))
    call.files(kind, [folder], recursive=True)
    call.files(kind, searched(folder, call.text("glob" if call.tool == "Grep" else "pattern")))


def _fetch(call: Call) -> None:
    url = call.text("url")
    if url.lower().startswith("file://"):
        call.files("read", [call.path(url[len("file://") :])])
    else:
        call.findings.connect(f"{call.tool} {url}", url)


def _mcp(call: Call) -> None:
    from collector.effects.mcp import follow

    follow(call)


def _prompt(call: Call) -> None:
    """Claude Code attaches each file that is mentioned as `@path`, with no tool call."""
    call.findings.text("prompt", _text(call.given, "prompt"))
    probe = call.scope.places.probe
    for name in mentioned(call.text("prompt")):
        if probe.exists(path := os.path.normpath(call.path(name))):
            call.files("list" if probe.is_folder(path) else "read", [path])


ROUTES: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys(("Bash", "Monitor", "PowerShell"), _shell),
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit"), _edit),
    **dict.fromkeys(("Grep", "Glob"), _search),
    "Read": _read,
    "Write": _write,
    "WebFetch": _fetch,
}
