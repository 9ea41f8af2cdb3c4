"""The collector: put the event in the spool, unparsed, and say nothing."""

import time

from collector.hooks.spool import read_payload, record


def main(state: str) -> int:
    started = time.time_ns()
    record(state, started, *read_payload())
    return 0
