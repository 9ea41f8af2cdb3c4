"""Whether new text in a settings file of Claude Code's would switch our hooks off."""

from __future__ import annotations

import os

from collector import LAUNCHER_NAME
from collector.effects.disk.paths import absolute
from collector.effects.text.limits import replaced
from collector.effects.text.marks import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.disk.places import Places
    from collector.effects.scope import Scope

    Edit = tuple[str, str, bool]  # The old text, the new, and whether every occurrence changes.

OFF_SWITCHES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
OFF_SETTINGS = ("disableAllHooks", "allowManagedHooksOnly")
OUR_SCRIPTS = ("/.hookwatch/bin", "/hookwatch-device/bin")  # The second is on a managed machine.
OUR_COMMANDS = (LAUNCHER_NAME, *OUR_SCRIPTS)
FOLDERS = ("/.claude/settings", "/claude-code/managed-settings", "/claudecode/managed-settings")


def starts_our_script(word: str, scope: Scope) -> bool:
    folder = os.path.dirname(os.path.normpath(absolute(word, scope.folder)))
    return folder.lower().endswith(OUR_SCRIPTS)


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


def edits_switch_hooks_off(places: Places, path: str, edits: list[Edit]) -> bool:
    """Together, the edits may do what none of them does alone."""
    if not is_settings_file(places, path):
        return False
    before = after = places.probe.read(path).decode(errors="replace")
    for old, new, is_everywhere in edits:
        after = replaced(after, old, new) if is_everywhere else after.replace(old, new, 1)
    changes = [*(edit[:2] for edit in edits), (before, after)]
    return (says_hooks_off(after) and not says_hooks_off(before)) or any(
        old.count(ours) > new.count(ours) for old, new in changes for ours in OUR_COMMANDS
    )
