import gzip
import http.client
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from collector.device import api
from collector.device.sending.uploader import Uploader
from collector.device.state import Enrolment, State
from collector.device.updates import policies
from tests.support.device import shared_server


class Gateway(ThreadingHTTPServer):
    """A proxy to the real server. `refuse(path, body)` may answer in its place."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Relay)
        self.upstream = upstream
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.refuse = lambda path, body: None
        self.lose_answers = False
        self.bodies = []


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = gzip.decompress(sent)
        self.server.bodies.append(body)
        status, answer, headers = self.server.refuse(self.path, body) or self.forward(sent)
        if self.server.lose_answers:
            return
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    do_GET = do_POST

    def forward(self, sent):
        if self.command == "GET" and not self.path.endswith("wait=0"):
            return 200, {"policy": None}, {}  # A long poll would outlive the test.
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream.port)
        upstream.request(self.command, self.path, sent or None, dict(self.headers))
        with upstream.getresponse() as response:
            answer = response.status, response.read(), {}
        upstream.close()
        return answer

    def log_message(self, *arguments):
        pass


class Spool(State):
    """An enrolled state folder with no hooks and no sender: the test plays both."""

    def put(self, payload, decision=b""):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        return self.put_raw(b"\0".join([b"1", b"/project", b"", b"%d" % len(data), decision, data]))

    def put_raw(self, data):
        record = self.spool / "new" / f"{time.time_ns()}-{os.getpid()}"
        record.write_bytes(data)
        return record

    def put_commands(self, *commands):
        call = {"hook_event_name": "PostToolUse", "tool_name": "Bash"}
        return [self.put({**call, "tool_input": {"command": command}}) for command in commands]


@pytest.fixture(scope="session")
def server(pytestconfig, tmp_path_factory):
    return shared_server(pytestconfig, tmp_path_factory)


@pytest.fixture
def gateway(server):
    with Gateway(server) as gateway:
        threading.Thread(target=gateway.serve_forever, args=(0.01,)).start()
        yield gateway
        gateway.shutdown()


@pytest.fixture
def state(tmp_path, server, gateway):
    state = Spool(tmp_path / ".hookwatch")
    state.create()
    facts = {"name": "laptop", "system": "Linux", "version": "1"}
    answer = api.Server(server.url).enroll(server.invite(), facts)
    local = {"python": "/bin/false", "hook_key": "key", "settings_files": []}
    state.save_enrolment(Enrolment(server=gateway.url, **answer, **local))
    policies.fetch_policy(state, api.Server(server.url, answer["token"]))
    return state


@pytest.fixture
def uploader(state):
    uploader = Uploader(state)
    yield uploader
    uploader.outbox.close()


@pytest.fixture
def stored(server, state):
    """What the trail has from this device: each event's command, or the event if it has none."""
    return lambda: [
        event["tool_input"]["command"] if "tool_input" in event else event
        for event in server.events_of(state.enrolment().person)
    ]
