"""From a hook's payload to its effects, for each of Claude Code's routes."""

from __future__ import annotations

import os

from collector.effects import MAX_COMMAND_LENGTH, Undecidable
from collector.effects.disk.paths import absolute, local_path, searched
from collector.effects.disk.places import Places
from collector.effects.disk.probe import Probe
from collector.effects.findings import Findings
from collector.effects.scope import Scope
from collector.effects.settings import edits_switch_hooks_off
from collector.effects.text.marks import unmarked
from collector.shell import ShellError, UnexpectedToken

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from collector.effects.findings import Json
    from collector.effects.interpreter.walker import Walker
    from collector.effects.run import Run

    # An exact reading stops at a limit or a fault. `tolerance.py` has the other two.
    Effort = Literal["exact", "tolerant", "hurried"]

# Copilot CLI runs Claude Code's hooks, with the same names for tools but its own for arguments.
OTHER_NAMES = {
    "file_path": "path",
    "content": "file_text",
    "old_string": "old_str",
    "new_string": "new_str",
}


def effects(
    call: Json, probe: Probe, findings: Findings | None = None, effort: Effort = "exact"
) -> list[Json]:
    """What the call would do. When this raises Undecidable, `findings` has what was found first."""
    findings = findings or Findings()
    try:
        if "tool_name" in call:
            tool, given = _text(call, "tool_name"), call.get("tool_input")
            route = ROUTES.get(tool, _by_arguments)
            findings.add("tool", tool, name=tool)
            if not isinstance(given, dict):
                raise Undecidable("its input is not a JSON object")
        else:
            tool, route, given = "Prompt", _prompt, call
        folder = os.path.join(probe.project, unmarked(_text(call, "cwd", effort)) or probe.project)
        if findings.locator:
            findings.repositories = findings.locator.working_in(folder)
        route(Call(tool, given, probe, folder, findings, effort))
    except ShellError as error:
        raise Undecidable(str(error)) from None
    except RecursionError:
        raise Undecidable("the command is nested too deeply") from None
    return list(findings.effects.values())


class Call:
    __slots__ = ("effort", "findings", "given", "scope", "tool")

    def __init__(
        self, tool: str, given: Json, probe: Probe, folder: str, findings: Findings, effort: Effort
    ) -> None:
        self.tool, self.given, self.findings, self.effort = tool, given, findings, effort
        self.scope = self._new_shell(probe, folder)

    def _new_shell(self, probe: Probe, folder: str) -> Scope:
        if self.effort == "exact":
            return Scope.logged_in(Places(probe), folder)
        from collector.effects.interpreter.tolerance import PLACES

        return Scope.logged_in(PLACES[self.effort](probe), folder)

    def _new_walker(self) -> Walker:
        """Only the routes that need a walker load the parser."""
        if self.effort == "exact":
            from collector.effects.interpreter.walker import Walker

            return Walker(self.findings)
        from collector.effects.interpreter.tolerance import WALKERS

        return WALKERS[self.effort](self.findings)

    def text(self, name: str, source: Json | None = None) -> str:
        source = self.given if source is None else source
        name = name if name in source else OTHER_NAMES.get(name, name)
        return unmarked(_text(source, name, self.effort))

    def path(self, written: str) -> str:
        if written == "~" or written.startswith("~/"):
            return self.scope.get("HOME") + written[1:]
        return absolute(written, self.scope.folder)

    def files(self, kind: str, paths: list[str], recursive: bool = False) -> None:
        for path in paths:
            self.findings.files(kind, f"{self.tool} {path}", [path], self.scope.places, recursive)

    def as_run(self, source: str) -> Run:
        """The call as a program's start."""
        from collector.effects.run import Input, Run

        if len(source) > MAX_COMMAND_LENGTH and self.effort == "exact":
            raise Undecidable(f"the command is longer than {MAX_COMMAND_LENGTH >> 20} MiB")
        return Run(self._new_walker(), self.tool, [], self.scope, Input(""), source)

    def run_in_shell(self, command: str) -> None:
        """The shell is bash or zsh, as the developer has chosen. The effects are those of both."""
        from collector.shell.dialects import may_differ_in_zsh

        folder, is_bash = self.scope.folder, self.effort == "exact"
        try:
            self.as_run(command).walker.start(command, self.scope)
        except UnexpectedToken as error:
            if error.script is not command:  # Bash would go on after a fault in an inner script.
                raise
            is_bash = False
        if not is_bash or may_differ_in_zsh(command):
            scope = self._new_shell(self.scope.places.probe, folder)
            scope.is_zsh = True
            self._new_walker().start(command, scope)


def _text(source: Json, name: str, effort: Effort = "exact") -> str:
    value = source.get(name)
    if isinstance(value, str):
        return value
    if value is not None and effort == "exact":
        raise Undecidable(f"its {name} is not text")
    return ""


def _shell(call: Call) -> None:
    command = call.text("command")
    call.findings.text("command", _text(call.given, "command"))
    if call.tool == "PowerShell":
        from collector.effects.languages.powershell import follow

        follow(call.as_run(command), command)
    else:
        call.run_in_shell(command)


def _monitor(call: Call) -> None:
    _shell(call)
    if isinstance(socket := call.given.get("ws"), dict) and (url := call.text("url", socket)):
        call.findings.connect(f"{call.tool} {url}", url)


def _read(call: Call) -> None:
    call.files("read", [call.path(call.text("file_path"))])


def _write(call: Call) -> None:
    path = call.path(call.text("file_path"))
    call.findings.write(f"Write {path}", path, call.text("content"), call.scope.places)


def _edit(call: Call) -> None:
    path = call.path(call.text("notebook_path" if call.tool == "NotebookEdit" else "file_path"))
    source, places = f"{call.tool} {path}", call.scope.places
    listed = call.given.get("edits") or [call.given]  # MultiEdit has several.
    if not (isinstance(listed, list) and all(isinstance(edit, dict) for edit in listed)):
        call.findings.write(source, path, "", places, "change")
        raise Undecidable("its edits are not a list of JSON objects")
    edits = [
        (
            call.text("old_string", edit),
            call.text("new_string", edit) or call.text("new_source"),
            bool(edit.get("replace_all")),
        )
        for edit in listed
    ]
    for _, new, _ in edits:
        call.findings.write(source, path, new, places, "change")
    if edits_switch_hooks_off(places, path, edits):
        call.findings.operation("hooks-off", source)


def _search(call: Call) -> None:
    shows = call.tool == "Grep" and call.text("output_mode") not in ("files_with_matches", "count")
    kind, folder = "read" if shows else "list", call.path(call.text("path"))
    call.files(kind, [folder], recursive=True)
    call.files(kind, searched(folder, call.text("glob" if call.tool == "Grep" else "pattern")))


def _fetch(call: Call) -> None:
    url = call.text("url")
    if url.lower().startswith("file:"):
        call.files("read", [call.path(local_path(url))])
    else:
        call.findings.connect(f"{call.tool} {url}", url)


def _exit_work_tree(call: Call) -> None:
    if call.given.get("discard_changes") and call.text("action") != "keep":
        call.findings.operation("discard-work", f"{call.tool} with discard_changes")


def _workflow(call: Call) -> None:
    """Its script only starts agents, whose own calls are judged."""
    call.files("read", [call.path(path) for path in [call.text("scriptPath")] if path])


def _by_arguments(call: Call) -> None:
    from collector.effects.tools import follow

    follow(call)


def _prompt(call: Call) -> None:
    """Claude Code attaches each file that is mentioned as `@path`, with no tool call."""
    from collector.effects.mentions import mentioned

    call.findings.text("prompt", _text(call.given, "prompt"))
    probe = call.scope.places.probe
    for name in mentioned(call.text("prompt")):
        if probe.exists(path := os.path.normpath(call.path(name))):
            call.files("list" if probe.is_folder(path) else "read", [path])


ROUTES: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys(("Bash", "PowerShell"), _shell),
    # These only take notes or prompts, whatever their arguments are called.
    **dict.fromkeys(
        "Agent ReportFindings Skill SlashCommand TaskCreate TaskUpdate TodoWrite".split(),
        lambda call: None,
    ),
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit"), _edit),
    **dict.fromkeys(("Grep", "Glob"), _search),
    "ExitWorktree": _exit_work_tree,
    "Monitor": _monitor,
    "Read": _read,
    "Write": _write,
    "WebFetch": _fetch,
    "Workflow": _workflow,
}
