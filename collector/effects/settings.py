"""Whether new text in a settings file of Claude Code's would switch our hooks off."""

from __future__ import annotations

from collector import LAUNCHER_NAME
from collector.effects.marks import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.places import Places

OFF_SWITCHES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
OFF_SETTINGS = ("disableAllHooks", "allowManagedHooksOnly")
FOLDERS = ("/.claude/settings", "/claude-code/managed-settings", "/claudecode/managed-settings")


def says_hooks_off(text: str) -> bool:
    """The text may be only a part of a file, or not be known in full, so it is not parsed."""
    packed = "".join(text.split()).replace('"', "")
    phrases = [f"{name}:true" for name in OFF_SETTINGS] + [f"{name}:1" for name in OFF_SWITCHES]
    return any(phrase in packed for phrase in phrases)


def is_settings_file(places: Places, path: str) -> bool:
    if not path.lower().endswith(".json"):
        return False
    found = places.locate(path, "write")
    found.pop("temp", None)
    paths = [path.lower() for spellings in found.values() for path in spellings]
    return any(folder in path for path in paths for folder in FOLDERS)


def switches_hooks_off(places: Places, path: str, text: str, replaces: bool) -> bool:
    if not is_settings_file(places, path):
        return False
    drops_ours = replaces and UNKNOWN not in text and LAUNCHER_NAME not in text
    return says_hooks_off(text) or (
        drops_ours and LAUNCHER_NAME.encode() in places.probe.read(path)
    )
