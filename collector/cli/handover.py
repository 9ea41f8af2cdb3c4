"""Go from one enrolment to the next, so that each keeps the events that it made."""

from contextlib import suppress

from collector.cli.sync import send_spool
from collector.device import EXPECTED_ERRORS
from collector.device.sending import ownership, previous_enrolments, sender
from collector.device.state import Enrolment, State


def send_last_events(state: State, url: str) -> None:
    """Before enrolling. That server revokes this device if the machine goes to another person."""
    previous_enrolments.deliver(state, only_to=url)
    with suppress(*EXPECTED_ERRORS):
        if state.enrolment().server == url:
            send_spool(state)


def switch(state: State, new: Enrolment) -> None:
    old = ownership.owner_of(state)
    ownership.tell_of_move(state, new.server)
    with state.locked("spool"):
        if not old or old.device_id != new.device_id:
            sender.stop(state)
            ownership.set_aside(state)
        state.save_enrolment(new)
        sender.stop(state)  # A hook may have started one for the old enrolment meanwhile.


def send_earlier_events(state: State) -> None:
    for staying in previous_enrolments.deliver(state):
        print(staying)


def keep_unsent(state: State) -> None:
    """Before the enrolment is forgotten."""
    with state.locked("spool"):
        ownership.set_aside(state)
