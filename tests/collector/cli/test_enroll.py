import json
import subprocess
import sys

import pytest

from collector.agents.claude.settings.merging import our_hooks, without_ours
from collector.cli.connection import server_url
from collector.cli.main import main
from collector.device import DeviceError
from tests.support.device import decision
from tests.support.network import free_port

THEIRS = {
    "permissions": {"deny": ["Read(./private)"]},
    "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]},
}


def test_it_adds_a_working_guard_and_keeps_everything_else(machine, server, install_client):
    install_client("2.1.358")
    machine.write_settings(THEIRS)

    done = machine.run("enroll", f" {server.url}/", f"{server.invite()}\n")

    assert f"Enrolled as {machine.state.enrolment().person} with {server.url}." in done.stdout
    assert done.stderr == ""
    assert without_ours(machine.settings) == THEIRS
    assert decision(machine.bash("cat .env")) == "deny"
    assert machine.state.enrolment_file.stat().st_mode & 0o777 == 0o600
    assert machine.state.enrolment().token not in machine.settings_file.read_text()


def test_it_adds_nothing_the_second_time(machine, server):
    invitation = server.invite()
    machine.run("enroll", server.url, invitation)
    first = machine.settings_file.read_bytes()
    for token in (invitation, server.invite()):
        machine.run("enroll", server.url, token)
        assert machine.settings_file.read_bytes() == first


def test_it_guards_each_config_folder_that_it_is_run_for(machine, server):
    work = machine.home / "work/claude/settings.json"
    invitation = server.invite()
    machine.env["CLAUDE_CONFIG_DIR"] = str(work.parent)
    machine.run("enroll", server.url, invitation)
    assert not machine.settings_file.exists()

    del machine.env["CLAUDE_CONFIG_DIR"]
    machine.run("enroll", server.url, invitation)
    assert our_hooks(json.loads(work.read_bytes())) == machine.settings["hooks"]

    machine.run("uninstall")
    assert not work.exists()
    assert not machine.settings_file.exists()


def test_it_warns_of_an_old_client_and_of_disabled_hooks(machine, server, install_client):
    install_client("2.1.90")
    machine.write_settings({"disableAllHooks": True})
    old, disabled = machine.run("enroll", server.url, server.invite()).stderr.splitlines()
    assert "Claude Code 2.1.90 is too old" in old
    assert "claude update" in old
    assert "disableAllHooks" in disabled


def test_it_changes_no_settings_for_a_wrong_token_or_a_server_that_is_away(machine, server):
    away = f"http://127.0.0.1:{free_port()}"
    for url, cause in (
        (server.url, "did not issue that token"),
        (away, f"Could not reach {away}"),
        (f"{server.url}/é", "Could not reach"),
    ):
        done = machine.run("enroll", url, "wrong", check=False)
        assert done.returncode == 1
        assert cause in done.stderr
    assert not machine.settings_file.exists()
    assert not machine.state.is_enrolled


def test_it_stays_enrolled_after_a_wrong_token(device, server):
    enrolment = device.state.enrolment()
    assert device.run("enroll", server.url, "wrong", check=False).returncode == 1
    assert device.state.enrolment() == enrolment


def test_it_spends_no_invitation_on_unparsable_settings(machine, server):
    broken = b'{\n  "model": "opus",\n}'
    machine.write_settings(broken)
    invitation = server.invite()

    done = machine.run("enroll", server.url, invitation, check=False)

    assert done.returncode == 1
    assert f"{machine.settings_file} was left untouched" in done.stderr
    assert "(a trailing comma)" in done.stderr
    assert machine.settings_file.read_bytes() == broken
    assert not machine.state.root.exists()
    machine.write_settings({})
    machine.run("enroll", server.url, invitation)


def test_it_spends_no_invitation_on_read_only_settings(machine, server, small_disk):
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    machine.env["CLAUDE_CONFIG_DIR"] = str(small_disk / "claude")
    done = machine.run("enroll", server.url, server.invite(), check=False)
    assert f"the folder {small_disk} is read-only" in done.stderr
    assert not machine.state.root.exists()


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("HTTPS://Hookwatch.Example/base/", "https://hookwatch.example/base"),
        ("http://localhost:8000", "http://localhost:8000"),
        ("http://127.0.0.2", "http://127.0.0.2"),
        ("http://[::1]:8000/?q=x", "http://[::1]:8000"),
    ],
)
def test_it_accepts_https_and_loopback(typed, url):
    assert server_url(typed) == url


@pytest.mark.parametrize(
    "host", ["hookwatch.example", "192.0.2.1", "localhost.example", "127.0.0.1.example", "0.0.0.0"]
)
def test_it_refuses_plain_http_elsewhere(host):
    with pytest.raises(DeviceError, match="only allowed on loopback"):
        server_url(f"http://{host}")


@pytest.mark.parametrize(
    "typed",
    ["", "hookwatch.example", "ftp://a", "https://a:port", "http://[", "http://localhost@a"],
)
def test_it_refuses_what_is_no_address(typed):
    with pytest.raises(DeviceError, match="not a server's address"):
        server_url(typed)


def test_it_refuses_native_windows(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="not on native Windows"):  # noqa: PT012
        patch.setattr(sys, "platform", "win32")
        main(["status"])
