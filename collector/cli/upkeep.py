"""`hookwatch timer` and `hookwatch rotate`."""

import shlex
import subprocess
from pathlib import Path

from collector.delivery import reports, timer, updates
from collector.delivery.api import Server
from collector.delivery.state import State, write_atomically


def switch_timer(state: State, position: str) -> int:
    is_wanted = position == "on"
    files = timer.files(Path.home(), state.installation().command("run"))
    if is_wanted:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data)
        (state.root / "timer").touch()
    command = timer.switch_command(next(iter(files)), is_wanted)
    try:
        is_done = subprocess.run(command, capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        is_done = False
    if not is_wanted:
        for path in (*files, state.root / "timer"):
            path.unlink(missing_ok=True)
        print("The timer is off.")
    elif is_done:
        print(f"The checks now run every {timer.MINUTES} minutes.")
    else:
        print(f"The timer is written, but did not start. Start it with: {shlex.join(command)}")
    return int(is_wanted and not is_done)


def rotate(state: State) -> int:
    server = Server.of(state.enrolment())
    updates.rotate_token(state, server)
    reports.report(state, server, problem=None)  # Its first use retires the old one.
    print("This device has a new token.")
    return 0
