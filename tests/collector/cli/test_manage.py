"""A managed installation, under a prefix of the test's own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from collector.delivery import sender
from collector.delivery.state import State
from tests.support.client import bash
from tests.support.device import decision
from tests.support.server import Server
from tests.support.waiting import until

NOBODY, SYSTEM_PYTHON = 65534, "/usr/bin/python3"


class Managed:
    def __init__(self, prefix, machine, domain):
        self.prefix, self.machine, self.domain = prefix, machine, domain
        self.settings_file = prefix / "etc/claude-code/managed-settings.d/hookwatch.json"

    def state(self, uid=None):
        return State(
            self.prefix / f"var/lib/hookwatch/{os.getuid() if uid is None else uid}/.hookwatch"
        )

    def bash(self, command, python=None, **options):
        handler = json.loads(self.settings_file.read_bytes())["hooks"]["PreToolUse"][0]["hooks"][0]
        call = {"hook_event_name": "PreToolUse", "cwd": str(self.prefix), "tool_name": "Bash"}
        return subprocess.run(
            [python or handler["command"], *handler["args"]],
            input=json.dumps(call | {"tool_input": {"command": command}}).encode(),
            env={"HOME": str(self.prefix / "home")},
            cwd=self.prefix,
            capture_output=True,
            **options,
        )

    def run(self, *arguments):
        command = [self.prefix / "usr/local/bin/hookwatch", *arguments]
        env = {"HOME": str(self.prefix / "home"), "PATH": "/nowhere"}
        return subprocess.run(command, env=env, cwd=self.prefix, capture_output=True, text=True)


@pytest.fixture
def managed(machine, server):
    domain = f"{os.urandom(4).hex()}.example"
    token = server.run("invite", "--domain", domain, "--limit", "5").stdout.strip()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # Other users must be able to reach it.
        os.chmod(folder, 0o755)
        machine.run("manage", server.url, token, "--prefix", folder)
        yield Managed(Path(folder), machine, domain)
        for root in Path(folder).glob("var/lib/hookwatch/*/.hookwatch"):
            shutil.rmtree(root / "spool", ignore_errors=True)  # No sender then starts another.
            with suppress(OSError):
                sender.stop(State(root))


def commands_by_person(server, domain):
    events = [entry["event"] for entry in server.events("--q", domain, "--tool", "Bash")]
    return {e["hookwatch"]["person"].partition("@")[0]: e["tool_input"]["command"] for e in events}


def test_a_users_first_call_is_guarded_and_enrols_them(managed, server):
    assert decision(managed.bash("cat .env")) == "deny"

    assert list(until(lambda: commands_by_person(server, managed.domain)).values()) == ["cat .env"]
    assert not (managed.machine.home / ".hookwatch").exists()
    status = managed.run("status")
    assert (status.returncode, f"Managed, in {managed.settings_file}" in status.stdout) == (
        0,
        True,
    ), status.stdout
    assert decision(managed.bash(f"rm {managed.state().policy_file}")) == "deny"
    assert "As root" in managed.run("uninstall").stderr


def test_each_user_has_a_spool_of_their_own_and_cannot_change_the_rest(managed, server):
    same = f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    if os.geteuid() or subprocess.run([SYSTEM_PYTHON, "-c", same]).returncode:
        pytest.skip("needs root, and a system Python of this version that any user can run")
    managed.bash("echo root")

    assert decision(managed.bash("cat .env", SYSTEM_PYTHON, user=NOBODY)) == "deny"

    until(
        lambda: (
            commands_by_person(server, managed.domain)
            == {"root": "echo root", "nobody": "cat .env"}
        )
    )
    assert managed.state(NOBODY).root.parent.stat().st_mode & 0o777 == 0o700
    find = ["find", managed.prefix, "-path", f"*/{NOBODY}", "-prune", "-o", "-writable", "-print"]
    writable = subprocess.run(
        find, user=NOBODY, group=NOBODY, extra_groups=[], capture_output=True, text=True
    )
    assert writable.stdout.split() == [str(managed.prefix / "var/lib/hookwatch")]


def test_a_folder_that_someone_else_made_is_not_used(managed):
    if os.geteuid():
        pytest.skip("needs root")
    (folder := managed.state().root.parent).mkdir()
    os.chown(folder, NOBODY, NOBODY)
    assert managed.bash("ls").returncode == 2
    assert list(folder.iterdir()) == []


def test_settings_that_are_behind_the_policy_or_gone_are_told(managed, server):
    managed.bash("ls")
    assert managed.run("sync").returncode == 0
    settings = json.loads(managed.settings_file.read_bytes())
    del settings["hooks"]["Stop"]
    managed.settings_file.write_text(json.dumps(settings))
    assert "behind the policy" in managed.run("status").stdout

    managed.settings_file.unlink()
    assert "Our hooks are missing" in managed.run("sync").stderr
    managed.machine.run("manage", "--prefix", managed.prefix)
    assert managed.run("status").returncode == 0


def test_a_revoked_user_comes_back_with_an_invitation_of_their_own(managed, server):
    managed.bash("ls")
    managed.run("sync")
    server.revoke(managed.state())
    assert managed.run("sync").returncode == 1
    managed.run("enroll", server.url, server.invite())
    assert managed.run("sync").returncode == 0


def test_removing_it_tells_the_server(managed, server):
    managed.bash("ls")
    managed.run("sync")
    managed.machine.run("manage", "--remove", "--prefix", managed.prefix)

    assert not managed.settings_file.exists()
    assert not sender.is_running(managed.state())
    assert server.events("--q", managed.domain, "--event", "uninstalled")


def test_the_real_client_runs_the_managed_hooks(claude, network, tmp_path):
    """They come in by --settings here, because the real managed folder is not a test's to write."""
    with Server(tmp_path / "server", network) as server:
        server.start()
        token = server.run("invite", "--domain", "test.example", "--limit", "2").stdout.strip()
        claude.device.run("manage", server.url, token, "--prefix", tmp_path)
        managed = Managed(tmp_path, claude.device, "test.example")
        try:
            (claude.device.project / ".env").touch()
            claude.start("--settings", managed.settings_file)
            assert "Hookwatch blocked" in claude.say("look", bash("cat .env"))
            claude.quit()
            until(lambda: server.events("--verdict", "blocked", "--outcome", "refused"))
        finally:
            shutil.rmtree(managed.state().spool, ignore_errors=True)
            sender.stop(managed.state())
