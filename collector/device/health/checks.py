"""Check that Claude Code is guarded here, mend what is ours, and tell the server what is new."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from collector.agents.claude.settings.doctor import Doctor, NoAnswer
from collector.device import EXPECTED_ERRORS, DeviceError, managed, timer
from collector.device.health import client, history, switches
from collector.device.health import sessions as traces
from collector.device.health.inventory import inventory
from collector.device.health.self_test import try_guard
from collector.device.health.switches import PROJECT_FILES, off_switch
from collector.device.state import State
from collector.device.updates import active_policy, grants, policies, settings_sync
from collector.device.updates.settings_file import SettingsFile
from collector.redaction.levels import METADATA

REMEMBERED_DAYS = 30
MOST_PROJECTS = 200
POSSIBLE_CAUSES = (
    "Possible causes: --bare, --safe-mode or --restricted; --setting-sources without user; "
    "CLAUDE_CODE_SIMPLE=1 or CLAUDE_CODE_SAFE_MODE=1; disableAllHooks; a folder that was not yet "
    "trusted; a settings file that was broken at the time."
)


def check(state: State, here: Path | None = None) -> dict[str, str]:
    """What is wrong and could not be mended: each fault's text, with its kind.

    `here` is the developer's folder, when it is they who ask.
    """
    with state.locked("check"):
        started = time.time()
        doctor = client.find(state) if here else client.doctor(state)
        client.remember(state, doctor)
        with suppress(*EXPECTED_ERRORS):  # The report says whether it is on.
            timer.refresh(state)
        if not history.read(state).since:
            traces.begin(state)
        with suppress(*EXPECTED_ERRORS):  # What is left undone is found below.
            grants.restore(state)
            policies.restore_policy(state)
            settings_sync.install_hooks(state)
        found = traces.traces(state)
        strange = traces.unhooked(state, found)
        places = {trace.folder: "" for trace in strange}
        places = {folder: traces.project_of(folder) for folder in places}
        with history.changing(state) as kept:
            met = (*places.values(), str(here or ""))
            kept.projects |= {path: history.today() for path in met if path}
            _forget_old(kept, {trace.session for trace in found})
        projects = list(map(Path, kept.projects))

        faults = {text: kind for kind, text in _faults(state, projects)}
        for text in faults.keys() - kept.faults.keys():
            history.tell(state, faults[text], text)
        for folder, own in groupby(sorted(strange, key=lambda t: t.folder), lambda t: t.folder):
            history.tell(state, "unhooked", _unhooked(state, places[folder] or folder, list(own)))

        items = inventory(traces.config_folders(state), projects, kept.servers)
        if active_policy.level(state) == METADATA:
            items = [item | {"detail": "", "source": ""} for item in items]
        doubts = list(unverified(state, doctor))
        with history.changing(state) as kept:
            kept.sessions |= {trace.session: history.today() for trace in strange}
            kept.faults, kept.inventory, kept.client_version = faults, items, doctor.version
            kept.unverified, kept.checked_at = doubts, started
    return faults


def unverified(state: State, doctor: Doctor) -> Iterator[str]:
    """What a check cannot find out here. Until it can, the device is not called protected."""
    enrolment = state.enrolment()
    for path in (*enrolment.settings_files, *enrolment.managed_files):
        try:
            doctor.faults(SettingsFile(path, state).read()[0])
        except NoAnswer as cause:
            yield f"Claude Code could not be asked ({cause}), so it may not be loading {path}."
        except DeviceError:
            continue  # That is a fault, and is found as one.
    if not enrolment.settings_files:
        for config in traces.config_folders(state):
            if source := switches.overriding_source(state, config):
                yield f"Claude Code may take its managed settings from {source} instead of ours."


def signature(state: State) -> list[object]:
    """Changes when a check might find something new, and costs far less than one."""
    files = [
        Path(project, name) for project in history.read(state).projects for name in PROJECT_FILES
    ]
    for config in traces.config_folders(state):
        files += [config / "settings.json", *config.glob("projects/*")]
    files += [state.policy_file, *map(Path, state.enrolment().managed_files)]
    files += switches.managed_files(state)
    return [(file, _changed_at(file)) for file in files]


def _faults(state: State, projects: list[Path]) -> Iterator[tuple[str, str]]:
    enrolment = state.enrolment()
    for path in enrolment.settings_files:
        try:
            file = SettingsFile(path, state)
            file.read_loadable()
            if file.is_tampered():
                yield (
                    "hooks-removed",
                    f"Our hooks in {path} are missing or changed, and cannot be restored.",
                )
        except DeviceError as error:
            yield "settings-broken", str(error)
    for path in enrolment.managed_files:
        if not managed.holds_guard(path):
            yield "hooks-removed", f"Our hooks are missing from {path}."
            continue
        try:
            SettingsFile(path, state).read_loadable()
        except DeviceError as error:
            yield "settings-broken", str(error)
    if not enrolment.settings_files and not enrolment.managed_files:
        yield "hooks-removed", "Our hooks are in neither the user's settings nor managed ones."
    for config in traces.config_folders(state):
        for project in (config.parent, *projects):
            if switch := off_switch(state, project, config):
                yield "hooks-disabled", switch
    try:
        try_guard(state, active_policy.enforced_policy(state))
    except DeviceError as error:
        yield "guard-fails", f"The guard does not answer as it should. {error}"


def _unhooked(state: State, project: str, own: list[traces.Trace]) -> str:
    latest = datetime.fromtimestamp(max(trace.written_at for trace in own), UTC)
    sessions = "A session" if len(own) == 1 else f"{len(own)} sessions"
    where = "" if active_policy.level(state) == METADATA else f" in {project}"
    causes = (off_switch(state, Path(project), config) for config in traces.config_folders(state))
    cause = next(filter(None, causes), POSSIBLE_CAUSES)
    when = f"last at {latest:%Y-%m-%d %H:%M} UTC"
    return f"{sessions}{where} left a transcript but no events, {when}. {cause}"


def _forget_old(kept: history.Notes, with_transcripts: set[str]) -> None:
    oldest = history.today() - REMEMBERED_DAYS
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
