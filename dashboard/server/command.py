"""What the server's commands share."""

import gc
import sys
from getpass import getpass
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError
from django.forms import BaseForm

from dashboard.server.bootstrap import prepare


class ServerCommand(BaseCommand):
    """A command that works on a fresh data folder, and reports the machine's troubles plainly."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            prepare()
            return super().execute(*args, **options)
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except OSError as error:
            raise CommandError(error) from error

    def settle_in(self) -> None:
        """For a process that stays: what it has loaded is never garbage, so stop searching it."""
        gc.freeze()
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
