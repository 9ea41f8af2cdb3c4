"""A real Redis that is full, refuses writes, or is part of a cluster."""

import json
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis
from django.core.management import CommandError, call_command

from dashboard.activity.models import Action
from dashboard.alerts import watching
from dashboard.alerts.models import Alert
from dashboard.ingest import queue, worker
from dashboard.server import own_redis, preflight
from tests.support.fleet import ask, call
from tests.support.network import free_port, is_listening
from tests.support.waiting import until

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def start_redis(trail, settings, monkeypatch):
    """Start another Redis, and point the server at it."""
    monkeypatch.setattr(queue, "BLOCK_MS", 50)

    def start(*options):
        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        command = [own_redis.binary(), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        process = subprocess.Popen([*command, "--logfile", "log", *options], cwd=folder)
        stack.callback(process.wait)
        stack.callback(process.kill)
        until(lambda: is_listening(port))
        settings.REDIS_URL = settings.EXTERNAL_REDIS_URL = f"redis://127.0.0.1:{port}/0"
        return stack.enter_context(redis.Redis.from_url(settings.REDIS_URL))

    with ExitStack() as stack:
        yield start


def start_cluster_node(start_redis, slots):
    port = free_port()
    client = start_redis("--cluster-enabled", "yes", "--cluster-port", str(port))
    client.execute_command("CLUSTER ADDSLOTS", *slots)
    return client, port


def is_whole(client):
    return client.execute_command("CLUSTER INFO")["cluster_state"] == "ok"


def fields(laptop, number):
    line = json.dumps(call(f"echo {number} {'x' * 2000}")).encode()
    data = laptop.delivery([(number, line)]).data
    return {"device": laptop.device.id.hex, "epoch": laptop.epoch, "data": data}


def fill(client, laptop):
    """Queue batches, then set the limit below what they take. Gives their number."""
    for number in range(1, 201):
        client.xadd(queue.STREAM, fields(laptop, number))
    client.config_set("maxmemory", client.info("memory")["used_memory"] - 150_000)
    with pytest.raises(redis.OutOfMemoryError):
        client.set("anything", "")
    return number


async def is_drained_and_storing():
    return not await queue.redis().xlen(queue.STREAM) and await queue.is_being_stored()


def test_a_full_redis_drains_and_raises_an_alert(laptop, start_redis, run_until, alerts):
    client = start_redis()
    client.xgroup_create(queue.STREAM, queue.GROUP, id="0", mkstream=True)
    queued = fill(client, laptop)
    status, _, headers = ask("POST", f"/api/v1/events/{laptop.epoch}", b"1 {}\n", laptop.token)
    assert status == 503
    assert b"Retry-After" in headers

    run_until(worker.run, is_drained_and_storing)

    assert Action.objects.count() == queued
    assert list(alerts()) == ["Redis is out of memory"]


def test_a_redis_that_filled_before_any_worker_came_drains(laptop, start_redis, run_until, alerts):
    fill(start_redis(), laptop)

    run_until(worker.run, is_drained_and_storing)

    assert list(alerts()) == ["Redis is out of memory"]


@pytest.mark.parametrize(
    ("command", "title"),
    [
        ("CONFIG SET maxmemory 1", "Redis is out of memory"),
        ("CONFIG SET min-replicas-to-write 1", "Redis refuses the queue's commands"),
    ],
)
def test_a_redis_that_keeps_refusing_writes_raises_an_alert(
    start_redis, run_until, monkeypatch, command, title
):
    monkeypatch.setattr(watching, "PATIENCE_SECONDS", 0)
    start_redis().execute_command(*command.split())
    run_until(watching.watch_pipeline, Alert.objects.aexists)
    assert Alert.objects.get().title == title


def test_a_cluster_of_one_shard_works(laptop, start_redis, run_until):
    client, _ = start_cluster_node(start_redis, range(16384))
    until(lambda: is_whole(client))
    preflight.check_redis()
    id = client.xadd(queue.STREAM, fields(laptop, 1)).decode()

    run_until(worker.run, is_drained_and_storing)

    assert client.lpop(queue.receipt_key(id)) == b"[[1, 1]]"
    assert not client.xpending(queue.STREAM, queue.GROUP)["pending"]


def test_a_cluster_of_several_shards_is_refused_at_start_up(start_redis):
    first, bus_port = start_cluster_node(start_redis, range(8192))
    second, _ = start_cluster_node(start_redis, range(8192, 16384))
    second.execute_command("CLUSTER MEET", "127.0.0.1", first.info()["tcp_port"], bus_port)
    until(lambda: is_whole(second))

    for command in ("serve", "web", "worker", "check"):
        with pytest.raises(CommandError, match="One node must serve every key"):
            call_command(command)


def test_a_redis_that_is_not_up_yet_is_no_reason_to_refuse(settings, tmp_path):
    settings.REDIS_URL = settings.EXTERNAL_REDIS_URL = f"unix://{tmp_path}/none.sock"
    assert preflight.check_redis() is None


def test_a_redis_that_is_too_old_is_refused_at_start_up(start_redis, monkeypatch):
    start_redis()
    monkeypatch.setattr(redis.Redis, "info", lambda *args: {"redis_version": "6.2.14"})

    for command in ("serve", "web", "worker", "check"):
        with pytest.raises(CommandError, match=r"version 6\.2\.14, and Hookwatch needs Redis 7"):
            call_command(command)


def test_a_redis_that_hides_its_version_is_accepted(start_redis):
    start_redis().execute_command("ACL SETUSER default -info")
    assert preflight.check_redis() is None


@pytest.mark.parametrize(("version", "is_used"), [("6.0.16", False), ("10.0.1", True)])
def test_the_systems_redis_is_run_only_if_it_is_new_enough(tmp_path, monkeypatch, version, is_used):
    program = tmp_path / "redis-server"
    program.write_text(f"#!/bin/sh\necho 'Redis server v={version} sha=00000000:0'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    assert own_redis.binary().endswith(str(program) if is_used else "/valkey-server")
