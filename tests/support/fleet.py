"""Devices as the server sees them, for tests that run inside one process."""

import functools
import json
import secrets
from hashlib import sha256
from itertools import count

from asgiref.sync import async_to_sync
from channels.testing import HttpCommunicator

from collector.protocol import encode_batch
from collector.redaction.capture import capture
from dashboard.activity.events import time_in
from dashboard.activity.following import ROWS
from dashboard.asgi import application
from dashboard.core.untrusted import mapping
from dashboard.devices.enrolment import enroll_device
from dashboard.devices.invitations import invite_person
from dashboard.ingest.queue import Batch
from dashboard.ingest.storing import store_batches

TIME = 1_800_000_000_000


class Laptop:
    def __init__(self, person="dev@test.example", name="laptop"):
        _, invitation = invite_person(person, actor="test")
        self.device, self.token = enroll_device(invitation, {"name": name}, "")
        self.epoch = secrets.token_hex(16)
        self.counters = count(1)

    def delivery(self, batch, received_at=None, skew=None):
        return Batch(self.device.id, self.epoch, encode_batch(batch), received_at, skew)

    def store(self, *events, **timing):
        """Commit events and derive their rows, as a worker would."""
        self.commit(*events, **timing)
        ROWS.catch_up()

    def commit(self, *events, received_at=None, skew=None):
        """Commit events, each a dict or raw bytes.

        They arrive as the last of them happens, unless `received_at` says when. `skew` is how far
        the laptop's clock is then ahead. Both are in milliseconds.
        """
        contexts = [mapping(each, "hookwatch") for each in events if isinstance(each, dict)]
        latest = max((time_in(each, "time") or 0 for each in contexts), default=0)
        lines = [e if isinstance(e, bytes) else json.dumps(e).encode() for e in events]
        batch = [(next(self.counters), line) for line in lines]
        store_batches([self.delivery(batch, received_at or latest, skew)])


def event(payload, verdict=None, rule=None, time=TIME):
    context = {"time": time, "project": "/home/dev/project", "size": 1}
    if verdict:
        matches = [{"rule": rule, "severity": "high", "excerpt": "the part"}] if rule else []
        context["decision"] = {"verdict": verdict, "matches": matches, "effects": [], "policy": 1}
    return capture({"session_id": "session", "prompt_id": "turn", **payload}, context)


def call(command, name="PreToolUse", verdict="allowed", rule=None, id=None, time=TIME, **fields):
    payload = {"hook_event_name": name, "tool_name": "Bash", "tool_input": {"command": command}}
    payload |= {"tool_use_id": id or command, **fields}
    return event(payload, verdict if name == "PreToolUse" else None, rule, time)


@functools.cache
def numbered_calls(word, number):
    """Filler for a long trail. The events are shared, so do not change them."""
    return [call(f"{word} {each}") for each in range(number)]


def refusal(command, reference, rule="force-push"):
    """A block as the guard records it, for which an exception can be asked."""
    blocked = call(command, verdict="blocked", rule=rule, id=reference)
    decision = blocked["hookwatch"]["decision"]
    decision |= {"reference": reference, "call": sha256(command.encode()).hexdigest()}
    decision["matches"][0]["action"] = "block"
    return blocked


async def request(method, path, body=b"", token="", **headers):
    """The status, JSON and headers with which the whole ASGI application answers."""
    headers = {"host": "localhost", "authorization": f"Bearer {token}", **headers}
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    communicator = HttpCommunicator(application, method, path, body, pairs)
    response = await communicator.get_response(timeout=60)
    await communicator.wait(60)
    return response["status"], json.loads(response["body"]), dict(response["headers"])


ask = async_to_sync(request)
