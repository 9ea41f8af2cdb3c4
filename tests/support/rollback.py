"""Keep tests apart by rolling back a transaction, while the code under test seems to commit."""

from contextlib import contextmanager
from threading import current_thread, main_thread
from unittest import mock

import pytest
from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from dashboard.core.database import DatabaseThread, in_database
from dashboard.server.watchdog import SessionWatch

NEEDS_COMMITS = (
    "This test uses the database from another thread, or rewrites its file, so it needs commits. "
    "Mark it with @pytest.mark.django_db(transaction=True)."
)


@contextmanager
def simulated_commits():
    """Run `on_commit` callbacks when they would run if the test's transaction were not there."""
    connection = connections["default"]
    depth, other_threads = len(connection.atomic_blocks), []
    leave, register = transaction.Atomic.__exit__, connection.on_commit
    connect = BaseDatabaseWrapper.ensure_connection

    def run_callbacks():
        if len(connection.atomic_blocks) == depth:
            waiting, connection.run_on_commit = connection.run_on_commit, []
            for _, callback, _ in waiting:
                callback()

    def leave_block(block, *error):
        leave(block, *error)
        run_callbacks()

    def on_commit(callback, robust=False):
        register(callback, robust)
        run_callbacks()

    def connect_from_main_thread(wrapper):
        if current_thread() is not main_thread():
            other_threads.append(current_thread())
            raise AssertionError(NEEDS_COMMITS)
        connect(wrapper)

    def refuse_rewriting(execute, sql, *arguments):
        if str(sql).startswith(("VACUUM", "PRAGMA wal_checkpoint")):
            pytest.fail(NEEDS_COMMITS)
        return execute(sql, *arguments)

    with (
        connection.execute_wrapper(refuse_rewriting),
        mock.patch.object(DatabaseThread, "call", staticmethod(in_database)),
        mock.patch.object(SessionWatch, "__call__"),  # A long command runs it on another thread.
        mock.patch.object(transaction.Atomic, "__exit__", leave_block),
        mock.patch.object(connection, "on_commit", on_commit),
        mock.patch.object(BaseDatabaseWrapper, "ensure_connection", connect_from_main_thread),
    ):
        yield
    assert not other_threads, NEEDS_COMMITS
