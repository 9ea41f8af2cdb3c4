"""The layers around a call: context, checks of prompts and output, validation, and the gate."""

from collector.policy.packs import tags

MARKER = r"\[redacted:[a-z0-9-]+\]"  # What masking and redaction leave of a secret.
# The shell puts this token together, so that no scanner finds one in an exported policy.
_TOKEN = "printf 'ghp_%s' q7RkW2xN9mTb4VcY8sLd3HfJ6pZa1GeU5uXo"


def _task(id: str, title: str, reason: str, severity: str, **task: object) -> dict[str, object]:
    words = {"id": id, "title": title, "reason": reason, "severity": severity}
    return words | {"action": "flag", "task": task}


CONTEXT: list[dict[str, object]] = [
    _task(
        "repository-state",
        "The repository's state",
        "Claude starts out knowing the branch, what is uncommitted, and how the tests last went.",
        "low",
        name="repository",
        pull_requests=True,
    ),
    {
        "id": "team-rules",
        "title": "The team's rules",
        "reason": "Claude starts out knowing how this team works.",
        "severity": "low",
        "action": "flag",
        "context": "Work on a branch. Run the tests before you say that something works.",
    },
    _task(
        "prompt-injection",
        "Signs of prompt injection",
        "Text from the web, a file or a tool may give orders to Claude. This is a heuristic.",
        "medium",
        name="injection",
    )
    | {"tags": tags.INJECTION},
]
LEAKS: list[dict[str, object]] = [
    {
        "id": "secret-in-prompt",
        "title": "A credential in a prompt",
        "reason": "A prompt goes to the model, and stays in the transcript.",
        "safer": "Put it in an environment variable or an ignored file, and name that instead. "
        "Name a file without the @, so that Claude reads it with its secrets masked.",
        "severity": "high",
        "action": "block",
        "tags": tags.CREDENTIAL_ACCESS,
        "when": [{"effect": "secret", "how": ["prompt"]}],
    },
    {
        "id": "secret-in-write",
        "title": "Writing a secret into the repository",
        "reason": "Git does not ignore this file, so the secret is one commit from being shared.",
        "safer": "Read it from an environment variable, or from a file that git ignores. In a "
        "template, write a placeholder.",
        "severity": "high",
        "action": "block",
        "tags": tags.CREDENTIAL_ACCESS,
        "when": [
            {"effect": "secret", "how": ["write"]},
            {"effect": "secret", "how": ["loose", "long"], "at_most": "flag"},
        ],
        "examples": {
            "match": [f"{_TOKEN} > src/token.txt"],
            "pass": ["echo 'TOKEN=your-token-here' > env.example", f"{_TOKEN} > .env.local"],
        },
    },
    {
        "id": "secret-in-commit",
        "title": "Committing a secret",
        "reason": "A secret in a commit stays in the history, even after it is removed.",
        "safer": "Take it out of the file, stage the file again, and then commit.",
        "severity": "high",
        "action": "block",
        "tags": tags.CREDENTIAL_ACCESS,
        "when": [
            {"effect": "secret", "how": ["commit"]},
            {"effect": "secret", "how": ["unchecked"], "at_most": "flag"},
        ],
    },
    _task(
        "secret-in-output",
        "Secrets in a tool's output",
        "What a tool returns goes to the model, and stays in the transcript.",
        "medium",
        name="mask",
    )
    | {"tags": tags.CREDENTIAL_ACCESS},
    {
        "id": "marker-as-value",
        "title": "Using a marker in place of a secret",
        "reason": "This marker stands for a secret that was masked in a tool's output. If it "
        "replaces the real value in a file or a service, that value is lost.",
        "safer": "Edit only the lines around the secret, or move its line with a command. In new "
        "text, write a placeholder of your own.",
        "severity": "medium",
        "action": "ask",
        "tags": tags.DESTRUCTION,
        "when": [{"effect": "content", "regex": MARKER}, {"effect": "command", "regex": MARKER}],
        "examples": {
            "match": ["echo '[redacted:key]' > config.ini", "gh secret set A -b '[redacted:key]'"],
            "pass": ["grep -r redacted: .", "echo 'Name: [REDACTED]' > report.txt"],
        },
    },
]
SCAN = _task(
    "secret-in-file",
    "A secret in a written file",
    "A program may write a secret that no one could see in its command.",
    "high",
    name="scan",
) | {"tags": tags.CREDENTIAL_ACCESS}
VALIDATION = [
    _task(
        "format",
        "Formatting",
        "An edited file is formatted as the project's others are.",
        "low",
        name="format",
        commands=[],
        timeout=10,
    ),
    _task(
        "lint",
        "Linting",
        "Claude hears of a mistake while it is still working on that file.",
        "low",
        name="lint",
        commands=[],
        timeout=20,
    ),
]
GATE: list[dict[str, object]] = [
    _task(
        "test-gate",
        "The tests must pass",
        "Work is not done until its tests pass.",
        "medium",
        name="gate",
        commands=[],
        timeout=300,
        attempts=2,
    )
    | {"action": "block"},
    {
        "id": "runaway-loop",
        "title": "A runaway loop",
        "reason": "The same failure, or one block after another, means that this is going nowhere.",
        "safer": "Say what is in the way, and let the developer decide.",
        "severity": "medium",
        "action": "block",
        "tags": tags.LOOP,
        "when": [{"effect": "loop", "how": ["failing", "blocked"], "times": 5}],
    },
    _task(
        "notify",
        "Telling the developer",
        "A developer who has looked away learns that Claude is done, or is waiting.",
        "low",
        name="notify",
        after=60,
        desktop=True,
        slack=False,
    ),
    _task(
        "session-figures",
        "A session's figures",
        "Each session leaves its duration, calls, blocks and files in the feed.",
        "low",
        name="figures",
    ),
]
