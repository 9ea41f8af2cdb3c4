"""An upgrade changes the package, the scripts, the launcher and the hook code one after another."""

import os
import subprocess
import sys

import pytest

from collector import SENDER_FAILED
from collector.cli import runtime
from collector.device.sending import sender
from tests.support import release
from tests.support.device import decision
from tests.support.waiting import until


@pytest.mark.parametrize(
    "code",
    [
        "import collector.__main__",  # The installer of 0.2 runs `check`, `sync` and `manage`.
        "import collector.cli.upgrade",  # It tries this, to see whether an environment works.
        "from collector.cli.launched import main",  # `bin/hookwatch` starts the package by this.
    ],
)
def test_the_names_by_which_released_versions_start_this_one_still_work(code):
    subprocess.run([sys.executable, "-c", code, "--version"], check=True, capture_output=True)


@pytest.mark.parametrize("commit", [release.FIRST_RELEASE, release.SECOND_RELEASE])
def test_a_device_guards_and_sends_after_each_file_that_an_upgrade_replaces(
    server, tmp_path, monkeypatch, commit
):
    replace, tried = os.replace, []

    def assert_guarded_and_sending():
        with device.without_sender():
            assert decision(device.bash("cat .env")) == "deny"
        device.as_the_timer_would()
        until(lambda: len(server.events_of(person)) == 2 * len(tried) + 1)
        sender.stop(device.state)
        assert device.bash("ls").stdout == b""  # Its hook starts the sender, and warns of nothing.
        until(lambda: len(server.events_of(person)) == 2 * len(tried) + 2)
        assert not (device.state.root / SENDER_FAILED).exists()

    def replace_and_try(source, target):
        replace(source, target)
        if (name := os.path.basename(target)) in ("hookwatch-hook.py", "current"):
            assert_guarded_and_sending()
            tried.append(name)

    with release.old_device(tmp_path / "home", commit=commit) as device:
        person = device.enroll(server).state.enrolment().person
        monkeypatch.setattr(os, "replace", replace_and_try)
        runtime.ensure(device.state)

    assert tried == ["hookwatch-hook.py", "current"]
