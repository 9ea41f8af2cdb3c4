"""Send a hook's reply to the agent, in the form that the agent's adapter gives it."""

from __future__ import annotations

import sys

from collector import agents
from collector.hooks import codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.model import Call, Reply


def send(call: Call, reply: Reply) -> int:
    """Print the reply, and return the hook's exit status."""
    if not any(reply.values()):
        return 0
    output, errors, status = agents.replies(call["agent"]).write(call, reply)
    if output:
        print(codec.dumps(output), flush=True)
    if errors:
        print(errors, file=sys.stderr, flush=True)
    return status
