"""What the server's commands share."""

import gc
import socket
import sys
from contextlib import suppress
from getpass import getpass
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, OperationalError, connection
from django.forms import BaseForm

from collector import __version__
from dashboard.server.bootstrap import prepare
from dashboard.trail import log
from dashboard.trail.signing import Forked


class ServerCommand(BaseCommand):
    """A command that works on a fresh data folder, and reports the machine's troubles plainly."""

    requires_system_checks = []
    prepares = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.prepares:
                prepare()
            return super().execute(*args, **options)
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except (OSError, Forked) as error:
            raise CommandError(error) from error

    def settle_in(self, part: str) -> None:
        """For a process that stays."""
        with suppress(DatabaseError):  # On a full disk it starts all the same.
            facts = {"part": part, "host": socket.gethostname(), "version": __version__}
            log.log_change("server.started", actor=log.SERVER, **facts)
        connection.close()
        gc.freeze()  # What it has loaded is never garbage, so stop searching it.
        gc.set_threshold(20_000)

    def show_progress(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            print(f"{done:,} of {total:,}", end="\n" if done >= total else "\r", file=sys.stderr)


def require_valid(form: BaseForm) -> None:
    if not form.is_valid():
        raise CommandError(" ".join(str(text) for texts in form.errors.values() for text in texts))


def read_password(*, from_stdin: bool) -> tuple[str, str]:
    """A new password, and its confirmation."""
    try:
        password = sys.stdin.readline().rstrip("\r\n") if from_stdin else getpass()
        if not password:
            raise CommandError("The password is empty.")
        return password, password if from_stdin else getpass("Password again: ")
    except EOFError:
        raise CommandError("No password was typed. In a script, use --password-stdin.") from None
