"""Move a managed installation of 0.1 out of two folders that a server on the machine also uses."""

import shutil
import subprocess
from pathlib import Path

from collector import LAUNCHER_NAME
from collector.agents.installation import PYTHON_OPTIONS, Installation
from collector.device import managed
from collector.device.state import write_atomically

OLD_SPOOLS = "var/lib/hookwatch"

# An agent that is open runs the old command until it has reloaded its settings.
_FORWARDER = """import os, sys
os.execv({python!r}, [*{start!r}, sys.argv[1], {state!r}, *sys.argv[3:]])
"""


def move(old_spools: Path, old_program: Path, new: Installation) -> None:
    """Each user keeps their token and their unsent events."""
    for folder in managed.user_folders(old_spools):
        # Unlike Python's own moves, this keeps the owners across file systems.
        subprocess.run(["/bin/mv", folder, new.state], check=True)
        moved = Path(new.state, folder.name)
        if (policy := moved / ".hookwatch/policy.json").is_symlink():
            managed.run_as_owner(moved, ["/bin/ln", "-sf", f"{new.state}policy.json", str(policy)])
    start = [new.python, *PYTHON_OPTIONS, new.launcher]
    forwarder = _FORWARDER.format(python=new.python, start=start, state=new.state)
    vacate(old_spools, old_program, forwarder)


def vacate(old_spools: Path, old_program: Path, launcher: str = "") -> None:
    """Take out only our own files. What stays may be a server's data, which is private."""
    write_atomically(old_program / LAUNCHER_NAME, launcher.encode(), 0o644)
    shutil.rmtree(old_program / "versions", ignore_errors=True)
    own = (old_program / "current", old_program / "code.lock", old_spools / "policy.json")
    for path in (*own, old_spools / managed.FILE_NAME):
        path.unlink(missing_ok=True)
    old_spools.chmod(0o700)
