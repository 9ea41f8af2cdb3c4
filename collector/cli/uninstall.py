"""`hookwatch uninstall`."""

import shutil
import sqlite3
import sys

from collector.cli import client, runtime
from collector.cli.sync import send_spool
from collector.delivery import DeviceError, sender
from collector.delivery.settings_file import SettingsFile
from collector.delivery.state import State


def uninstall(state: State) -> int:
    try:
        paths = state.enrolment().settings_files
    except DeviceError:  # Without an enrolment there may still be hooks to take out.
        paths = [str(client.user_settings_path())]
    state.create()
    files = [SettingsFile(path, state) for path in paths]
    for file in files:
        file.read()  # Nothing is removed unless all of it can be.

    try:
        send_spool(state)
        spool_is_empty = True
    except (DeviceError, OSError, sqlite3.Error) as error:
        print(error, file=sys.stderr)
        spool_is_empty = False

    with state.locked("settings"):
        for file in files:
            file.uninstall()
            print(f"Hookwatch's hooks are out of {file.path}.")
        runtime.remove(state)
        state.enrolment_file.unlink(missing_ok=True)
        state.policy_file.unlink(missing_ok=True)
    sender.stop(state)
    if spool_is_empty:
        shutil.rmtree(state.spool)
    else:
        print(f"Unsent events stay in {state.spool}, and go out if you enrol again.")
    print(f"Once Claude Code has been restarted, {state.root} can be deleted.")
    return 0
