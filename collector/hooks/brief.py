"""At the start of a session: record the event, and give Claude the admins' context."""

import os
import time

from collector.hooks import codec
from collector.hooks.decision import repository_of
from collector.hooks.guard import probe_for
from collector.hooks.policy_file import load_policy
from collector.hooks.spool import read_payload, record
from collector.policy.index import shortlist
from collector.policy.scope import in_force


def main(state: str) -> int:
    started = time.time_ns()
    payload, size = read_payload()
    try:
        record(state, started, payload, size)
    except OSError:
        pass  # The trail gets a gap, and Claude still gets its context.
    probe = probe_for(state, os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    policy = shortlist(load_policy(state), [{"kind": "context"}])
    rules = in_force(policy, repository_of({}, probe), time.time())["rules"]
    if texts := [rule["context"] for rule in rules if "context" in rule and rule["enabled"]]:
        output = {"hookEventName": "SessionStart", "additionalContext": "\n\n".join(texts)}
        print(codec.dumps({"hookSpecificOutput": output}), flush=True)
    return 0
