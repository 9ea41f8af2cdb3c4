import asyncio
import gzip
import json

import pytest
from asgiref.sync import async_to_sync

from collector.protocol import MAX_BATCH_BYTES, encode_batch
from dashboard.activity.models import Action
from dashboard.api import events
from dashboard.devices.enrolment import revoke_device
from dashboard.ingest import queue, worker
from tests.support.fleet import Laptop, ask, call, request

BATCH = encode_batch([(1, json.dumps(call("ls")).encode()), (2, b"{}")])


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr(queue, "CONFIRM_SECONDS", 1)


def post(laptop, body=BATCH, **headers):
    headers.setdefault("token", laptop.token)
    return ask("POST", f"/api/v1/events/{laptop.epoch}", body, **headers)


@async_to_sync
async def backlog():
    return await queue.redis().xlen(queue.STREAM)


@pytest.mark.django_db(transaction=True)
def test_it_confirms_what_the_worker_has_committed(laptop, monkeypatch):
    monkeypatch.setattr(queue, "CONFIRM_SECONDS", 30)

    @async_to_sync
    async def with_a_worker():
        working = asyncio.create_task(worker.run())
        try:
            path = f"/api/v1/events/{laptop.epoch}"
            return await request(
                "POST", path, gzip.compress(BATCH), laptop.token, content_encoding="gzip"
            )
        finally:
            working.cancel()

    assert with_a_worker()[:2] == (200, {"committed": [[1, 2]]})
    assert Action.objects.get().summary == "ls"
    assert backlog() == 0


def test_it_confirms_nothing_that_is_only_in_redis(laptop):
    assert post(laptop)[:2] == (200, {"committed": []})
    assert backlog() == 1


@pytest.mark.django_db(transaction=True)
def test_a_batch_that_was_committed_but_never_confirmed_is_not_stored_again(laptop, monkeypatch):
    post(laptop)
    monkeypatch.setattr(queue, "ABANDONED_MS", 0)

    @async_to_sync
    async def take(consumer):
        return await queue.take(consumer, 10) or await queue.take(consumer, 10)

    worker.store_batches(take("the worker that dies before it confirms"))
    async_to_sync(worker.store)(take("the next worker"))

    assert Action.objects.get().entries.count() == 1
    assert backlog() == 0


@pytest.mark.parametrize("token", ["", "hwd_wrong", "é"])
def test_it_refuses_a_wrong_token(laptop, token):
    status, answer, _ = post(laptop, token=token)
    assert (status, backlog()) == (401, 0)
    assert "does not know this device's token" in answer["error"]


def test_it_refuses_a_revoked_device(laptop):
    revoke_device(laptop.device, actor="test")
    status, answer, _ = post(laptop)
    assert (status, backlog()) == (403, 0)
    assert "revoked" in answer["error"]


@pytest.mark.parametrize(
    ("body", "encoding", "status", "message"),
    [
        (b"1 {}\n" * 1001, "", 413, "at most 1000 events"),
        (b"1 " + bytes(MAX_BATCH_BYTES), "", 413, "at most 4 MiB"),
        (gzip.compress(bytes(50 * MAX_BATCH_BYTES), 1), "gzip", 413, "at most 4 MiB"),
        (gzip.compress(BATCH)[:-9], "gzip", 400, "not whole gzip"),
        (BATCH, "gzip", 400, "not whole gzip"),
        (b"1 {}\n{}\n", "", 400, "Line 2"),
    ],
    ids=["many", "large", "bomb", "cut", "not gzip", "no counter"],
)
def test_it_refuses_a_bad_request_and_names_the_cause(laptop, body, encoding, status, message):
    answer = post(laptop, body, content_encoding=encoding)
    assert (answer[0], backlog()) == (status, 0)
    assert message in answer[1]["error"]


def test_it_asks_devices_to_wait_while_the_backlog_is_full(laptop, settings):
    settings.MAX_BACKLOG = 1
    post(laptop)
    status, _, headers = post(laptop)
    assert (status, headers[b"Retry-After"], backlog()) == (503, b"10", 1)


def test_a_few_large_batches_fill_the_backlog_too(laptop, monkeypatch):
    monkeypatch.setattr(events, "MAX_BACKLOG_BYTES", 3_000_000)
    assert [post(laptop, b"1 " + b"x" * 2_000_000)[0] for _ in range(3)] == [200, 200, 503]


def test_a_large_event_counts_as_several_in_a_rate(laptop, settings, monkeypatch):
    settings.DEVICE_EVENTS_PER_MINUTE = 20
    monkeypatch.setattr(queue, "this_minute", lambda: 1)
    assert [post(laptop, b"1 " + b"x" * 60_000)[0] for _ in range(2)] == [200, 429]


def test_it_slows_one_device_without_slowing_another(laptop, settings, monkeypatch):
    settings.DEVICE_EVENTS_PER_MINUTE = 2
    monkeypatch.setattr(queue, "this_minute", lambda: 1)
    assert post(laptop)[0] == 200

    status, _, headers = post(laptop)
    assert status == 429
    assert 0 < int(headers[b"Retry-After"]) <= 60
    assert post(Laptop())[0] == 200


def test_it_says_when_redis_is_away(laptop, settings, tmp_path):
    settings.REDIS_URL = f"unix://{tmp_path}/nothing.sock"
    assert post(laptop)[:2] == (503, {"error": "The server's queue is not available."})
