"""Where a new rule starts: what the admin wants to do, and the ways to do it."""

from typing import Any, NamedTuple

from collector.agents.claude.events import EVENTS, EXTERNAL, JUDGES
from collector.agents.claude.settings.hook_rules import USUAL_TIMEOUTS

Json = dict[str, Any]

WAYS = {
    "guard": "A pattern",
    "context": "A fixed text",
    "prompt": "A model's judgement",
    "agent": "An agent's review",
    "command": "A command",
    "http": "A web service",
    "mcp_tool": "An MCP tool",
}


class Goal(NamedTuple):
    title: str
    example: str
    event: str
    ways: tuple[str, ...]  # The first is the one that we pick.
    typed: Json = {}  # What a pattern's form starts with.
    built_in: tuple[str, ...] = ()  # The rules that may do the job already.


GOALS = {
    "call": Goal(
        "Stop a call",
        "Block it, ask first or flag it, before it runs.",
        "PreToolUse",
        ("guard", *JUDGES, *EXTERNAL),
    ),
    "prompt": Goal(
        "Stop a prompt",
        "Keep Claude from acting on what a developer typed.",
        "UserPromptSubmit",
        ("guard", *JUDGES, *EXTERNAL),
        {"kind": "prompt-contains"},
        built_in=("secret-in-prompt", "prompt-injection"),
    ),
    "after": Goal(
        "Check afterwards",
        "Look at what a call did, and tell Claude what to fix.",
        "PostToolUse",
        (*JUDGES, *EXTERNAL),
        built_in=("format", "lint", "secret-in-file", "secret-in-output"),
    ),
    "context": Goal(
        "Add context at the start",
        "Tell Claude the team's rules when a session opens.",
        "SessionStart",
        ("context", "command", "mcp_tool"),
        built_in=("repository-state", "team-rules"),
    ),
    "end": Goal(
        "Hold the end of a turn",
        "Send Claude back to work until something is true.",
        "Stop",
        (*JUDGES, *EXTERNAL),
        built_in=("test-gate",),
    ),
    "loop": Goal(
        "Stop a runaway loop",
        "End a turn that keeps failing in the same way.",
        "PostToolBatch",
        ("guard", *EXTERNAL),
        {"kind": "loop", "reason": "This is not getting anywhere. Ask the developer."},
        built_in=("runaway-loop",),
    ),
    "other": Goal(
        "Something else", "Run a hook of your own, on any event.", "Notification", EXTERNAL
    ),
}


def start_of(goal: Goal, way: str) -> Json:
    """What a new rule's form is filled in with."""
    if way not in USUAL_TIMEOUTS:
        return goal.typed if way == "guard" else {}
    return {
        "event": goal.event,
        "timeout": USUAL_TIMEOUTS[way],
        "action": "block" if EVENTS[goal.event].refusal else "flag",
        # A model takes seconds, which is too long for every Read.
        "matcher": {"PreToolUse": "Bash", "PostToolUse": "Edit|Write"}.get(goal.event, ""),
    }


class Template(NamedTuple):
    goal: str
    way: str
    typed: Json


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
