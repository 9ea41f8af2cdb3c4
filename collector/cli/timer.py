"""`hookwatch timer`."""

from collector.device import EXPECTED_ERRORS, describe_error
from collector.device import timer as service
from collector.device.state import State

WITH_TIMER = (
    f"A timer checks our hooks every {service.MINUTES} minutes, even with the agent closed."
)
WITHOUT_TIMER = (
    "Our hooks are checked only while the agent is in use, and at other times this device "
    "shows as unverified."
)


def timer(state: State, position: str) -> int:
    state.change_enrolment(wants_timer=position == "on")
    return 0 if apply_timer(state) else 1


def apply_timer(state: State) -> bool:
    """Turn the timer on or off, as the enrolment says. Return whether that worked."""
    if not state.enrolment().wants_timer:
        service.turn_off(state)
        print(f"The timer is off. {WITHOUT_TIMER}")
        return True
    try:
        service.turn_on(state)
    except EXPECTED_ERRORS as error:
        print(f"No timer is running. {describe_error(error)}")
        print(WITHOUT_TIMER)
        print("Run `hookwatch timer on` once that is mended, or have cron run `hookwatch sync`.")
        return False
    print(WITH_TIMER)
    return True


def restore_timer(state: State) -> None:
    """This never raises, so that `sync` can succeed on a machine without a service manager."""
    try:
        if service.refresh(state):
            print(f"{WITH_TIMER} To stop it, run `hookwatch timer off`.")
    except EXPECTED_ERRORS as error:
        print(f"No timer is running. {describe_error(error)}")
