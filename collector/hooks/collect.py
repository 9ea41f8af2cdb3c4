"""The collector hook: put the event in the spool without parsing it, and print nothing."""

import time

from collector import agents
from collector.hooks.spool import read_payload, record


def main(state: str, agent: str = agents.DEFAULT) -> int:
    started = time.time_ns()
    record(state, started, *read_payload(), agent=agent)
    return 0
