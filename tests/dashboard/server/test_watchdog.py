"""Real processes that are frozen while they hold a lock. The tests run the watchdog's checks."""

import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import Mock
from uuid import uuid4

import psutil
import pytest
from asgiref.sync import async_to_sync
from django.db import connection

from dashboard.core import database
from dashboard.core.files import is_locked
from dashboard.server import heartbeats, watchdog
from dashboard.trail import log
from dashboard.trail.models import Entry, Head
from tests.support import postgres
from tests.support.server import CHECKOUT
from tests.support.waiting import until

pytestmark = pytest.mark.django_db(transaction=True)

FROZE = "A process of the server froze"


@pytest.fixture
def hold(trail):
    name = connection.settings_dict["NAME"]
    url = postgres.shared().url(name) if postgres.IS_CHOSEN else f"sqlite:///{name}"

    def start(*arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.holder", *arguments],
            cwd=CHECKOUT,
            env=os.environ | {"DATABASE_URL": url},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        assert process.stdout.readline() == b"holding\n"
        return process

    with ExitStack() as stack:
        yield start
    for process in heartbeats.last_beats():
        process.path.unlink()


def freeze(process):
    process.send_signal(signal.SIGSTOP)
    until(lambda: is_stopped(process))


def is_stopped(process):
    return psutil.Process(process.pid).status() == psutil.STATUS_STOPPED


def check(watch, times):
    for _ in range(times):
        watch()


def write_from_another_thread(pool):
    def write():
        try:
            log.log_change("test.waited", actor="test")
        finally:
            connection.close()

    return pool.submit(write)


def written():
    return list(Entry.objects.filter(kind__startswith="test.").values_list("kind", flat=True))


def test_a_stopped_holder_of_the_write_lock_is_resumed_and_loses_nothing(hold, alerts):
    freeze(holder := hold("database"))
    holder.stdin.close()

    check(watch := watchdog.ProcessWatch(), watchdog.RESUME_AFTER)
    assert is_stopped(holder)
    watch()

    assert holder.wait(60) == 0
    assert f"pid {holder.pid}" in alerts()[FROZE]
    assert written() == ["test.held"]
    assert not heartbeats.last_beats()


@pytest.mark.parametrize("lock", ["database", "exports"])
def test_a_hung_holder_is_killed(hold, alerts, lock):
    holder = hold(lock, "hung")

    check(watchdog.ProcessWatch(), watchdog.KILL_AFTER + 1)

    assert holder.wait(60) == -signal.SIGKILL
    assert FROZE in alerts()
    log.log_change("test.waited", actor="test")
    assert written() == ["test.waited"]
    assert not is_locked("exports")


def test_long_work_is_never_cut_off(hold, alerts):
    holder = hold("database")  # It sends the database nothing, which is the hardest case.
    watches = [watchdog.ProcessWatch(), *[watchdog.SessionWatch()] * postgres.IS_CHOSEN]
    with ThreadPoolExecutor(1) as pool:
        writing = write_from_another_thread(pool)
        for _ in range(watchdog.KILL_AFTER + 2):
            beats = heartbeats.last_beats()
            until(lambda beats=beats: heartbeats.last_beats() != beats)
            for watch in watches:
                watch()
        holder.stdin.close()
        writing.result()

    assert holder.wait(60) == 0
    assert sorted(written()) == ["test.held", "test.waited"]
    assert not alerts()


def test_a_long_call_into_c_is_not_taken_for_a_freeze(hold, alerts, monkeypatch):
    monkeypatch.setattr(watchdog, "BUSY_CHECKS", 2 * watchdog.RESUME_AFTER)
    holder, watch = hold("exports", "busy"), watchdog.ProcessWatch()
    [process] = heartbeats.last_beats()
    for _ in range(2):
        used = process.cpu_seconds
        until(lambda used=used: process.cpu_seconds > used)
        check(watch, watchdog.RESUME_AFTER)
    assert not alerts()

    check(watch, watchdog.KILL_AFTER + 1)  # It cannot keep its lock for ever.
    assert holder.wait(60) == -signal.SIGKILL


def test_no_one_is_signalled_while_the_disk_takes_no_heartbeat(hold, alerts, monkeypatch):
    freeze(holder := hold("exports"))
    monkeypatch.setattr(os, "utime", Mock(side_effect=OSError(errno.EROFS, "Read-only")))

    check(watchdog.ProcessWatch(), watchdog.KILL_AFTER + 1)

    assert is_stopped(holder)
    assert not alerts()


def test_a_host_with_the_same_name_is_out_of_reach(hold, monkeypatch, tmp_path):
    hold("exports")
    [process] = heartbeats.last_beats()
    assert process.can_be_signalled
    (tmp_path / "boot_id").write_text(str(uuid4()))
    monkeypatch.setattr(heartbeats, "_BOOT_ID", tmp_path / "boot_id")
    assert not process.can_be_signalled


def test_a_frozen_process_on_another_host_is_named_but_not_signalled(hold, alerts):
    freeze(holder := hold("forwarding", "elsewhere"))

    check(watchdog.ProcessWatch(), watchdog.KILL_AFTER + 1)

    assert f"pid {holder.pid} on another-host" in alerts()[FROZE]
    assert is_stopped(holder)


def test_the_id_of_a_process_that_has_died_is_never_signalled(trail, alerts):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as heir:
        left = heartbeats.Process("hookwatch-0", "worker", str(heir.pid), *heartbeats._here())
        left.path.touch()
        check(watchdog.ProcessWatch(), watchdog.KILL_AFTER + 1)

    assert (heir.returncode, left.path.exists(), alerts()) == (0, False, {})


def test_a_worker_counts_as_hung_only_while_it_neither_queries_nor_returns(trail):
    activity, seen = database.progress, []

    def during_the_query(execute, *arguments):
        seen.extend([activity.check(), activity.check()])
        return execute(*arguments)

    def work():
        activity.check()
        seen.append(activity.check())
        with connection.execute_wrapper(during_the_query):
            Head.objects.get()

    async_to_sync(database.in_database)(work)

    assert seen == [False, True, True]
    assert [activity.check(), activity.check()] == [True, False]
