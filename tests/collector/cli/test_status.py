"""Each diagnosis, and that its remedy works."""

import json
import os
import shutil
from dataclasses import replace

import pytest

from collector.device.updates import policies, settings_sync
from tests.support.device import Device, decision
from tests.support.network import free_port
from tests.support.samples import rule

SYNC = "Run `hookwatch sync`."


@pytest.fixture(scope="module")
def enrolled(server, tmp_path_factory):
    with Device(tmp_path_factory.mktemp("home")) as device:
        yield device.enroll(server)


@pytest.fixture
def healthy(enrolled, server):
    """A device that the tests share, so each leaves it as it was found."""
    if policies.fetch_policy(enrolled.state, policies.Server.of(enrolled.state.enrolment())):
        settings_sync.install_hooks(enrolled.state)
    return enrolled


def problems(device):
    done = device.run("status", check=False)
    lines = (line.split(maxsplit=2) for line in done.stdout.partition("\n\n")[0].splitlines()[1:])
    found = {name: finding for mark, name, finding in lines if mark == "PROBLEM"}
    assert (done.returncode, done.stderr) == (int(bool(found)), "")
    return found


def test_it_tries_the_guard_without_adding_to_the_trail(healthy):
    output = healthy.run("status").stdout
    assert "It runs: `cat .env` is blocked and `ls` is let through." in output
    assert "Events not yet confirmed: 0. The sender starts with the next event." in output
    assert not any((healthy.state.spool / "new").iterdir())


def make_the_guard_async(device):
    settings = device.settings
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["async"] = True
    device.write_settings(settings)


def lose_the_interpreter(device):
    device.state.save_enrolment(replace(device.state.enrolment(), python="/nonexistent/python"))
    settings_sync.install_hooks(device.state)


def write(path, text):
    return lambda device: (device.state.root / path).write_text(text)


def remove(path):
    return lambda device: shutil.rmtree(device.state.root / path)


DAMAGE = {
    "no settings": (lambda device: device.settings_file.unlink(), "Hooks", "missing or changed"),
    "changed hook": (make_the_guard_async, "Hooks", "missing or changed"),
    "policy": (write("policy.json", "{"), "Guard", "damaged, so calls are blocked"),
    "no code": (remove("versions"), "Guard", "fails with status 2"),
    "mute launcher": (write("hookwatch-hook.py", ""), "Guard", "let through, but should be"),
    "other code": (write("current/collector/protocol.py", ""), "Guard", "differs"),
    "no library": (remove("current/truststore"), "Guard", "differs"),
    "no interpreter": (lose_the_interpreter, "Guard", "cannot be run"),
    "no spool": (remove("spool"), "Spool", "is missing, so events are lost"),
}


@pytest.mark.parametrize(("damage", "check", "finding"), DAMAGE.values(), ids=DAMAGE)
def test_it_finds_damage_that_sync_mends(healthy, damage, check, finding):
    damage(healthy)
    problem = problems(healthy)[check]
    healthy.run("sync")

    assert finding in problem
    assert problem.endswith(SYNC)
    assert problems(healthy) == {}


def test_it_finds_a_corrupt_outbox_that_sync_turns_into_a_gap(healthy, server):
    healthy.state.outbox_file.write_bytes(b"not a database" * 1000)
    assert problems(healthy)["Spool"].endswith(f"is damaged, so nothing is sent. {SYNC}")
    assert "The trail will show a gap." in healthy.run("sync").stdout
    [event] = (
        e
        for e in server.events_of(healthy.state.enrolment().person)
        if "finding" not in e["hookwatch"]
    )
    assert event["hookwatch"]["gap"]["cause"] == "the device's spool was damaged"


def test_it_finds_a_newer_policy_that_sync_fetches(device, server):
    word = os.urandom(8).hex()
    server.publish(rule(word, {"effect": "command", "contains": word}))
    assert problems(device)["Server"].endswith(f"is published, or your team changed. {SYNC}")
    device.run("sync")
    assert decision(device.bash(f"echo {word}")) == "deny"


def test_it_names_the_line_at_which_settings_are_unparsable(healthy):
    sound = healthy.settings_file.read_bytes()
    healthy.write_settings(b"// mine\n" + sound)
    found = problems(healthy)
    healthy.write_settings(sound)
    assert "line 1, column 1" in found["Hooks"]


@pytest.mark.parametrize(
    ("shared", "local", "culprit"),
    [
        ({"disableAllHooks": True}, {}, "settings.json"),
        ({}, {"disableAllHooks": True}, "settings.local.json"),
        ({"disableAllHooks": True}, {"disableAllHooks": False}, None),
        ("not settings", {}, None),
    ],
)
def test_it_finds_a_project_that_turns_hooks_off(healthy, shared, local, culprit):
    folder = healthy.project / ".claude"
    folder.mkdir()
    (folder / "settings.json").write_text(json.dumps(shared))
    (folder / "settings.local.json").write_text(json.dumps(local))
    found = problems(healthy)
    shutil.rmtree(folder)
    remedy = f'"disableAllHooks" in {folder}/{culprit} turns every hook off. Remove it.'
    assert found == ({"Hooks": remedy} if culprit else {})


@pytest.mark.parametrize(
    ("variable", "value", "remedy"),
    [
        ("CLAUDE_CONFIG_DIR", "elsewhere", "`hookwatch enroll` command again in this shell"),
        ("CLAUDE_CODE_SAFE_MODE", "1", "Unset it."),
    ],
)
def test_it_finds_a_shell_in_which_our_hooks_do_not_run(
    healthy, monkeypatch, variable, value, remedy
):
    monkeypatch.setitem(healthy.env, variable, value)
    assert remedy in problems(healthy)["Hooks"]


def test_it_finds_a_server_that_is_away(healthy):
    enrolment = healthy.state.enrolment()
    healthy.state.save_enrolment(replace(enrolment, server=f"http://127.0.0.1:{free_port()}"))
    found = problems(healthy)
    healthy.state.save_enrolment(enrolment)
    assert found.keys() == {"Server"}
    assert "Check the network, or ask your admin. The last policy stays" in found["Server"]


def test_it_finds_a_revoked_device_and_an_old_client(device, server, install_client):
    server.revoke(device.state)
    install_client("2.1.278")
    found = problems(device)
    assert "revoked this device. Ask an admin for an invitation" in found["Server"]
    assert "Run `claude update`" in found["Client"]

    install_client("2.10.0")
    device.enroll(server)
    assert problems(device) == {}


@pytest.mark.parametrize(
    ("enrolment", "finding"),
    [
        (None, "not enrolled. Ask an admin for an invitation"),
        ("[]", "is damaged. Ask an admin for an invitation"),
        ('{"v": 2}', "Upgrade this one."),
    ],
)
def test_it_says_when_there_is_no_usable_enrolment(machine, enrolment, finding):
    if enrolment:
        machine.state.create()
        machine.state.enrolment_file.write_text(enrolment)
    done = machine.run("status", check=False)
    assert done.returncode == 1
    assert finding in done.stderr
