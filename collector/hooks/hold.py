"""End the turn of a session that is held. `workflow.holding` says why."""

from collector.hooks import codec
from collector.hooks.spool import read_payload
from collector.tasks.holding import why_held


def main(state: str) -> int:
    batch = codec.loads(read_payload()[0].decode(errors="replace"))
    if reason := why_held(state, batch):
        # `claude -p` does not print a `stopReason`.
        reply = {"continue": False, "stopReason": "Stopped by Hookwatch.", "systemMessage": reason}
        print(codec.dumps(reply), flush=True)
    return 0
