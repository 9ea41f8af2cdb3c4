"""Stand in for the worker, which unit tests do not run."""

from contextlib import contextmanager
from unittest import mock

from django.core.management import call_command
from django.db import transaction

from dashboard.activity.following import ROWS
from dashboard.trail import log

append_alone = log.append


@contextmanager
def following():
    """Run the real follower of rows after each commit that appends."""

    def append(entries):
        append_alone(entries)
        transaction.on_commit(ROWS.catch_up)

    with mock.patch.object(log, "append", append):
        yield


def lagging():
    """Within this, entries are committed and no follower runs by itself."""
    return mock.patch.object(log, "append", append_alone)


def rebuild():
    call_command("rebuild")
