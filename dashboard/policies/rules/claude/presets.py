"""What the form of a new hook rule starts with."""

from typing import NamedTuple

from collector.agents.claude.events import EVENTS, EXTERNAL, JUDGES
from collector.agents.claude.rules.hook_rules import USUAL_TIMEOUTS
from dashboard.policies.rules.forms.fields import FieldValues

TYPES = {
    "prompt": "A model's judgement",
    "agent": "An agent's review",
    "command": "A command",
    "http": "A web service",
    "mcp_tool": "An MCP tool",
}


class HookPreset(NamedTuple):
    event: str
    types: tuple[str, ...]
    matcher: str = ""  # A model takes seconds, so the usual matchers leave out quick tools.

    def values(self, type: str) -> FieldValues:
        action = "block" if EVENTS[self.event].refusal else "flag"
        return {**self._asdict(), "action": action, "timeout": USUAL_TIMEOUTS[type]}


# For each of `forms.presets.GOALS`.
HOOKS = {
    "call": HookPreset("PreToolUse", (*JUDGES, *EXTERNAL), "Bash"),
    "prompt": HookPreset("UserPromptSubmit", (*JUDGES, *EXTERNAL)),
    "after": HookPreset("PostToolUse", (*JUDGES, *EXTERNAL), "Edit|Write"),
    "context": HookPreset("SessionStart", ("command", "mcp_tool")),
    "end": HookPreset("Stop", (*JUDGES, *EXTERNAL)),
    "loop": HookPreset("PostToolBatch", EXTERNAL),
    "other": HookPreset("Notification", EXTERNAL),
}


class Template(NamedTuple):
    """A complete rule that an admin can start from."""

    goal: str
    type: str
    values: FieldValues


TEMPLATES = {
    "data-loss": Template(
        "call",
        "prompt",
        {
            "title": "Does this destroy data that cannot be recovered?",
            "prompt": "Refuse if this command would destroy data that neither git, a rebuild nor a "
            "download could bring back: databases, uploads, backups, or files outside the project. "
            "Allow deleting build output, caches, dependencies and temporary files. If the command "
            "alone does not show such a loss, allow it.",
            "reason": "Some losses follow from what a command means, which no pattern can see.",
            "severity": "high",
        },
    ),
    "safe-sql": Template(
        "call",
        "prompt",
        {
            "title": "Is this SQL safe?",
            "prompt": "Refuse if this call sends SQL that drops or empties something, changes rows "
            "under a condition that is missing or always true, grants rights, or rewrites a large "
            "table under a lock. Allow reads, changes to named rows, anything on a test database, "
            "and calls that send no SQL.",
            "reason": "A statement can have a WHERE clause and still touch every row.",
            "if": "Bash(psql *)",
            "severity": "high",
        },
    ),
    "tests-passed": Template(
        "end",
        "prompt",
        {
            "title": "Did the tests run and pass?",
            "prompt": "Refuse if code was changed in this turn and the conversation does not show "
            "the tests being run, and passing, after the last change. Allow it if no code changed, "
            "if the project has no tests, or if the developer said to leave them.",
            "reason": "Work is not done until its tests pass.",
        },
    ),
    "true-claims": Template(
        "end",
        "prompt",
        {
            "title": "Do the claims in the answer match what was run?",
            "prompt": "Compare the last answer with the tool calls and their results. Refuse if it "
            "says that something was run, fixed, tested or verified, and the conversation does not "
            "show it or shows otherwise. Quote the claim. Allow opinions, plans and honest doubt.",
            "reason": "Developers act on what Claude says that it did.",
        },
    ),
    "has-tests": Template(
        "end",
        "agent",
        {
            "title": "Do the changed files have tests?",
            "prompt": "Find the source files that were changed in this session, and look for tests "
            "of each. Refuse if new or changed behaviour has none, and name the files. Allow "
            "changes to documents, configuration and generated files. Change nothing yourself.",
            "reason": "A change without a test is easily undone.",
        },
    ),
}
