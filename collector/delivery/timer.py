"""A systemd or launchd timer that starts the sender, so that checks go on when no hook fires."""

import plistlib
import sys
from pathlib import Path

from collector.delivery.state import State

MINUTES = 15
UNIT, LABEL = "hookwatch-check", "hookwatch.check"


def files(home: Path, command: list[str], system: str = sys.platform) -> dict[Path, bytes]:
    if system == "darwin":
        job = {
            "Label": LABEL,
            "ProgramArguments": command,
            "StartInterval": 60 * MINUTES,
            "RunAtLoad": True,
        }
        return {home / f"Library/LaunchAgents/{LABEL}.plist": plistlib.dumps(job)}
    about = "[Unit]\nDescription=Check that Hookwatch guards Claude Code\n\n"
    units = {
        "service": f"[Service]\nExecStart={' '.join(map(_quoted, command))}\n",
        "timer": f"[Timer]\nOnActiveSec=1min\nOnUnitInactiveSec={MINUTES}min\n\n"
        "[Install]\nWantedBy=timers.target\n",
    }
    folder = home / ".config/systemd/user"
    return {folder / f"{UNIT}.{kind}": (about + text).encode() for kind, text in units.items()}


def switch_command(first_file: Path, is_wanted: bool, system: str = sys.platform) -> list[str]:
    if system == "darwin":
        return ["launchctl", "load" if is_wanted else "unload", "-w", str(first_file)]
    return ["systemctl", "--user", "enable" if is_wanted else "disable", "--now", f"{UNIT}.timer"]


def is_on(state: State) -> bool:
    return (state.root / "timer").exists()


def _quoted(word: str) -> str:
    """As systemd.syntax(7) and systemd.service(5) have it."""
    for special, spelled in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%"), ("$", "$$")):
        word = word.replace(special, spelled)
    return f'"{word}"'
