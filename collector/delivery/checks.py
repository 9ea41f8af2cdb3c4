"""Check that Claude Code is guarded here, mend what is ours, and tell the server what is new."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from collector.delivery import (
    MENDABLE,
    DeviceError,
    client,
    enforced,
    grants,
    installing,
    managed,
    notes,
    traces,
    updates,
)
from collector.delivery.inventory import inventory, read
from collector.delivery.settings_file import SettingsFile
from collector.delivery.state import State
from collector.delivery.trial import try_guard
from collector.effects.settings import OFF_SWITCHES
from collector.policy.levels import METADATA

REMEMBERED_DAYS = 30
MOST_PROJECTS = 200
PROJECT_FILES = (".claude/settings.local.json", ".claude/settings.json")
POSSIBLE_CAUSES = (
    "Possible causes: --bare, --safe-mode or --restricted; --setting-sources without user; "
    "CLAUDE_CODE_SIMPLE=1 or CLAUDE_CODE_SAFE_MODE=1; disableAllHooks; a folder that was not yet "
    "trusted; a settings file that was broken at the time."
)


def check(state: State, here: Path | None = None) -> dict[str, str]:
    """What is wrong and could not be mended: each fault's text, with its kind."""
    with state.locked("check"):
        if not notes.read(state).since:
            traces.begin(state)
        with suppress(*MENDABLE):  # What is left undone is found below.
            grants.restore(state)
            updates.restore_policy(state)
            installing.install_hooks(state)
        found = traces.traces(state)
        strange = traces.unhooked(state, found)
        places = {trace.folder: "" for trace in strange}
        places = {folder: traces.project_of(folder) for folder in places}
        with notes.changing(state) as kept:
            met = (*places.values(), str(here or ""))
            kept.projects |= {path: notes.today() for path in met if path}
            _forget_old(kept, {trace.session for trace in found})
        projects = list(map(Path, kept.projects))

        faults = {text: kind for kind, text in _faults(state, projects)}
        for text in faults.keys() - kept.faults.keys():
            notes.tell(state, faults[text], text)
        for folder, own in groupby(sorted(strange, key=lambda t: t.folder), lambda t: t.folder):
            notes.tell(state, "unhooked", _unhooked(state, places[folder] or folder, list(own)))

        items = inventory(traces.config_folders(state), projects, kept.servers)
        if enforced.level(state) == METADATA:
            items = [item | {"detail": "", "source": ""} for item in items]
        program = state.enrolment().client
        version = client.version(program) if program else ""
        with notes.changing(state) as kept:
            kept.sessions |= {trace.session: notes.today() for trace in strange}
            kept.faults, kept.inventory, kept.client_version = faults, items, version
    return faults


def signature(state: State) -> list[object]:
    """Changes when a check might find something new, and costs far less than one."""
    files = [
        Path(project, name) for project in notes.read(state).projects for name in PROJECT_FILES
    ]
    for config in traces.config_folders(state):
        files += [config / "settings.json", *config.glob("projects/*")]
    files += [state.policy_file, *map(Path, state.enrolment().managed_files)]
    return [(file, _changed_at(file)) for file in files]


def off_switch(state: State, project: Path, config: Path) -> str:
    """The setting that turns our hooks off in that project, if one does."""
    files = [*(project / name for name in PROJECT_FILES), config / "settings.json"]
    contents = {file: read(file) for file in files}
    for file, content in contents.items():
        variables = content.get("env")
        for name in OFF_SWITCHES:
            if isinstance(variables, dict) and str(variables.get(name)).lower() in ("1", "true"):
                return f"{name} in {file} turns our hooks off."
    # The first file that has a say wins, and none has any over managed hooks.
    for file, content in contents.items():
        if isinstance(is_off := content.get("disableAllHooks"), bool):
            is_off = is_off and not state.enrolment().program
            return f'"disableAllHooks" in {file} turns every hook off.' * is_off
    return ""


def _faults(state: State, projects: list[Path]) -> Iterator[tuple[str, str]]:
    enrolment = state.enrolment()
    for path in enrolment.settings_files:
        try:
            if SettingsFile(path, state).is_tampered():
                yield (
                    "hooks-removed",
                    f"Our hooks in {path} are missing or changed, and cannot be restored.",
                )
        except DeviceError as error:
            yield "settings-broken", str(error)
    for path in enrolment.managed_files:
        if not managed.holds_guard(path):
            yield "hooks-removed", f"Our hooks are missing from {path}."
    if not enrolment.settings_files and not enrolment.managed_files:
        yield "hooks-removed", "Our hooks are in neither the user's settings nor managed ones."
    for config in traces.config_folders(state):
        for project in (config.parent, *projects):
            if switch := off_switch(state, project, config):
                yield "hooks-disabled", switch
    try:
        try_guard(state, enforced.enforced_policy(state))
    except DeviceError as error:
        yield "guard-fails", f"The guard does not answer as it should. {error}"


def _unhooked(state: State, project: str, own: list[traces.Trace]) -> str:
    latest = datetime.fromtimestamp(max(trace.written_at for trace in own), UTC)
    sessions = "A session" if len(own) == 1 else f"{len(own)} sessions"
    where = "" if enforced.level(state) == METADATA else f" in {project}"
    switches = (off_switch(state, Path(project), config) for config in traces.config_folders(state))
    cause = next(filter(None, switches), POSSIBLE_CAUSES)
    when = f"last at {latest:%Y-%m-%d %H:%M} UTC"
    return f"{sessions}{where} left a transcript but no events, {when}. {cause}"


def _forget_old(kept: notes.Notes, with_transcripts: set[str]) -> None:
    oldest = notes.today() - REMEMBERED_DAYS
    kept.sessions = {
        id: day for id, day in kept.sessions.items() if day > oldest or id in with_transcripts
    }
    kept.servers = {name: day for name, day in kept.servers.items() if day > oldest}
    latest = sorted(kept.projects.items(), key=lambda pair: pair[1])[-MOST_PROJECTS:]
    kept.projects = {path: day for path, day in latest if day > oldest}


def _changed_at(file: Path) -> int:
    try:
        return os.stat(file).st_mtime_ns
    except (OSError, ValueError):
        return 0
