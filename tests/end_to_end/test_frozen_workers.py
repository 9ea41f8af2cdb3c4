"""A real worker is stopped with SIGSTOP while it holds the trail's lock."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg

from tests.support.cluster import WORKERS
from tests.support.fleet import call
from tests.support.takeover import EPOCH
from tests.support.waiting import until

BATCH = [(1, json.dumps(call("echo held")).encode())]


def commands(server):
    return [each["event"]["tool_input"]["command"] for each in server.events()]


def alerts(server):
    return [each["event"]["title"] for each in server.entries() if "alert" in each["event"]]


def sessions_waiting(cluster):
    query = "SELECT application_name FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    with psycopg.connect(cluster.postgres.url()) as connection:
        return [name for (name,) in connection.execute(query)]


def test_the_rest_go_on_when_a_worker_on_another_host_freezes(cluster):
    link, redis = cluster.link(), cluster.redis()
    with ThreadPoolExecutor(1) as pool, cluster.trail_locked():
        pool.submit(link.send, EPOCH, BATCH)
        [holder] = until(lambda: redis.xpending("hookwatch:batches", "workers")["consumers"])
        frozen = cluster.running[cluster.worker_named(holder["name"])]
        [heartbeat] = cluster.data.glob(f"*+worker+{frozen.pid}+*.heartbeat")
        until(lambda: heartbeat.name.partition("+")[0] in sessions_waiting(cluster))
        frozen.send_signal(signal.SIGSTOP)  # PostgreSQL gives it the lock as soon as we let go.
        # From here no signal can reach it, so only ending its session helps.
        heartbeat.rename(heartbeat.with_stem(f"{heartbeat.stem}-elsewhere"))

    until(lambda: not redis.xlen("hookwatch:batches"), seconds=120)
    until(lambda: "A frozen process held up the database" in alerts(cluster))

    frozen.send_signal(signal.SIGCONT)
    until(cluster.is_whole)
    assert all(cluster.running[name].poll() is None for name in WORKERS)
    assert commands(cluster) == ["echo held"]


def test_the_only_worker_is_brought_back(server):
    [worker], link = server.pids("the worker"), server.link()
    os.kill(worker, signal.SIGSTOP)

    until(lambda: link.send(EPOCH, BATCH), seconds=120)

    assert commands(server) == ["echo held"]
    until(lambda: "A process of the server froze" in alerts(server))
