"""What can be learnt about the Claude Code that is installed here."""

import os
import re
import subprocess
from pathlib import Path

from collector.policy.compiler import OLDEST_CLIENT
from collector.protocol import is_older


def user_settings_path() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return Path(folder).expanduser().absolute() / "settings.json"


def version(program: str = "claude") -> str:
    """Such as "2.1.358", or "" if the program does not tell."""
    try:
        done = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=20
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    found = re.search(rb"\d+\.\d+\.\d+", done.stdout)
    return found[0].decode() if found else ""


def age_warning(installed: str) -> str:
    if not is_older(installed, ".".join(map(str, OLDEST_CLIENT))):
        return ""
    return (
        f"Claude Code {installed} is too old: it may let a call run when the guard fails, or not "
        f"run these hooks at all. Run `claude update` to get {'.'.join(map(str, OLDEST_CLIENT))} "
        "or later."
    )
