"""`hookwatch uninstall`."""

import shutil
import sys
from contextlib import suppress

from collector.cli import client, runtime
from collector.cli.sync import send_spool
from collector.delivery import MENDABLE, DeviceError, in_words, sender
from collector.delivery.settings_file import SettingsFile
from collector.delivery.state import State
from collector.policy.settings import our_hooks


def uninstall(state: State) -> int:
    paths = {str(client.user_settings_path())}  # It may hold hooks without being enrolled.
    with suppress(DeviceError):
        paths.update(state.enrolment().settings_files)
    # Nothing is removed unless all of it can be.
    files = [SettingsFile(path, state) for path in sorted(paths)]
    files = [file for file in files if our_hooks(file.read()[1])]
    for file in files:
        file.check_writable()
    if not files and not state.is_enrolled:
        print("Hookwatch is not installed here.")
        return 0

    state.create()
    with state.locked("settings"):
        for file in files:
            file.uninstall()
            print(f"Hookwatch's hooks are out of {file.path}.")
        runtime.remove(state)
        sender.stop(state)  # Under the lock, or it might put the hooks back.
    try:
        if state.is_enrolled:
            _empty_spool(state)  # Only now can no hook add to it.
    finally:
        policy_files = (state.policy_file, state.index_file, state.fails_open)
        for path in (state.enrolment_file, state.installed_file, *policy_files):
            path.unlink(missing_ok=True)
    print(f"Once Claude Code has been restarted, {state.root} can be deleted.")
    return 0


def _empty_spool(state: State) -> None:
    try:
        send_spool(state)
    except MENDABLE as error:
        print(in_words(error), file=sys.stderr)
        print(f"Unsent events stay in {state.spool}, and go out if you enrol again.")
    else:
        shutil.rmtree(state.spool)
