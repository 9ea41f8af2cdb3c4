"""A device that the first release enrolled keeps working, before it is upgraded and after."""

import json

import pytest

from tests.support import release
from tests.support.device import decision
from tests.support.server import Server
from tests.support.waiting import until

NUMBERED = [f"echo numbered {number}" for number in range(5)]
RAW = [f"echo raw {number}" for number in range(5)]
# The outbox is filled past its limit, which is made small for that, so it also holds a gap.
OVERFLOW = """
import sys
from collector.delivery.outbox import Outbox
from collector.delivery.state import State
event = {"hook_event_name": "Notification", "message": "x" * 2000, "hookwatch": {"time": 1}}
Outbox(State(sys.argv[1]), limit=100_000).add((f"1-{n}", event) for n in range(100))
"""
OWN_SETTINGS = b'{\n  "model": "opus"\n}\n'


@pytest.fixture
def old(tmp_path):
    with release.old_server(tmp_path / "server") as old:
        yield old.start()


@pytest.fixture
def device(tmp_path, old):
    """With events in each part of its spool, from a time when the server was away."""
    with release.old_device(tmp_path / "home") as device:
        device.write_settings(OWN_SETTINGS)
        device.enroll(old)
        old.stop()
        with device.without_sender():
            release.python("-c", OVERFLOW, device.state.root)
            for command in NUMBERED:
                device.bash(command)
            assert "Events kept on this device" in device.run("sync", check=False).stderr
            for command in RAW:
                device.bash(command)
        yield device


@pytest.fixture
def server(old, device):
    """The same server, upgraded."""
    with Server(old.folder, DATABASE_URL=old.env.get("DATABASE_URL", "")) as server:
        server.port, server.url = old.port, old.url
        yield server.start()


def assert_spool_is_stored_once(server):
    events = [entry["event"] for entry in server.events()]
    commands = [each["tool_input"]["command"] for each in events if "tool_input" in each]
    assert [each for each in commands if each.startswith("echo")] == NUMBERED + RAW
    [gap] = [each["hookwatch"]["gap"] for each in events if "gap" in each["hookwatch"]]
    kept = [each for each in events if each.get("hook_event_name") == "Notification"]
    assert gap["events"] + len(kept) == 100
    assert {each["hookwatch"]["person"] for each in events} == {"dev@test.example"}
    assert [each for each in events if "finding" in each["hookwatch"]] == []


def assert_guarded(device):
    answers = [decision(device.bash(each)) for each in ("cat .env", "rm -rf ~", "ls")]
    assert answers == ["deny", "deny", None]


def test_it_goes_on_unchanged_with_a_newer_server_and_its_policy(device, server):
    server.run("policy", "use", "full")

    device.run("sync")

    policy = json.loads(device.state.policy_file.read_bytes())
    assert (policy["version"], policy["device"].get("unknown")) == (2, None)
    assert_spool_is_stored_once(server)
    assert_guarded(device)
    until(lambda: server.events("--verdict", "blocked"))


def test_it_is_upgraded_with_its_spool_and_settings(device, server):
    handler_of_open_client = device.handler("PreToolUse")
    release.upgrade_package(device)

    device.run("sync")

    assert_guarded(device)
    device.run("sync")
    assert_spool_is_stored_once(server)
    assert device.settings["model"] == "opus"
    assert len(device.settings["hooks"]["PreToolUse"]) == 1
    assert device.run("check", "cat .env", check=False).returncode == 1

    device.handler = lambda event: handler_of_open_client
    assert_guarded(device)

    device.run("uninstall")
    assert device.settings_file.read_bytes() == OWN_SETTINGS
