"""What can be learnt about the Claude Code that is installed here."""

import os
import shutil
from contextlib import suppress
from itertools import chain
from pathlib import Path

from collector.agents.claude.settings.compiler import OLDEST_CLIENT
from collector.agents.claude.settings.doctor import Doctor
from collector.device import DeviceError
from collector.device.state import State
from collector.protocol import is_older

# Below the home: the native installer's, the local npm install's, and an editor extension's own.
USUAL_PLACES = (
    ".local/bin/claude",
    ".claude/local/claude",
    ".*/extensions/anthropic.claude-code-*/resources/native-binary/claude",
    # A version manager's shim does not work in the doctor's empty home, so go to the program.
    ".volta/tools/image/packages/@anthropic-ai/claude-code/bin/claude",
    ".asdf/installs/*/*/bin/claude",
    ".local/share/mise/installs/*/*/bin/claude",
    ".local/share/mise/installs/*/*/claude",
    ".local/share/fnm/node-versions/*/installation/bin/claude",
    ".nodenv/versions/*/bin/claude",
    ".nvm/versions/node/*/bin/claude",
)


def user_settings_path() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return Path(folder).expanduser().absolute() / "settings.json"


def doctor(state: State) -> Doctor:
    """For the first `claude` that works. The sender has no PATH, so the recorded one is first."""
    recorded = ""
    with suppress(DeviceError):
        recorded = state.enrolment().client
    return _first_working(state, recorded, _on_path())


def find(state: State) -> Doctor:
    """For a command that the developer typed: the `claude` that their shell would run."""
    return _first_working(state, _on_path()) if _on_path() else doctor(state)


def remember(state: State, found: Doctor) -> None:
    """Record it for the sender and the guard. On a managed machine, that is root's to do."""
    enrolment = state.enrolment()
    if found.program not in ("", enrolment.client) and not enrolment.program:
        state.change_enrolment(client=found.program)


def _on_path() -> str:
    found = shutil.which("claude", path=os.environ.get("PATH", ""))
    return os.path.abspath(found) if found else ""


def _first_working(state: State, *programs: str) -> Doctor:
    config = state.root / "config"  # A managed installation's link to the user's own folder.
    home = (config.resolve() if config.is_symlink() else state.root).parent
    usual = (
        str(path)
        for place in USUAL_PLACES
        for path in sorted(home.glob(place), key=lambda path: -path.lstat().st_ctime)
    )
    doctors = (Doctor(program, state.root) for program in chain(programs, usual))
    return next((each for each in doctors if each.version), Doctor("", state.root))


def age_warning(installed: str) -> str:
    if not is_older(installed, ".".join(map(str, OLDEST_CLIENT))):
        return ""
    return (
        f"Claude Code {installed} is too old: it may let a call run when the guard fails, or not "
        f"run these hooks at all. Run `claude update` to get {'.'.join(map(str, OLDEST_CLIENT))} "
        "or later."
    )
