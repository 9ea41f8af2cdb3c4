"""Whatever fails, every event ends up in the trail once."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from collector.device.sending import sender
from dashboard.ingest import queue
from tests.support import postgres
from tests.support.device import Device, decision
from tests.support.disk import fill
from tests.support.server import Server
from tests.support.waiting import until

COMMANDS = sorted(f"echo {number}" for number in range(200))


def fire_all(device, commands=COMMANDS):
    """Half through the guard and half through the collector, 16 at a time."""
    events = ["PreToolUse", "PostToolUse"] * len(commands)
    with ThreadPoolExecutor(16) as pool:
        assert set(map(decision, pool.map(device.bash, commands, events))) <= {None, "ask"}


def stored(server):
    return sorted(entry["event"]["tool_input"]["command"] for entry in server.events())


def test_events_wait_for_a_server_that_is_down(server, device):
    server.stop()
    fire_all(device)
    failed = device.run("sync", check=False)
    assert failed.returncode == 1
    assert "Could not reach" in failed.stderr
    assert "Events kept on this device: 200." in failed.stderr

    server.start()

    until(lambda: len(stored(server)) >= 200)  # By the sender's own retries.
    device.run("sync")
    assert stored(server) == COMMANDS


def test_redis_may_lose_its_data(server, device):
    [worker], [redis] = server.pids("the worker"), server.pids("Redis")
    os.kill(worker, signal.SIGSTOP)
    fire_all(device)
    until(lambda: server.redis().xlen(queue.STREAM))

    os.kill(redis, signal.SIGKILL)
    os.kill(worker, signal.SIGKILL)  # With whatever Redis had already handed it.
    until(lambda: len(server.pids("Redis")) == 2)
    device.run("sync")

    assert stored(server) == COMMANDS


def test_redis_may_be_emptied_under_a_running_worker(server, device):
    with ThreadPoolExecutor(1) as pool:
        firing = pool.submit(fire_all, device)
        until(lambda: server.redis().flushall() and firing.done())
        firing.result()
    device.run("sync")

    assert stored(server) == COMMANDS


def test_a_worker_may_be_killed_holding_a_batch(server, device):
    with server.trail_locked():  # The worker will take a batch and then wait.
        fire_all(device)
        until(lambda: server.redis().xpending(queue.STREAM, queue.GROUP)["pending"])
        os.kill(server.pids("the worker")[0], signal.SIGKILL)

    device.run("sync")
    until(lambda: server.redis().xlen(queue.STREAM) == 0)  # The abandoned batch is taken over.
    assert stored(server) == COMMANDS


def test_a_sender_may_be_killed_at_any_moment(server, device):
    with ThreadPoolExecutor(1) as pool:
        firing = pool.submit(fire_all, device)
        while not firing.done():
            sent = server.redis().xinfo_stream(queue.STREAM)["last-generated-id"]
            until(
                lambda sent=sent: (
                    firing.done()
                    or server.redis().xinfo_stream(queue.STREAM)["last-generated-id"] != sent
                )
            )
            sender.stop(device.state)
        firing.result()
    device.run("sync")

    assert stored(server) == COMMANDS


def test_a_device_with_a_full_disk_keeps_guarding_and_sending(server, small_disk):
    with Device(small_disk / "home") as device:
        device.enroll(server)
        fill(small_disk)

        fire_all(device, COMMANDS[:20])
        assert decision(device.bash("cat .env")) == "deny"

        until(lambda: len(stored(server)) == 21)
        status = device.run("status", check=False)
        assert status.returncode == 1
        assert "is full. Free some space." in status.stdout
    assert stored(server) == sorted([*COMMANDS[:20], "cat .env"])


def test_an_event_that_cannot_be_written_at_all_is_reported_as_a_gap(server, small_disk):
    with Device(small_disk / "home") as device:
        device.enroll(server)
        (device.state.spool / "reserve").unlink()
        filler = fill(small_disk)

        guarded, collected = device.bash("cat .env"), device.bash("ls", "PostToolUse")
        filler.unlink()
        device.run("sync")

    assert decision(guarded) == "deny"
    assert b"could not record this action (No space left on device)" in guarded.stdout
    assert (collected.returncode, collected.stdout, collected.stderr) == (0, b"", b"")
    assert [entry["kind"] for entry in server.events()] == ["gap", "gap"]


def test_a_server_with_a_full_disk_says_so_and_catches_up(small_disk, machine, tmp_path):
    with Server(small_disk / "server", log=tmp_path / "log", DATABASE_URL="") as server:
        machine.enroll(server.start())
        filler = fill(small_disk)
        fire_all(machine)
        log = machine.state.sender_log
        until(lambda: log.exists() and "store events: database or disk is full" in log.read_text())

        filler.unlink()
        machine.run("sync")

        assert stored(server) == COMMANDS


def test_two_workers_on_postgresql_store_awkward_text_once(tmp_path, machine):
    commands = [f"{command} \0 \ud800" for command in COMMANDS]
    with Server(tmp_path / "server", DATABASE_URL=postgres.shared().new_database()) as server:
        machine.enroll(server.start())
        second = subprocess.Popen([*server.program, "worker"], env=server.env)
        try:
            fire_all(machine, commands)
            with ThreadPoolExecutor(3) as pool:  # Each may send what the others are sending.
                list(pool.map(machine.run, ["sync"] * 3))
        finally:
            second.terminate()
            second.wait()

        assert stored(server) == sorted(commands)
        assert len(server.events("--q", "ECHO 199", "--tool", "bash")) == 1
        assert not (server.data / "hookwatch.sqlite3").exists()
