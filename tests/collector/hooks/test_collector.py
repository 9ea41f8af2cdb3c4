import json
import signal
import socket
import subprocess

import pytest

from collector.hooks.spool import MAX_PAYLOAD_BYTES

STOP = {"hook_event_name": "Stop", "session_id": "session"}


def is_silent(done):
    return (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"hook_event_name": "Stop", ', "not valid JSON"),
        (b'{"cwd": "a\0b"}\0\0', "not valid JSON"),
        (b"\xff\xfe\x80", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[1]", "not a JSON object"),
    ],
    ids=["empty", "cut short", "raw NUL", "binary", "deep", "a list"],
)
def test_it_silently_records_what_is_not_an_event_as_unreadable(hooks, payload, cause):
    assert is_silent(hooks.fire(payload, "Stop"))
    [event] = hooks.recorded()
    assert cause in event["hookwatch"]["unreadable"]
    assert event["hookwatch"]["size"] == len(payload)


@pytest.mark.parametrize("text", ["a\0b", "\ud800 \udfff", "<b>é😀\u202e"], ids=ascii)
def test_it_keeps_awkward_text_as_it_is(hooks, text):
    assert is_silent(hooks.bash(text, "PostToolUse"))
    [event] = hooks.recorded()
    assert event["tool_input"] == {"command": text}


def test_it_records_an_event_that_it_does_not_know(hooks):
    assert is_silent(hooks.fire({"hook_event_name": "Daydream", "about": "sheep"}, "Stop"))
    [event] = hooks.recorded()
    assert (event["hook_event_name"], event["about"]) == ("Daydream", {"withheld": 5})
    assert event["hookwatch"]["project"] == str(hooks.project)


def test_it_records_a_payload_of_4_mb(hooks):
    assert is_silent(hooks.bash("make", "PostToolUse", tool_response="x" * 4_000_000))
    [event] = hooks.recorded()
    assert event["tool_input"] == {"command": "make"}
    assert event["tool_response"] == {"withheld": 4_000_000}


def test_it_records_only_the_size_of_a_payload_past_the_limit(hooks):
    size = MAX_PAYLOAD_BYTES + 3_000_000
    assert is_silent(hooks.fire(b" " * size, "Stop"))
    [event] = hooks.recorded()
    assert event["hookwatch"]["unreadable"] == "the payload is larger than 32 MiB"
    assert event["hookwatch"]["size"] == size
    assert "kept" not in event["hookwatch"]


def test_it_keeps_records_private(hooks):
    hooks.fire(STOP)
    [record] = (hooks.state.spool / "new").iterdir()
    assert record.stat().st_mode & 0o777 == 0o600
    assert hooks.state.root.stat().st_mode & 0o777 == 0o700


def test_it_is_silent_when_its_own_code_is_damaged(hooks, broken_code):
    assert is_silent(hooks.fire(STOP))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_it_finishes_its_record_when_the_client_ends(hooks, ending):
    handler = hooks.handler("PostToolBatch")
    ours, theirs = socket.socketpair()  # The client's stdin is a socket.
    with ours, theirs:
        hook = subprocess.Popen([handler["command"], *handler["args"]], stdin=theirs, env={})
        ours.sendall(b" " * 4_000_000)  # Returns only once the hook is reading.
        hook.send_signal(ending)
        ours.sendall(json.dumps(STOP).encode())
    assert hook.wait() == 0
    assert [event["hook_event_name"] for event in hooks.recorded()] == ["Stop"]
