"""What each module of an adapter must offer. Only the type checker reads this file."""

from typing import Protocol

from collector.agents.claude import outcomes, payloads, summaries
from collector.agents.results import Result
from collector.context import Ruling
from collector.model import Call, Json, Phase


class Payloads(Protocol):
    """Reads what the agent sends to a hook. It is pure, because the server uses it too."""

    def read(self, payload: Json) -> Call:
        """Never raises, whatever is missing from the payload or has the wrong type."""

    def phase_of(self, event: str) -> Phase: ...

    def for_command(self, command: str, folder: str) -> Json:
        """What the agent would send before it ran this shell command."""


class Outcomes(Protocol):
    """Says what a stored event means for an action's outcome. Only the server uses it."""

    def result_of(self, call: Call) -> Result | None:
        """What this event alone says became of the call. An interrupt's is about open dialogs."""

    def result_of_ruling(self, ruling: Ruling) -> Result | None:
        """Return None if the hook's refusal came too late to stop the call."""

    def phase_of_ruling(self, ruling: Ruling) -> Phase: ...

    def confirms_block(self, call: Call) -> bool:
        """Whether a later event will report it, if the guard blocks this one."""


class Summaries(Protocol):
    """Words a tool call for the feed and the exports. Only the server uses it."""

    PRODUCT: str  # The agent's name on pages.
    ASSISTANT: str  # What the developer calls the model.
    SUBAGENT_TOOLS: tuple[str, ...]  # The tools that start one. Their summary is its type.
    VERBS: dict[str, str]  # By tool: "create", "read" or "update", if it does only that.

    def summarize(self, call: Call) -> str:
        """The command, path or address that the call is about. Never raises."""

    def relative_to(self, project: str, tool_name: str, summary: str) -> str:
        """Shorten a path in the project's folder. A command is never shortened."""

    def without_server(self, tool_name: str, server: str) -> str: ...


# The adapters are loaded by name, so these lines are what checks them.
_claude_payloads: Payloads = payloads
_claude_outcomes: Outcomes = outcomes
_claude_summaries: Summaries = summaries
