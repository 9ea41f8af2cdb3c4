"""The hook that ends the turn of a held session. `tasks/session_hold.py` says why."""

from collector import agents
from collector.hooks import codec, replying
from collector.hooks.spool import read_payload
from collector.tasks.session_hold import why_held


def main(state: str, agent: str = agents.DEFAULT) -> int:
    call = agents.read(codec.loads(read_payload()[0].decode(errors="replace")), agent)
    reason = why_held(state, call)
    return replying.send(call, {"notice": reason, "ends_turn": bool(reason)})
