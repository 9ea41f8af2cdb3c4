"""The entry point for `bin/hookwatch`, the script that the hooks' error messages name.

Released launchers and scripts import this module by name, so it must not be moved.
"""

import shlex
import shutil
import sys

from collector.cli import main as command_line
from collector.device import enrolments, managed
from collector.device.state import State


def main(root: str) -> int:
    try:
        enrolments.follow_managed(state := State(root))
        status = command_line.main(sys.argv[4:], state)
        # A failure's remedy names the command, and so does the answer to a request.
        if (status or "request" in sys.argv[4:5]) and not shutil.which("hookwatch"):
            program = installed.program if (installed := managed.of(state)) else root
            path = f"{shlex.quote(program)}/bin/hookwatch"
            print(f"`hookwatch` is not on your PATH. Run it as {path}")
        return status
    finally:
        sys.stdout.flush()  # The launcher does not.
