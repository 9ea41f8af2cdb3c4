"""From a hook's payload to its effects, for each of Claude Code's tools."""

from __future__ import annotations

import os

from collector.effects import MAX_COMMAND_LENGTH, Undecidable
from collector.effects.findings import Findings
from collector.effects.marks import unmarked
from collector.effects.places import absolute, searched
from collector.effects.probe import Probe
from collector.effects.scope import Scope
from collector.shell import ShellError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.findings import Json

SHELL_TOOLS = ("Bash", "Monitor")
FILE_TOOLS = {
    "Read": ("read", "file_path"),
    "Write": ("write", "file_path"),
    "Edit": ("write", "file_path"),
    "MultiEdit": ("write", "file_path"),
    "NotebookEdit": ("write", "notebook_path"),
}
SEARCH_TOOLS = {"Grep": ("read", "glob"), "Glob": ("list", "pattern")}


def effects(call: Json, probe: Probe) -> list[Json]:
    """What the call would do. Raises Undecidable when that cannot be worked out."""
    if "tool_name" not in call:
        return [{"kind": "prompt", "text": _text(call, "prompt")}]
    try:
        return _of_tool(call, probe)
    except ShellError as error:
        raise Undecidable(str(error)) from None
    except RecursionError:
        raise Undecidable("the command is nested too deeply") from None


def _of_tool(call: Json, probe: Probe) -> list[Json]:
    tool, given = _text(call, "tool_name"), call.get("tool_input")
    if not isinstance(given, dict):
        raise Undecidable("its input is not a JSON object")
    folder = os.path.join(probe.project, unmarked(_text(call, "cwd")) or probe.project)
    findings = Findings(probe)

    def path(name: str) -> str:
        written = unmarked(_text(given, name))
        if written == "~" or written.startswith("~/"):
            return probe.home + written[1:]
        return absolute(written, folder)

    if tool in SHELL_TOOLS:
        command = _text(given, "command")
        _follow(command, folder, findings)
        return [{"kind": "command", "text": command}, *findings.effects.values()]
    if tool in FILE_TOOLS:
        kind, name = FILE_TOOLS[tool]
        findings.files(kind, f"{tool} {path(name)}", [path(name)])
    elif tool in SEARCH_TOOLS:
        kind, name = SEARCH_TOOLS[tool]
        names = unmarked(_text(given, name))
        source = f"{tool} {path('path')} {names}".rstrip()
        findings.files(kind, source, [path("path")], recursive=True)
        findings.files(kind, source, searched(path("path"), names))
    return list(findings.effects.values())


def _text(source: Json, name: str) -> str:
    value = source.get(name)
    if not isinstance(value, str | None):
        raise Undecidable(f"its {name} is not text")
    return value or ""


def _follow(command: str, folder: str, findings: Findings) -> None:
    from collector.effects.walker import Walker  # Calls of the other tools never load the parser.

    if len(command) > MAX_COMMAND_LENGTH:
        raise Undecidable(f"the command is longer than {MAX_COMMAND_LENGTH >> 20} MiB")
    home = findings.probe.home
    scope = Scope()
    scope.enter(folder)
    # On macOS, TMPDIR ends with a slash, and scripts rely on that.
    for name, value in (("HOME", home), ("USER", os.path.basename(home)), ("TMPDIR", "/tmp/")):
        scope.export(name, value)
    Walker(findings).start(unmarked(command), scope)
