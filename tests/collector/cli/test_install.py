import json
import subprocess

import pytest

from collector.agents.claude.settings.merging import our_hooks
from collector.device.updates import active_policy
from tests.support.samples import hook_rule, rule

THEIRS = b'{\r\n\t"permissions": {"deny": ["Agent"]}\r\n}'
QUESTION = {"type": "prompt", "prompt": "Refuse it."}


@pytest.fixture(scope="module")
def server(module_server):
    module_server.publish(
        hook_rule("everywhere", **QUESTION),
        hook_rule("here", **QUESTION) | {"repositories": ["project"]},
        hook_rule("ops", **QUESTION) | {"teams": ["Ops"]},
        hook_rule("script", command="true"),
        rule("rake", {"effect": "run", "program": ["rake"]}, deny=True),
    )
    return module_server


def marks(path):
    groups = json.loads(path.read_bytes())["hooks"]["PreToolUse"]
    return [group["hooks"][0].get("statusMessage", "guard]").split()[-1][:-1] for group in groups]


def test_a_device_follows_its_persons_team_and_its_own_consent(machine, server):
    said = machine.run("enroll", server.url, server.invite("ops@test.example")).stdout
    assert marks(machine.settings_file) == ["guard", "everywhere"]
    assert "The rule script" in said
    assert "Skipped without --allow-commands: The rule script" in machine.run("status").stdout

    token = server.quickly("invite", "--person", "ops@test.example", "--team", "ops").stdout
    machine.run("sync")
    assert marks(machine.settings_file) == ["guard", "everywhere", "ops"]
    assert active_policy.version_and_team(machine.state) == (2, "ops")

    machine.run("enroll", server.url, token, "--allow-commands")
    assert marks(machine.settings_file) == ["guard", "everywhere", "ops", "script"]


def test_a_project_file_can_be_committed_and_taken_back(device):
    file = device.project / ".claude/settings.json"
    file.parent.mkdir()
    file.write_bytes(THEIRS)

    assert "Left out: The rule script" in device.run("install", "--scope", "project").stdout

    assert marks(file) == ["everywhere", "here"]
    assert json.loads(file.read_bytes())["permissions"]["deny"] == ["Agent", "Bash(rake *)"]
    enrolment = device.state.enrolment()
    for private in (str(device.home), enrolment.token, enrolment.hook_key):
        assert private not in file.read_text()
    device.run("uninstall", "--scope", "project")
    assert file.read_bytes() == THEIRS
    device.run("status")


def test_a_local_file_is_looked_after_until_its_project_is_gone(device):
    file = device.project / ".claude/settings.local.json"
    device.run("install", "--scope", "LOCAL")
    assert marks(file) == ["guard", "everywhere", "here"]

    file.write_text("{}")
    assert str(file) in device.run("status", check=False).stdout
    device.run("sync")
    assert our_hooks(json.loads(file.read_bytes()))

    subprocess.run(["rm", "-r", file.parent], check=True)
    device.run("sync")
    assert not file.parent.exists()

    device.run("install", "--scope", "local")
    device.run("uninstall")
    assert not file.exists()


def test_a_managed_file_is_written_under_a_prefix_checked_and_removed(device, tmp_path):
    device.run("install", "--scope", "managed", "--folder", tmp_path / "etc")
    file = tmp_path / "etc/managed-settings.d/hookwatch.json"
    assert json.loads(file.read_bytes()) == device.settings
    device.run("status")

    file.write_text("{}")
    assert "behind the policy" in device.run("status", check=False).stdout
    device.run("uninstall")
    assert not file.exists()


def test_a_project_file_is_never_written_over_the_users_own(device):
    before = device.settings
    for folder, cause in ((device.home, "user settings"), (device.home / "none", "not a folder")):
        refused = device.run("install", "--scope", "project", "--folder", folder, check=False)
        assert cause in refused.stderr
    assert device.settings == before
