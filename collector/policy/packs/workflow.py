"""Rules that give context, look for prompt injection, format and lint, and run the tests."""

from collector.policy.packs.rules import INJECTION, LOOP, block, plain_rule, task_rule

CONTEXT = [
    task_rule(
        "repository-state",
        "The repository's state",
        "Claude starts out knowing the branch, what is uncommitted, and how the tests last went.",
        {"name": "repository", "pull_requests": True},
    ),
    plain_rule("team-rules", "The team's rules", "Claude starts out knowing how this team works.")
    | {"context": "Work on a branch. Run the tests before you say that something works."},
    task_rule(
        "prompt-injection",
        "Signs of prompt injection",
        "Text from the web, a file or a tool may give orders to Claude. This is a heuristic.",
        {"name": "injection"},
        "medium",
    )
    | {"tags": INJECTION},
]
VALIDATION = [
    task_rule(
        "format",
        "Formatting",
        "An edited file is formatted as the project's others are.",
        {"name": "format", "commands": [], "timeout": 10},
    ),
    task_rule(
        "lint",
        "Linting",
        "Claude hears of a mistake while it is still working on that file.",
        {"name": "lint", "commands": [], "timeout": 20},
    ),
]
GATE = [
    task_rule(
        "test-gate",
        "The tests must pass",
        "Work is not done until its tests pass.",
        {"name": "gate", "commands": [], "timeout": 300, "attempts": 2},
        "medium",
    )
    | {"action": "block"},
    block(
        id="runaway-loop",
        title="A runaway loop",
        reason="The same failure, or one block after another, means that this is going nowhere.",
        safer="Say what is in the way, and let the developer decide.",
        severity="medium",
        tags=LOOP,
        when=[{"effect": "loop", "how": ["failing", "blocked"], "times": 5}],
    ),
    task_rule(
        "notify",
        "Telling the developer",
        "A developer who has looked away learns that Claude is done, or is waiting.",
        {"name": "notify", "after": 60, "desktop": True, "slack": False},
    ),
    task_rule(
        "session-figures",
        "A session's figures",
        "Each session leaves its duration, calls, blocks and files in the feed.",
        {"name": "figures"},
    ),
]
