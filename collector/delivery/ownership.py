"""Keep unsent events with the enrolment that made them, when another takes its place.

Each such enrolment gets a small state folder under `earlier/`, with its own `device.json` and
outbox, until its server has confirmed all of them.
"""

import os
import time
from contextlib import closing
from dataclasses import replace

from collector.delivery import DeviceError, inbox
from collector.delivery.intake import Intake
from collector.delivery.outbox import Outbox, repair
from collector.delivery.state import Enrolment, State

FOLDER = "earlier"


def set_aside(state: State, before: int | None = None) -> None:
    """Take out the events made `before` that time, in nanoseconds. Hold the spool's lock.

    Where the enrolment is missing or damaged, no one knows whose they are, so they are only kept.
    """
    repair(state)
    with closing(Outbox(state)) as outbox:
        Intake(state, outbox).take(inbox.waiting(state, before))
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
