"""Keep unsent events with the enrolment that made them, when another takes its place.

Each such enrolment gets a small state folder under `earlier/`, with its own `device.json` and
outbox, until its server has confirmed all of them.
"""

import os
import time
from contextlib import closing, suppress
from dataclasses import replace

from collector.device import EXPECTED_ERRORS, DeviceError
from collector.device.health import history
from collector.device.sending import inbox
from collector.device.sending.enqueue import Intake
from collector.device.sending.outbox import Outbox, repair
from collector.device.state import Enrolment, State

FOLDER = "earlier"
WRITING_SECONDS = 5  # A newer record may be one that a hook is still writing.


def tell_of_move(state: State, server: str) -> None:
    """Otherwise the earlier server would count this machine as a device for ever."""
    if (old := owner_of(state)) and old.token and old.server != server:
        with suppress(*EXPECTED_ERRORS):
            history.tell(state, "uninstalled", "The machine was enrolled with another server.")


def set_aside(state: State, before: int | None = None) -> None:
    """Take out the events made `before` that time, in nanoseconds. Hold the spool's lock.

    Where the enrolment is missing or damaged, no one knows whose they are, so they are only kept.
    """
    repair(state)
    inbox.adopt_abandoned(state, after_seconds=WRITING_SECONDS)
    with closing(Outbox(state)) as outbox:
        Intake(state, outbox).take(inbox.waiting(state, before))
        history.forget(state)  # They name its sessions and projects, and the faults it has told.
        if not len(outbox):
            return
    aside = State(state.root / FOLDER / str(time.time_ns()))
    (aside.spool / "new").mkdir(parents=True)
    if owner := owner_of(state):
        aside.save_enrolment(replace(owner, redis=""))  # The library for Redis may not stay.
    os.replace(state.outbox_file, aside.outbox_file)


def earlier_states(state: State) -> list[State]:
    outboxes = sorted(state.root.glob(f"{FOLDER}/*/spool/outbox.sqlite3"))
    return [State(outbox.parents[1]) for outbox in outboxes]


def owner_of(state: State) -> Enrolment | None:
    try:
        return state.enrolment()
    except DeviceError:
        return None
