"""Parse the command line and run one command."""

import argparse
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path

from collector import __version__
from collector.delivery import DeviceError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hookwatch", description="Guard Claude Code on this machine."
    )
    parser.add_argument("--version", action="version", version=f"hookwatch {__version__}")
    commands = parser.add_subparsers(dest="verb", required=True, metavar="COMMAND")

    enroll = commands.add_parser("enroll", help="join a server and add our hooks to Claude Code")
    enroll.add_argument("url", help="the server's address")
    enroll.add_argument("token", help="the one-time token from an admin's invitation")
    enroll.add_argument("--name", help="what to call this device (default: its host name)")

    commands.add_parser("status", help="try the guard, and say what is wrong and how to mend it")
    commands.add_parser("sync", help="restore our hooks, send the spool and fetch the policy now")
    check = commands.add_parser("check", help="give the verdict on a command, without running it")
    check.add_argument("command", help="a shell command, quoted as one argument")
    commands.add_parser("uninstall", help="remove our hooks and stop the sender")
    return parser


def main(argv: list[str] | None = None) -> int:
    options = vars(build_parser().parse_args(argv))
    if sys.platform == "win32":
        sys.exit("Hookwatch runs on Linux, macOS and WSL, but not on native Windows.")
    # These need modules that Windows does not have.
    from collector.cli.check import check
    from collector.cli.enroll import enroll
    from collector.cli.status import status
    from collector.cli.sync import sync
    from collector.cli.uninstall import uninstall
    from collector.delivery.state import State

    commands: dict[str, Callable[..., int]] = {
        "enroll": enroll,
        "status": status,
        "sync": sync,
        "check": check,
        "uninstall": uninstall,
    }
    state = State(Path.home() / ".hookwatch")
    try:
        return commands[options.pop("verb")](state, **options)
    except DeviceError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{error.filename or state.root}: {error.strerror or error}.", file=sys.stderr)
    except sqlite3.Error as error:
        print(f"The spool in {state.spool} cannot be used: {error}.", file=sys.stderr)
    return 1
