"""What each module of an adapter must offer. Only the type checker reads this file."""

from typing import Protocol

from collector.agents.claude import payloads
from collector.model import Call, Json, Phase


class Payloads(Protocol):
    """Reads what the agent sends to a hook. It is pure, because the server uses it too."""

    def read(self, payload: Json) -> Call:
        """Never raises, whatever is missing from the payload or has the wrong type."""

    def phase_of(self, event: str) -> Phase: ...

    def for_command(self, command: str, folder: str) -> Json:
        """What the agent would send before it ran this shell command."""


# The adapters are loaded by name, so these lines are what checks them.
_claude_payloads: Payloads = payloads
