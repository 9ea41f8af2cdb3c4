"""Numbered events flow through real senders while every part of the system is killed in turn."""

import math
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import psycopg
import pytest

from collector.device.sending import sender
from tests.support.browser import assert_equals_a_fresh_load
from tests.support.device import Device
from tests.support.server import CHECKOUT
from tests.support.waiting import until

EVENTS = int(os.environ.get("HOOKWATCH_TEST_FAULT_EVENTS", 6000))
SEED = int(os.environ.get("HOOKWATCH_TEST_FAULT_SEED", 1))
DEVICES, EVENTS_PER_SECOND, EVENTS_PER_ROUND = 4, 300, 20_000
# What the collector does for each event, without starting a process for each.
HOOKS = """
import json, sys, time
from collector.hooks.spool import record
script, state, *numbers = sys.argv[1:]
first, end, step, rate = map(int, numbers)
sys.argv[0], started = script, time.monotonic()  # A hook starts its own script as the sender.
for n in range(first, end, step):
    time.sleep(max(started + (n - first) / rate - time.monotonic(), 0))
    call = {"tool_name": "Bash", "tool_input": {"command": f"echo {n}"}, "tool_use_id": str(n)}
    event = {"hook_event_name": "PostToolUse", "session_id": str(n // 500), **call}
    record(state, time.time_ns(), payload := json.dumps(event).encode(), len(payload))
"""


@contextmanager
def firing(device, first, end):
    script, state = device.state.installation().launcher, device.state.root
    numbers = map(str, (first, end, DEVICES, EVENTS_PER_SECOND))
    command = [sys.executable, "-c", HOOKS, script, state, *numbers]
    with subprocess.Popen(command, cwd=CHECKOUT) as hooks:
        yield
    assert hooks.returncode == 0


def stored(cluster):
    cluster.supervise()
    with psycopg.connect(cluster.postgres.url()) as connection:
        query = "SELECT count(*) FROM trail_entry WHERE kind = 'event'"
        return connection.execute(query).fetchone()[0]


def kill_sender(device):
    with suppress(ValueError, ProcessLookupError):
        if sender.is_running(device.state):
            os.kill(int(device.state.sender_lock.read_text()), signal.SIGKILL)


@pytest.mark.timeout(300 + 3 * EVENTS / EVENTS_PER_SECOND)
def test_every_event_is_stored_once_whatever_is_killed(cluster, browser, tmp_path):
    chance = random.Random(SEED)
    feeds = [browser.sign_in(cluster), browser.sign_in(cluster, "analyst")]
    feeds[1].goto(f"{cluster.url}/?q=777")
    with ExitStack() as stack:
        devices = [stack.enter_context(Device(tmp_path / f"home-{n}")) for n in range(DEVICES)]
        for device in devices:
            cluster.enrol(device)
        faults = [
            *(partial(cluster.kill, name) for name in cluster.commands),
            *(partial(kill_sender, device) for device in devices),
            cluster.crash_postgres,
            cluster.cut_connections,
        ]
        rounds = range(math.ceil(EVENTS / EVENTS_PER_ROUND))
        plan = [fault for _ in rounds for fault in chance.sample(faults, len(faults))]
        for place, fault in enumerate(plan):
            first, end = (EVENTS * n // len(plan) for n in (place, place + 1))
            with ExitStack() as hooks:
                for n, device in enumerate(devices):
                    hooks.enter_context(firing(device, first + n, end))
                # A fault proves little unless events are being stored when it comes.
                until(lambda first=first: stored(cluster) > first, seconds=120)
                time.sleep(chance.uniform(0, 0.5))
                fault()
        for device in devices:
            cluster.supervise()
            while device.run("sync", check=False).returncode:
                cluster.supervise()

    numbers = [int(entry["event"]["tool_use_id"]) for entry in cluster.events()]
    assert sorted(numbers) == list(range(EVENTS))
    cluster.assert_intact()
    for page in feeds:
        assert_equals_a_fresh_load(page)
        assert page.locator("#rows tr").count()
    print(f"{EVENTS:,} events were each stored once, through {len(plan)} faults.")
