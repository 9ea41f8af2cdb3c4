"""Rules that give context, check prompts and output, format and lint files, and run the tests."""

from collector.policy.packs import tags
from collector.policy.packs.rules import ask, block, plain_rule, task_rule

MARKER = r"\[redacted:[a-z0-9-]+\]"  # What masking and redaction leave of a secret.
# The shell puts this token together, so that no scanner finds one in an exported policy.
_TOKEN = "printf 'ghp_%s' q7RkW2xN9mTb4VcY8sLd3HfJ6pZa1GeU5uXo"

CONTEXT = [
    task_rule(
        "repository-state",
        "The repository's state",
        "Claude starts out knowing the branch, what is uncommitted, and how the tests last went.",
        "low",
        {"name": "repository", "pull_requests": True},
    ),
    plain_rule(
        "team-rules", "The team's rules", "Claude starts out knowing how this team works.", "low"
    )
    | {"context": "Work on a branch. Run the tests before you say that something works."},
    task_rule(
        "prompt-injection",
        "Signs of prompt injection",
        "Text from the web, a file or a tool may give orders to Claude. This is a heuristic.",
        "medium",
        {"name": "injection"},
    )
    | {"tags": tags.INJECTION},
]
LEAKS = [
    block(
        id="secret-in-prompt",
        title="A credential in a prompt",
        reason="A prompt goes to the model, and stays in the transcript.",
        safer="Put it in an environment variable or an ignored file, and name that instead. "
        "Name a file without the @, so that Claude reads it with its secrets masked.",
        severity="high",
        tags=tags.CREDENTIAL_ACCESS,
        when=[{"effect": "secret", "how": ["prompt"]}],
    ),
    block(
        id="secret-in-write",
        title="Writing a secret into the repository",
        reason="Git does not ignore this file, so the secret is one commit from being shared.",
        safer="Read it from an environment variable, or from a file that git ignores. In a "
        "template, write a placeholder.",
        severity="high",
        tags=tags.CREDENTIAL_ACCESS,
        when=[
            {"effect": "secret", "how": ["write"]},
            {"effect": "secret", "how": ["loose", "long"], "at_most": "flag"},
        ],
        matches=[f"{_TOKEN} > src/token.txt"],
        passes=["echo 'TOKEN=your-token-here' > env.example", f"{_TOKEN} > .env.local"],
    ),
    block(
        id="secret-in-commit",
        title="Committing a secret",
        reason="A secret in a commit stays in the history, even after it is removed.",
        safer="Take it out of the file, stage the file again, and then commit.",
        severity="high",
        tags=tags.CREDENTIAL_ACCESS,
        when=[
            {"effect": "secret", "how": ["commit"]},
            {"effect": "secret", "how": ["unchecked"], "at_most": "flag"},
        ],
    ),
    task_rule(
        "secret-in-output",
        "Secrets in a tool's output",
        "What a tool returns goes to the model, and stays in the transcript.",
        "medium",
        {"name": "mask"},
    )
    | {"tags": tags.CREDENTIAL_ACCESS},
    ask(
        id="marker-as-value",
        title="Using a marker in place of a secret",
        reason="This marker stands for a secret that was masked in a tool's output. If it "
        "replaces the real value in a file or a service, that value is lost.",
        safer="Edit only the lines around the secret, or move its line with a command. In new "
        "text, write a placeholder of your own.",
        severity="medium",
        tags=tags.DESTRUCTION,
        when=[{"effect": "content", "regex": MARKER}, {"effect": "command", "regex": MARKER}],
        matches=["echo '[redacted:key]' > config.ini", "gh secret set A -b '[redacted:key]'"],
        passes=["grep -r redacted: .", "echo 'Name: [REDACTED]' > report.txt"],
    ),
]
SCAN = task_rule(
    "secret-in-file",
    "A secret in a written file",
    "A program may write a secret that no one could see in its command.",
    "high",
    {"name": "scan"},
) | {"tags": tags.CREDENTIAL_ACCESS}
VALIDATION = [
    task_rule(
        "format",
        "Formatting",
        "An edited file is formatted as the project's others are.",
        "low",
        {"name": "format", "commands": [], "timeout": 10},
    ),
    task_rule(
        "lint",
        "Linting",
        "Claude hears of a mistake while it is still working on that file.",
        "low",
        {"name": "lint", "commands": [], "timeout": 20},
    ),
]
GATE = [
    task_rule(
        "test-gate",
        "The tests must pass",
        "Work is not done until its tests pass.",
        "medium",
        {"name": "gate", "commands": [], "timeout": 300, "attempts": 2},
    )
    | {"action": "block"},
    block(
        id="runaway-loop",
        title="A runaway loop",
        reason="The same failure, or one block after another, means that this is going nowhere.",
        safer="Say what is in the way, and let the developer decide.",
        severity="medium",
        tags=tags.LOOP,
        when=[{"effect": "loop", "how": ["failing", "blocked"], "times": 5}],
    ),
    task_rule(
        "notify",
        "Telling the developer",
        "A developer who has looked away learns that Claude is done, or is waiting.",
        "low",
        {"name": "notify", "after": 60, "desktop": True, "slack": False},
    ),
    task_rule(
        "session-figures",
        "A session's figures",
        "Each session leaves its duration, calls, blocks and files in the feed.",
        "low",
        {"name": "figures"},
    ),
]
