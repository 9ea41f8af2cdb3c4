"""The timer, under a stand-in for the service manager. The real one must be out of reach."""

import os
import plistlib
from pathlib import Path

import pytest

from collector.device import DeviceError, timer
from tests.support import release

MANAGER = timer.commands(Path()).program
# It notes its calls and the address that it was given, and has the timer unless told to refuse.
STAND_IN = """
echo "$* $XDG_RUNTIME_DIR$DBUS_SESSION_BUS_ADDRESS" >> "$HOME/calls"
case "$*" in
  *"enable --now"*|bootstrap*)
    [ -e "$HOME/refuses" ] && echo "Failed to connect to bus" >&2 && exit 1
    [ -e "$HOME/forgets" ] || echo on > "$HOME/active";;
  *"disable --now"*|bootout*) : > "$HOME/active";;
  *is-active*|print*) [ -s "$HOME/active" ];;
esac
"""


@pytest.fixture
def machine(machine):
    machine.install_program(MANAGER, STAND_IN)
    return machine


def is_active(device):
    return (device.home / "active").exists() and bool((device.home / "active").read_text())


def units(device):
    return b"".join(path.read_bytes() for path in timer.written(device.state))


def test_enrolment_starts_the_timer_and_uninstalling_removes_it(machine, server):
    said = machine.run("enroll", server.url, server.invite()).stdout

    assert "A timer checks our hooks every 5 minutes" in said
    assert is_active(machine)
    assert all(
        word.encode() in units(machine) for word in machine.state.installation().command("run")
    )
    assert "ok       Timer" in machine.run("status").stdout

    machine.run("uninstall")
    assert (is_active(machine), units(machine)) == (False, b"")


def test_a_developer_who_opted_out_gets_no_timer_until_they_ask(machine, server):
    said = machine.run("enroll", server.url, server.invite(), "--no-timer").stdout
    machine.run("sync")

    assert "shows as unverified" in said
    assert not (machine.home / "calls").exists()
    machine.run("timer", "on")
    assert is_active(machine)
    machine.run("timer", "off")
    machine.run("sync")
    assert (is_active(machine), units(machine)) == (False, b"")


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [("refuses", "Failed to connect to bus"), ("forgets", "status 1"), ("", "this machine has no")],
)
def test_enrolment_succeeds_without_a_timer_and_says_so(machine, server, trouble, cause):
    if trouble:
        (machine.home / trouble).touch()
    else:
        (machine.home / "bin" / MANAGER).unlink()

    said = machine.run("enroll", server.url, server.invite()).stdout

    assert "No timer is running." in said
    assert cause in said
    assert not timer.is_on(machine.state)
    assert machine.run("timer", "on", check=False).returncode == 1


def test_a_check_restarts_a_timer_that_has_stopped_or_names_another_command(device):
    whole = units(device)
    (device.home / "active").write_text("")
    device.run("sync")
    assert is_active(device)

    timer.written(device.state)[0].write_text("an earlier command")
    device.run("sync")
    assert units(device) == whole


def test_a_device_of_the_first_release_gets_the_timer_when_it_is_upgraded(tmp_path, server):
    with release.old_device(tmp_path / "old") as device:
        device.install_program(MANAGER, STAND_IN)
        device.enroll(server)
        (device.home / "refuses").touch()
        device.run("timer", "on", check=False)
        assert (is_active(device), timer.is_on(device.state)) == (False, False)
        (device.home / "refuses").unlink()
        release.upgrade_package(device)
        device.run("sync")
        assert is_active(device)


def test_another_home_is_never_given_the_address_of_the_accounts_manager(machine, server):
    address = {"XDG_RUNTIME_DIR": str(machine.home / "secret-run")}
    machine.env |= address | {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={machine.home}/secret-bus"}
    machine.enroll(server).run("uninstall")
    calls = (machine.home / "calls").read_text()
    assert calls
    assert "secret" not in calls


@pytest.mark.parametrize("through_a_link", [False, True])
def test_only_the_accounts_own_home_may_use_the_systems_manager(
    machine, monkeypatch, tmp_path, through_a_link
):
    systems = machine.home / "bin" / MANAGER
    (tmp_path / MANAGER).symlink_to(systems)
    monkeypatch.setattr(os, "defpath", str(systems.parent))
    monkeypatch.setenv("PATH", str(tmp_path if through_a_link else systems.parent))
    monkeypatch.setenv("HOME", str(machine.home))
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)

    with pytest.raises(DeviceError, match="not this account's own home"):
        timer.manager(machine.home)
    assert not timer.is_running(machine.state)
    assert not (machine.home / "calls").exists()

    monkeypatch.setattr(timer, "_account_home", machine.home.resolve)
    _, environment = timer.manager(machine.home)
    assert environment["XDG_RUNTIME_DIR"] == f"/run/user/{os.getuid()}"  # The sender has none.


def test_a_path_stays_one_word_in_either_kind_of_timer():
    command = ["/bin/python", '/home/a "b" 100%/$x']
    [job] = timer.files(Path("/h"), command, "darwin").values()
    assert plistlib.loads(job)["ProgramArguments"] == command
    service, _ = timer.files(Path("/h"), command, "linux").values()
    assert rb'ExecStart="/bin/python" "/home/a \"b\" 100%%/$$x"' in service
