"""Numbered events flow through real senders while every part of the system is killed in turn."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial

import pytest

from collector.delivery import sender
from tests.support.browser import assert_equals_a_fresh_load
from tests.support.device import Device
from tests.support.server import CHECKOUT

EVENTS = int(os.environ.get("HOOKWATCH_TEST_FAULT_EVENTS", 6000))
SEED = int(os.environ.get("HOOKWATCH_TEST_FAULT_SEED", 1))
DEVICES, EVENTS_PER_SECOND = 4, 250
# What the collector does for each event, without starting a process for each.
HOOKS = """
import json, sys, time
from collector.hooks.spool import record
state, (first, end, step, rate) = sys.argv[1], map(int, sys.argv[2:])
started = time.monotonic()
for n in range(first, end, step):
    time.sleep(max(started + n / rate - time.monotonic(), 0))
    call = {"tool_name": "Bash", "tool_input": {"command": f"echo {n}"}, "tool_use_id": str(n)}
    event = {"hook_event_name": "PostToolUse", "session_id": str(n // 500), **call}
    record(state, time.time_ns(), payload := json.dumps(event).encode(), len(payload))
"""


def start_hooks(device, first):
    numbers = map(str, (first, EVENTS, DEVICES, EVENTS_PER_SECOND))
    return subprocess.Popen(
        [sys.executable, "-c", HOOKS, device.state.root, *numbers], cwd=CHECKOUT
    )


def kill_sender(device):
    with suppress(ValueError, ProcessLookupError):
        if sender.is_running(device.state):
            os.kill(int(device.state.sender_lock.read_text()), signal.SIGKILL)


@pytest.mark.timeout(300 + 3 * EVENTS / EVENTS_PER_SECOND)
def test_every_event_is_stored_once_whatever_is_killed(cluster, browser, tmp_path):
    chance, done = random.Random(SEED), 0
    feeds = [browser.sign_in(cluster), browser.sign_in(cluster, "analyst")]
    feeds[1].goto(f"{cluster.url}/?q=777")
    with ExitStack() as stack:
        devices = [stack.enter_context(Device(tmp_path / f"home-{n}")) for n in range(DEVICES)]
        for device in devices:
            cluster.enrol(device)
        hooks = [stack.enter_context(start_hooks(each, n)) for n, each in enumerate(devices)]
        for each in hooks:
            stack.callback(each.kill)
        faults = [
            *(partial(cluster.kill, name) for name in cluster.commands),
            *(partial(kill_sender, device) for device in devices),
            cluster.crash_postgres,
            cluster.cut_connections,
        ]
        while any(each.poll() is None for each in hooks):
            for fault in chance.sample(faults, len(faults)):
                time.sleep(chance.uniform(0.5, 3))
                cluster.tend()
                fault()
                done += 1
        assert [each.returncode for each in hooks] == [0] * DEVICES
        for device in devices:
            cluster.tend()
            while device.run("sync", check=False).returncode:
                cluster.tend()

    numbers = [int(entry["event"]["tool_use_id"]) for entry in cluster.events()]
    assert sorted(numbers) == list(range(EVENTS))
    assert "intact" in cluster.run("verify").stdout
    for page in feeds:
        assert_equals_a_fresh_load(page)
        assert page.locator("#rows tr").count()
    print(f"{EVENTS:,} events were each stored once, through {done} faults.")
