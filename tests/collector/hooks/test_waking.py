"""How hooks start the sender."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from collector.device.sending import sender
from tests.support.server import is_alive
from tests.support.waiting import until

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads a process's /proc folder")
STOP = {"hook_event_name": "Stop"}


def sender_pid(device):
    return int(until(device.state.sender_lock.read_text))


def arrives(server, device, command):
    events = server.events_of(device.state.enrolment().person)
    return {"command": command} in [event.get("tool_input") for event in events]


@needs_proc
def test_it_gives_the_sender_nothing_of_the_hooks(enrolled):
    sender.stop(enrolled.state)
    enrolled.fire(STOP, ANTHROPIC_API_KEY="a dummy", HTTPS_PROXY="http://127.0.0.1:1")
    pid = sender_pid(enrolled)
    assert Path(f"/proc/{pid}/environ").read_bytes() == b""
    assert os.readlink(f"/proc/{pid}/cwd") == "/"
    assert {os.readlink(f"/proc/{pid}/fd/{number}") for number in (0, 1, 2)} == {os.devnull}
    assert os.getsid(pid) != os.getsid(0)


@needs_proc
def test_it_starts_one_sender_for_many_hooks(enrolled):
    sender.stop(enrolled.state)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(enrolled.fire, [STOP] * 8))
    holder = sender_pid(enrolled)

    def is_sender(process):
        try:
            return b"\0send\0%s\0" % bytes(enrolled.state.root) in process.read_bytes()
        except OSError:
            return False

    processes = filter(is_sender, Path("/proc").glob("[0-9]*/cmdline"))
    assert [int(process.parent.name) for process in processes] == [holder]


def test_it_replaces_a_sender_whose_spool_was_deleted(server, enrolled):
    enrolled.bash("echo before")
    until(lambda: arrives(server, enrolled, "echo before"))
    first = sender_pid(enrolled)

    shutil.rmtree(enrolled.state.spool)
    until(lambda: not is_alive(first))
    assert b"could not record this action" in enrolled.bash("echo lost").stdout
    until(enrolled.state.wake_pipe.exists)
    enrolled.bash("echo after")

    assert until(lambda: arrives(server, enrolled, "echo after"))
