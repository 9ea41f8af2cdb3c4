"""`hookwatch rotate`."""

from collector.device.api import Server
from collector.device.health import reports
from collector.device.state import State
from collector.device.updates import policies


def rotate(state: State) -> int:
    server = Server.of(state.enrolment())
    policies.rotate_token(state, server)
    reports.report(state, server, problem=None)  # The new token's first use retires the old one.
    print("This device has a new token.")
    return 0
