"""A device is called protected only while the real client really runs its hooks."""

import json

from collector.device.health import history
from collector.device.sending import sender
from tests.support import release
from tests.support.client import bash
from tests.support.waiting import until

MISTAKES = {
    "permissions.defaultMode": {"permissions": {"defaultMode": "acceptedits"}},
    "cleanupPeriodDays": {"cleanupPeriodDays": 0},
    "statusLine": {"statusLine": "~/s.sh"},
    "includeCoAuthoredBy": {"includeCoAuthoredBy": "false"},
    "permissions.deny": {"permissions": {"deny": "Read(./private)"}},
}
_STANDINGS = """
import json
from dashboard.devices.models import Device
from dashboard.devices.status import statuses
found = statuses(Device.objects.not_retired())
print(json.dumps([[each.state, *each.reasons, *each.unverified] for each in found]))
"""


def statuses(server):
    return json.loads(server.shell(_STANDINGS))


def test_each_mistake_for_which_the_client_drops_the_file_is_noticed(claude, machine, server):
    machine.install_real_client(machine.network)
    (machine.project / ".env").write_text("the-contents")
    invitation = server.invite()
    for place, mistake in MISTAKES.items():
        machine.write_settings(mistake)
        refusal = machine.run("enroll", server.url, invitation, check=False).stderr
        assert f"ignores the whole file, because {place} is wrong" in refusal

    machine.write_settings({})
    machine.run("enroll", server.url, invitation)
    sound = machine.settings
    assert statuses(server) == [["protected"]]
    assert "the-contents" not in claude.run(bash("cat .env"))

    change = {"source": "user_settings", "file_path": str(machine.settings_file)}
    with machine.without_sender():
        for place, mistake in MISTAKES.items():
            machine.write_settings(sound | mistake)
            assert "the-contents" in claude.run(bash("cat .env"))  # So the hooks are off.

            status = machine.run("status", check=False)
            assert (status.returncode, f"{place} is wrong" in status.stdout) == (1, True)
            assert "is blocked" not in status.stdout
            assert machine.fire({"hook_event_name": "ConfigChange", **change}).returncode == 2

        machine.run("sync", check=False)
        [[word, reason]] = statuses(server)
        assert (word, "permissions.deny is wrong" in reason) == ("tampered", True)
        assert machine.settings == sound | mistake

        machine.write_settings(sound | {"permissions": {"allow": ["only this is skipped("]}})
        assert machine.fire({"hook_event_name": "ConfigChange", **change}).returncode == 0


def test_the_timer_restores_hooks_that_were_removed_while_the_client_was_closed(device, server):
    sound = device.settings
    sender.stop(device.state)
    device.write_settings({})

    device.as_the_timer_would()

    until(lambda: device.settings == sound)
    until(lambda: statuses(server)[0][0] == "tampered")


def test_a_device_is_unverified_until_it_is_upgraded_and_can_ask_a_client(
    claude, server, network, tmp_path
):
    with release.old_device(tmp_path / "old", network) as device:
        device.enroll(server).run("sync")
        [[word, *why]] = statuses(server)
        assert word != "protected"
        assert "too old to ask whether Claude Code loads the hooks" in why[-1]

        release.upgrade_package(device)
        device.run("sync")
        [[word, why]] = statuses(server)
        assert (word, "no working `claude` was found" in why) == ("unverified", True)
        assert f"unknown  Client  {why}" in device.run("status").stdout

        device.install_real_client(network, ".local/bin")  # It is not on PATH.
        device.run("sync")
        assert statuses(server) == [["protected"]]
        assert history.read(device.state).client_version


def test_a_machine_that_enrols_again_after_uninstalling_is_the_same_device(device, server):
    first = device.state.enrolment()
    device.run("uninstall")
    assert statuses(server) == [["uninstalled"]]

    again = device.enroll(server).state.enrolment()

    assert (again.device_id, again.token != first.token) == (first.device_id, True)
    assert [word for word, *_ in statuses(server)] == ["unverified"]
