"""The `hookwatch` command of a managed installation, which the launcher starts."""

import sys

from collector.cli import main as command_line
from collector.delivery import managed
from collector.delivery.state import State


def main(root: str) -> int:
    try:
        managed.prepare(state := State(root))
        return command_line.main(sys.argv[4:], state)
    finally:
        sys.stdout.flush()  # The launcher does not.
