"""The settings that switch our hooks off, in the developer's files and in managed ones."""

import plistlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.parsers.expat import ExpatError

from collector.agents.claude.settings.files import Json
from collector.device import DeviceError, managed
from collector.device.health.inventory import read
from collector.device.state import State
from collector.device.updates.settings_file import SettingsFile
from collector.effects.settings import OFF_SWITCHES

PROJECT_FILES = (".claude/settings.local.json", ".claude/settings.json")
MANAGED_FOLDER = (
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
MDM_FOLDER, MDM_FILE = "/Library/Managed Preferences", "com.anthropic.claudecode.plist"


class Setting(NamedTuple):
    value: object
    file: Path


def off_switch(state: State, project: Path, config: Path) -> str:
    """The setting that turns our hooks off in that project, if one does."""
    return next(_managed_switches(state, config), "") or _own_switch(state, project, config)


def managed_files(state: State) -> list[Path]:
    """Claude Code's managed settings files, in the order in which it merges them."""
    ours = state.enrolment().managed_files
    folder = Path(ours[0]).parents[1] if ours else Path(MANAGED_FOLDER)
    return [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/[!.]*.json"))]


def overriding_source(state: State, config: Path) -> Path | None:
    """A source of managed settings that Claude Code takes instead of the files, and so of ours."""
    sources = _delivered(state, config)
    merges = any(each.get("managedSourcesBehavior") == "merge" for each in sources.values())
    return None if merges else next(iter(sources), None)


def _own_switch(state: State, project: Path, config: Path) -> str:
    files = [*(project / name for name in PROJECT_FILES), config / "settings.json"]
    contents = {file: read(file) for file in files}
    for file, content in contents.items():
        if switch := _variable_switch(file, content):
            return switch
    if state.enrolment().program:  # None of these files has a say over managed hooks.
        return ""
    # The first file that has a say wins, but one that Claude Code ignores has none.
    enabling: list[Path] = []
    for file, content in contents.items():
        if content.get("disableAllHooks") is False:
            enabling.append(file)
        elif content.get("disableAllHooks") is True:
            if any(_is_loaded(state, each) for each in enabling):
                return ""
            return f'"disableAllHooks" in {file} turns every hook off.'
    return ""


def _is_loaded(state: State, file: Path) -> bool:
    try:
        SettingsFile(file, state).read_loadable()
    except DeviceError:
        return False
    return True


def _variable_switch(file: Path, content: Json) -> str:
    variables = content.get("env")
    for name in OFF_SWITCHES:
        if isinstance(variables, dict) and str(variables.get(name)).lower() in ("1", "true"):
            return f"{name} in {file} turns our hooks off."
    return ""


def _managed_switches(state: State, config: Path) -> Iterator[str]:
    """Each source is judged by itself, because Claude Code may take any of them, or all."""
    files = {file: read(file) for file in managed_files(state)}
    sources = [files, *({file: each} for file, each in _delivered(state, config).items())]
    are_ours_managed = any(map(managed.holds_guard, state.enrolment().managed_files))
    for source in sources:
        merged = {
            name: Setting(value, file)
            for file, content in source.items()
            for name, value in content.items()
        }
        for name, (value, file) in merged.items():
            if name == "disableAllHooks" and value is True:
                yield f'"{name}" in {file} turns every hook off.'
            elif _allows_only_managed_hooks(name, value) and not are_ours_managed:
                yield (
                    f'"{name}" in {file} turns our hooks off, because they are not managed ones. '
                    "An administrator can make them so with `hookwatch manage`."
                )
        yield from filter(None, (_variable_switch(*each) for each in source.items()))


def _allows_only_managed_hooks(name: str, value: object) -> bool:
    if name == "strictPluginOnlyCustomization":
        return value is True or (isinstance(value, list) and "hooks" in value)
    return name == "allowManagedHooksOnly" and value is True


def _delivered(state: State, config: Path) -> dict[Path, Json]:
    """The managed settings that Claude Code has from its server, and from MDM on macOS."""
    cached = config / "remote-settings.json"
    sources = {cached: read(cached)}
    for file in (Path(MDM_FOLDER, config.parent.name, MDM_FILE), Path(MDM_FOLDER, MDM_FILE)):
        with suppress(OSError, ValueError, ExpatError):
            sources[file] = plistlib.loads(file.read_bytes())
    return {file: each for file, each in sources.items() if each and isinstance(each, dict)}
