"""The hook that ends the turn of a held session. `tasks/session_hold.py` says why."""

from collector import agents
from collector.hooks.exchange import parse, send
from collector.hooks.spool import read_payload
from collector.tasks.session_hold import why_held


def main(state: str, agent: str = agents.DEFAULT) -> int:
    payload, _ = parse(*read_payload())
    call = agents.read(payload, agent)
    reason = why_held(state, call)
    return send(call, {"notice": reason, "ends_turn": bool(reason)})
