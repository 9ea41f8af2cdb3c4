"""When a device enrols again, keep its unsent events with the enrolment that made them.

Each such enrolment gets a small state folder under `earlier/`, with its own `device.json` and
outbox, until its server has confirmed all of them.
"""

import os
import time
from contextlib import closing, suppress
from dataclasses import replace

from collector.device import EXPECTED_ERRORS, DeviceError
from collector.device.sending import inbox
from collector.device.sending.outbox import Outbox, repair, send_finding
from collector.device.sending.transcripts import Transcripts
from collector.device.sending.uploader import enqueue
from collector.device.state import Enrolment, State

FOLDER = "earlier"
WRITING_SECONDS = 5  # A newer record may be one that a hook is still writing.


def report_move(state: State, server: str) -> None:
    """Otherwise the earlier server would count this machine as a device for ever."""
    if (old := owner_of(state)) and old.token and old.server != server:
        with suppress(*EXPECTED_ERRORS):
            send_finding(state, "uninstalled", "The machine was enrolled with another server.")


def set_aside(state: State, before: int | None = None) -> None:
    """Move the events made `before` that time, in nanoseconds, to a folder of their own.

    The caller holds the spool's lock. If the enrolment is missing or damaged, their owner is
    unknown, so they are kept but never sent.
    """
    repair(state)
    inbox.adopt_abandoned(state, after_seconds=WRITING_SECONDS)
    with closing(Outbox(state)) as outbox:
        enqueue(state, outbox, Transcripts(state, outbox), inbox.waiting(state, before))
        state.history_file.unlink(missing_ok=True)  # It names that person's sessions and projects.
        if not len(outbox):
            return
    aside = State(state.root / FOLDER / str(time.time_ns()))
    (aside.spool / "new").mkdir(parents=True)
    if owner := owner_of(state):
        aside.save_enrolment(replace(owner, redis=""))  # The Redis library may be removed.
    os.replace(state.outbox_file, aside.outbox_file)


def previous_states(state: State) -> list[State]:
    outboxes = sorted(state.root.glob(f"{FOLDER}/*/spool/outbox.sqlite3"))
    return [State(outbox.parents[1]) for outbox in outboxes]


def owner_of(state: State) -> Enrolment | None:
    try:
        return state.enrolment()
    except DeviceError:
        return None
