"""Whether new text in an agent's settings file would switch our hooks off.

Every agent's files are protected, whichever agent makes the call.
"""

from __future__ import annotations

from collector import LAUNCHER_NAME, agents
from collector.effects.disk.paths import HOOKWATCH_SCRIPTS
from collector.effects.disk.view import Disk
from collector.effects.text.limits import replaced
from collector.effects.text.marks import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.model import Replacement

OUR_COMMANDS = (LAUNCHER_NAME, *HOOKWATCH_SCRIPTS)


def says_hooks_off(text: str) -> bool:
    """The text may be only a part of a file, or not be known in full, so it is not parsed."""
    packed = "".join(text.split()).replace('"', "")
    return any(phrase in packed for agent in agents.profiles() for phrase in agent.OFF_PHRASES)


def is_settings_file(disk: Disk, path: str) -> bool:
    candidates = [each for each in agents.profiles() if path.lower().endswith(each.SETTINGS_SUFFIX)]
    if not candidates:
        return False
    found = disk.locate(path, "write")
    found.pop("temp", None)
    paths = [path.lower() for spellings in found.values() for path in spellings]
    parts = [part for agent in candidates for part in agent.SETTINGS_PATHS]
    return any(part in path for path in paths for part in parts)


def switches_hooks_off(disk: Disk, path: str, text: str, replaces: bool) -> bool:
    if not is_settings_file(disk, path):
        return False
    drops_ours = replaces and UNKNOWN not in text and LAUNCHER_NAME not in text
    return says_hooks_off(text) or (drops_ours and LAUNCHER_NAME.encode() in disk.probe.read(path))


def edits_switch_hooks_off(disk: Disk, path: str, edits: list[Replacement]) -> bool:
    """Together, the edits may do what none of them does alone."""
    if not is_settings_file(disk, path):
        return False
    before = after = disk.probe.read(path).decode(errors="replace")
    for old, new, is_everywhere in edits:
        after = replaced(after, old, new) if is_everywhere else after.replace(old, new, 1)
    changes = [*(edit[:2] for edit in edits), (before, after)]
    return (says_hooks_off(after) and not says_hooks_off(before)) or any(
        old.count(ours) > new.count(ours) for old, new in changes for ours in OUR_COMMANDS
    )
