"""Find the settings that switch our hooks off, in the developer's files and in managed ones."""

import os
import plistlib
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from pathlib import Path
from xml.parsers.expat import ExpatError

from collector.agents.claude import OFF_SWITCHES, local
from collector.model import Json

MDM_FOLDER, MDM_FILE = "/Library/Managed Preferences", "com.anthropic.claudecode.plist"
POSSIBLE_CAUSES = (
    "Possible causes: --bare, --safe-mode or --restricted; --setting-sources without user; "
    "CLAUDE_CODE_SIMPLE=1 or CLAUDE_CODE_SAFE_MODE=1; disableAllHooks; a folder that was not yet "
    "trusted; a settings file that was broken at the time."
)


def in_environment() -> str:
    name = next((name for name in OFF_SWITCHES if os.environ.get(name) == "1"), "")
    return name and f"{name}=1 in this shell turns our hooks off."


def in_user_settings(
    project: Path, config: Path, is_loaded: Callable[[Path], bool], *, is_managed: bool
) -> str:
    files = [*local.project_files(project), local.settings_path("user", config)]
    contents = {file: local.read(file) for file in files}
    if switch := _variable_switch(contents):
        return switch
    if is_managed:  # In these files, disableAllHooks does not affect managed hooks.
        return ""
    # The first file that sets it wins, unless Claude Code ignores that file as invalid.
    enabling: list[Path] = []
    for file, content in contents.items():
        if content.get("disableAllHooks") is False:
            enabling.append(file)
        elif content.get("disableAllHooks") is True:
            if any(map(is_loaded, enabling)):
                return ""
            return f'"disableAllHooks" in {file} turns every hook off.'
    return ""


def overriding_source(config: Path) -> Path | None:
    sources = _delivered(config)
    merges = any(each.get("managedSourcesBehavior") == "merge" for each in sources.values())
    return None if merges else next(iter(sources), None)


def _variable_switch(contents: dict[Path, Json]) -> str:
    for file, name in product(contents, OFF_SWITCHES):
        variables = contents[file].get("env")
        if isinstance(variables, dict) and str(variables.get(name)).lower() in ("1", "true"):
            return f"{name} in {file} turns our hooks off."
    return ""


def in_managed_settings(config: Path, ours: list[str]) -> str:
    """Each source is judged by itself, because Claude Code may take any of them, or all."""
    files = {file: local.read(file) for file in local.managed_files(ours)}
    are_ours_managed = any(map(local.holds_guard, ours))
    for source in (files, *({file: each} for file, each in _delivered(config).items())):
        merged = {name: (value, file) for file in source for name, value in source[file].items()}
        for name, (value, file) in merged.items():
            if name == "disableAllHooks" and value is True:
                return f'"{name}" in {file} turns every hook off.'
            if _allows_only_managed_hooks(name, value) and not are_ours_managed:
                return (
                    f'"{name}" in {file} turns our hooks off, because they are not managed ones. '
                    "An administrator can make them so with `hookwatch manage`."
                )
        if switch := _variable_switch(source):
            return switch
    return ""


def _allows_only_managed_hooks(name: str, value: object) -> bool:
    if name == "strictPluginOnlyCustomization":
        return value is True or (isinstance(value, list) and "hooks" in value)
    return name == "allowManagedHooksOnly" and value is True


def _delivered(config: Path) -> dict[Path, Json]:
    """The managed settings that Claude Code has from its server, and from MDM on macOS."""
    cached = config / "remote-settings.json"
    sources = {cached: local.read(cached)}
    for file in (Path(MDM_FOLDER, config.parent.name, MDM_FILE), Path(MDM_FOLDER, MDM_FILE)):
        with suppress(OSError, ValueError, ExpatError):
            sources[file] = plistlib.loads(file.read_bytes())
    return {file: each for file, each in sources.items() if each and isinstance(each, dict)}
