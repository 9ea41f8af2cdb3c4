"""Daphne's missing bounds, over real sockets."""

import http.client
import resource
import socket
import sys
import time
from contextlib import closing, suppress

import pytest

from dashboard.server.listening import allow_many_connections
from tests.support.network import free_port, serving
from tests.support.server import CHECKOUT

# /download offers 100 MB. /progress says how many of them it has handed over.
APPLICATION = """
import sys
from dashboard.server import web

handed_over = 0

async def application(scope, receive, send):
    global handed_over
    await send({"type": "http.response.start", "status": 200})
    if scope["path"] == "/download":
        for _ in range(100):
            await send({"type": "http.response.body", "body": bytes(10**6), "more_body": True})
            handed_over += 1
    await send({"type": "http.response.body", "body": b"%d" % handed_over})

web.run(application, "127.0.0.1", int(sys.argv[1]))
"""


@pytest.fixture
def port():
    port = free_port()
    with serving(port, sys.executable, "-c", APPLICATION, port, cwd=CHECKOUT):
        yield port


def connect(port):
    return closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30))


def progress(port):
    with connect(port) as web:
        web.request("GET", "/progress")
        return int(web.getresponse().read())


def test_a_huge_request_is_refused_before_its_body_is_sent(port):
    with connect(port) as web:
        web.request("POST", "/", headers={"Content-Length": "300000000"})
        response = web.getresponse()
        assert (response.status, b"at most 4 MiB" in response.read()) == (413, True)


def test_a_request_of_unstated_size_is_cut_off(port):
    sent = 0
    with socket.create_connection(("127.0.0.1", port), 30) as stream, suppress(ConnectionError):
        stream.sendall(b"POST / HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n")
        while sent < 100:
            stream.sendall(b"100000\r\n%s\r\n" % bytes(0x100000))
            sent += 1
    assert sent < 50
    assert progress(port) == 0


def test_a_request_at_the_limit_is_taken(port):
    with connect(port) as web:
        web.request("POST", "/", bytes(4 * 1024 * 1024))
        assert web.getresponse().status == 200


def test_a_download_waits_for_a_client_that_is_not_reading(port):
    with connect(port) as web:
        web.request("GET", "/download")
        response = web.getresponse()
        time.sleep(0.5)  # Ample for an unbounded server to buffer all of it.
        assert progress(port) < 30
        assert len(response.read()) == 100 * 10**6 + 3


def test_it_raises_a_shells_low_limit_on_open_files():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        allow_many_connections()
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 1024
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
