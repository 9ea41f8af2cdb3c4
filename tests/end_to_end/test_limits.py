"""What would exhaust a server that had no limits, sent to one that has little memory."""

import gzip
import http.client
import json
import os
import re
import shutil
import socket
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import urlencode

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from collector.device.api import ServerError
from tests.support.fleet import call
from tests.support.server import CHECKOUT, Server
from tests.support.waiting import until

CAP = 280 * 10**6  # For each process, with its threads' stacks.
EPOCH = "0" * 32
EVENTS = f"/api/v1/events/{EPOCH}"


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if not (prlimit := shutil.which("prlimit")):
        pytest.skip("needs prlimit")
    program = [prlimit, f"--data={CAP}", sys.executable, CHECKOUT / "manage.py"]
    limits = {"HOOKWATCH_DEVICE_EVENTS_PER_MINUTE": "5000"}
    with Server(tmp_path_factory.mktemp("capped"), program=program, **limits) as server:
        yield server.start()


@pytest.fixture
def server(capped):
    """Afterwards it must still store events, and none of its processes may have died."""
    yield capped
    assert until(lambda: capped.link().send(EPOCH, [(1, b"{}")])) == [[1, 1]]
    assert "MemoryError" not in capped.output
    assert len(capped.pids("(?:Redis|Daphne|the worker)")) == 3


def send(server, path, body=None, **headers):
    """The connection stays open for as long as the response does."""
    web = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    web.request("GET" if body is None else "POST", path, body, {"Connection": "close", **headers})
    return closing(web.getresponse())


@pytest.mark.parametrize("path", ["/sign-in/", EVENTS])
@pytest.mark.parametrize("length", ["Content-Length: 300000000", "Transfer-Encoding: chunked"])
def test_an_anonymous_300_mb_post_is_cut_off(server, path, length):
    sent = 0
    with socket.create_connection(("127.0.0.1", server.port)) as stream, suppress(ConnectionError):
        stream.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{length}\r\n\r\n".encode())
        while sent < 300:
            stream.sendall(b"f4240\r\n%s\r\n" % bytes(10**6))
            sent += 1
    assert sent < 50


@pytest.mark.parametrize("path", [EVENTS, "/api/v1/report", "/api/v1/enroll"])
def test_a_compression_bomb_is_refused(server, path):
    stream = zlib.compressobj(wbits=31)
    megabyte = bytes(10**6)
    bomb = b"".join(stream.compress(megabyte) for _ in range(400)) + stream.flush()
    token = f"Bearer {server.link().token}"
    with send(server, path, bomb, Authorization=token, Content_Encoding="gzip") as response:
        assert (response.status, b"at most 4 MiB" in response.read()) == (413, True)


def test_deeply_nested_json_is_refused_or_kept_as_unreadable(server):
    link, deep = server.link("deep@test.example"), b'{"a":' * 10_000 + b"1" + b"}" * 10_000
    for path in ("enroll", "invitation", "report", "requests"):
        headers = {"Authorization": f"Bearer {link.token}", "Content_Encoding": "gzip"}
        with send(server, f"/api/v1/{path}", gzip.compress(b"[" * 4 * 10**6), **headers) as refusal:
            assert refusal.status == 400

    assert until(lambda: link.send(EPOCH, [(1, deep), (2, b"[" * 4 * 10**6)])) == [[1, 2]]
    kinds = [entry["kind"] for entry in server.events("--person", "deep@test.example")]
    assert kinds == ["unreadable"] * 2


def test_a_download_that_is_not_read_waits(server):
    cookie, token = server.cookie(), "a" * 32
    form = urlencode({"format": "jsonl", "clock": "logged", "csrfmiddlewaretoken": token})
    headers = {"Cookie": f"{cookie}; hookwatch_csrf={token}"}
    with send(
        server, "/exports/new/", form, Content_Type="application/x-www-form-urlencoded", **headers
    ) as made:
        assert made.status == 302
    path = until(lambda: re.search(r"/exports/\S+/download/", server.get("/exports/", cookie)))[0]
    [file] = server.data.glob("exports/*/*")
    os.truncate(file, 2 * CAP)

    with send(server, path, **headers) as download:
        time.sleep(3)  # Ample for an unbounded server to buffer more than it may.
        assert sum(map(len, iter(lambda: download.read(10**6), b""))) == 2 * CAP


def open_socket(server, **options):
    headers = {"Cookie": server.cookie()}
    address = f"ws://127.0.0.1:{server.port}/live/"
    return connect(address, origin=server.url, additional_headers=headers, proxy=None, **options)


def test_a_socket_that_asks_and_never_reads_is_dropped(server):
    server.store(*(call(f"echo {n} " + "<" * 2000, id=str(n)) for n in range(50)))
    question = json.dumps({"query": "", "since": 0, "shown": []})
    with open_socket(server, max_queue=1, max_size=None, ping_interval=None) as stalled:

        def is_dropped():
            try:
                stalled.send(question)
            except ConnectionClosed:
                return True
            return False

        assert until(is_dropped, seconds=120)


def test_a_socket_takes_no_huge_message(server):
    with open_socket(server) as greedy, pytest.raises(ConnectionClosed):
        greedy.send(" " * 10**7), greedy.recv(60)


def test_one_device_floods_while_another_goes_on(server):
    flooder, other = server.link("flood@test.example"), server.link("calm@test.example")
    large = json.dumps(call("x" * 3000)).encode()

    def flood(number):
        try:
            flooder.send(EPOCH, [(1000 * number + n, large) for n in range(1000)])
        except ServerError as refusal:
            return refusal.status
        return 200

    with ThreadPoolExecutor(4) as pool:
        statuses = pool.map(flood, range(100))
        for counter in range(1, 11):
            assert until(lambda: other.send(EPOCH, [(counter, b"{}")]) == [[1, counter]])  # noqa: B023
    statuses = list(statuses)
    assert set(statuses) == {200, 429}
    assert statuses.count(200) < 20
