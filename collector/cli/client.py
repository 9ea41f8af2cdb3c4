"""What can be learnt about the Claude Code that is installed here."""

import os
import re
import subprocess
from pathlib import Path

from collector.policy.compiler import OLDEST_CLIENT


def user_settings_path() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return Path(folder).expanduser().absolute() / "settings.json"


def version() -> str:
    """Such as "2.1.358", or "" if no `claude` on PATH tells."""
    try:
        done = subprocess.run(
            ["claude", "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=20
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    found = re.search(rb"\d+\.\d+\.\d+", done.stdout)
    return found[0].decode() if found else ""


def age_warning(installed: str) -> str:
    if not installed or tuple(map(int, installed.split("."))) >= OLDEST_CLIENT:
        return ""
    return (
        f"Claude Code {installed} is too old: it may let a call run when the guard fails, or not "
        f"run these hooks at all. Run `claude update` to get {'.'.join(map(str, OLDEST_CLIENT))} "
        "or later."
    )
