"""`hookwatch timer` and `hookwatch rotate`."""

from collector.device import EXPECTED_ERRORS, describe_error, timer
from collector.device.api import Server
from collector.device.health import reports
from collector.device.state import State
from collector.device.updates import policies

WITH_TIMER = (
    f"A timer checks our hooks every {timer.MINUTES} minutes, even with Claude Code closed."
)
WITHOUT_TIMER = (
    "Our hooks are checked only while Claude Code is in use, and at other times this device "
    "shows as unverified."
)


def switch_timer(state: State, position: str) -> int:
    state.change_enrolment(wants_timer=position == "on")
    return 0 if apply_timer(state) else 1


def apply_timer(state: State) -> bool:
    """Turn the timer on or off, as the enrolment wants it. Says whether that could be done."""
    if not state.enrolment().wants_timer:
        timer.turn_off(state)
        print(f"The timer is off. {WITHOUT_TIMER}")
        return True
    try:
        timer.turn_on(state)
    except EXPECTED_ERRORS as error:
        print(f"No timer is running. {describe_error(error)}")
        print(WITHOUT_TIMER)
        print("Run `hookwatch timer on` once that is mended, or have cron run `hookwatch sync`.")
        return False
    print(WITH_TIMER)
    return True


def restore_timer(state: State) -> None:
    """For `sync`, which a machine without a service manager must be able to pass."""
    try:
        if timer.refresh(state):
            print(f"{WITH_TIMER} To stop it, run `hookwatch timer off`.")
    except EXPECTED_ERRORS as error:
        print(f"No timer is running. {describe_error(error)}")


def rotate(state: State) -> int:
    server = Server.of(state.enrolment())
    policies.rotate_token(state, server)
    reports.report(state, server, problem=None)  # Its first use retires the old one.
    print("This device has a new token.")
    return 0
