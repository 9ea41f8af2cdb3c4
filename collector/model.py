"""The data that all of Hookwatch passes around: calls, effects, rules, policies and decisions.

Each is a plain dictionary at run time, and is stored as JSON with the keys given here. Code that a
hook loads imports this module only under `TYPE_CHECKING`, so the types cost it no time.
"""

from typing import Any, Literal, NotRequired, Required, TypeAlias, TypedDict

# An object whose shape someone else decides, such as an agent's payload or a person's settings.
Json: TypeAlias = dict[str, Any]

# Calls

AgentName = Literal["claude"]
Phase = Literal[
    "session-start",
    "prompt",
    "before-tool",
    "after-tool",
    "tool-failed",
    "after-batch",
    "settings-change",
    "stop",
    "session-end",
    "other",
]


class Call(TypedDict):
    """One event of an agent, as its adapter has read it."""

    agent: AgentName
    phase: Phase


# Effects

FileAccess = Literal["read", "write", "delete", "chmod", "list"]
Zone = Literal["project", "project-root", "home", "temp", "outside", "unknown"]
EffectKind = Literal[
    FileAccess,
    "command",
    "prompt",
    "content",
    "run",
    "tool",
    "push",
    "connect",
    "operation",
    "stage",
    "commit",
    "secret",
    "loop",
]


class _Located(TypedDict):
    repository: NotRequired[list[str]]  # Its names, if it is not the session's repository.


class _Sourced(_Located):
    source: str  # The part of the call that has the effect.


class TextEffect(_Located):
    kind: Literal["command", "prompt"]
    text: str


class ToolEffect(_Sourced):
    kind: Literal["tool"]
    name: str


class RunEffect(_Sourced):
    kind: Literal["run"]
    program: str
    args: list[str]
    script: NotRequired[str]
    interpreter: NotRequired[str]


class FileEffect(_Sourced):
    kind: FileAccess
    path: str
    also: NotRequired[list[str]]
    zone: Zone
    how: str
    recursive: bool
    exists: bool
    homes: list[str]
    project: str


class ContentEffect(_Sourced):
    kind: Literal["content"]
    text: str
    path: str
    homes: list[str]
    project: str


class PushEffect(_Sourced):
    kind: Literal["push"]
    how: Literal["plain", "lease", "force", "delete"]
    branch: str


class ConnectEffect(_Sourced):
    kind: Literal["connect"]
    host: str


class OperationEffect(_Sourced):
    kind: Literal["operation"]
    name: str  # A key of `effects.operations.OPERATIONS`.
    targets: list[str]


class StageEffect(_Sourced):
    kind: Literal["stage"]
    folder: str
    paths: list[str]
    how: str


class CommitEffect(_Sourced):
    kind: Literal["commit"]
    folder: str


class SecretEffect(_Sourced):
    kind: Literal["secret"]
    how: Literal["prompt", "write", "loose", "commit", "long", "unchecked"]
    path: NotRequired[str]
    homes: NotRequired[list[str]]
    project: NotRequired[str]


class LoopEffect(_Sourced):
    kind: Literal["loop"]
    how: Literal["failing", "blocked"]
    times: int


Effect: TypeAlias = (
    TextEffect
    | ToolEffect
    | RunEffect
    | FileEffect
    | ContentEffect
    | PushEffect
    | ConnectEffect
    | OperationEffect
    | StageEffect
    | CommitEffect
    | SecretEffect
    | LoopEffect
)

# Rules and policies

RuleAction = Literal["flag", "ask", "block"]
Severity = Literal["low", "medium", "high", "critical"]
CaptureLevel = Literal["metadata", "commands", "prompts", "outputs"]
TaskName = Literal[
    "repository", "mask", "injection", "format", "lint", "scan", "gate", "notify", "figures"
]

# Some keys are Python keywords, so these are declared by a call.
Clause = TypedDict(
    "Clause",
    {
        "effect": Required[EffectKind],
        "at_most": RuleAction,
        "regex": str,
        "contains": str,
        "program": list[str],
        "words": list[str],
        "paths": list[str],
        "except": list[str],
        "zones": list[Zone],
        "recursive": bool,
        "exists": bool,
        "how": list[str],
        "branches": list[str],
        "hosts": list[str],
        "names": list[str],
        "production": bool,
        "times": int,
    },
    total=False,
)
Examples = TypedDict("Examples", {"match": list[str], "pass": list[str]}, total=False)


class ExcludedRun(TypedDict):
    program: list[str]
    words: NotRequired[list[str]]


class Exclusions(TypedDict, total=False):
    paths: list[str]
    hosts: list[str]
    branches: list[str]
    runs: list[ExcludedRun]


class TaskCommand(TypedDict, total=False):
    run: Required[str]
    files: str
    repository: str


class Task(TypedDict, total=False):
    name: Required[TaskName]
    commands: list[TaskCommand]
    timeout: int
    attempts: int
    after: int
    pull_requests: bool
    desktop: bool
    slack: bool


Rule = TypedDict(
    "Rule",
    {
        "id": Required[str],
        "title": Required[str],
        "reason": Required[str],
        "safer": str,
        "severity": Required[Severity],
        "action": Required[RuleAction],
        "enabled": Required[bool],
        "monitor": bool,
        "tags": list[str],
        "when": list[Clause],
        "unless": Exclusions,
        "hook": Json,  # The agent runs it, so the agent's adapter knows its shape.
        "task": Task,
        "context": str,
        "teams": list[str],
        "repositories": list[str],
        "from": str,
        "until": str,
        "deny": bool | list[str],
        "examples": Examples,
        "tuned": list[str],
    },
    total=False,
)


class Policy(TypedDict):
    v: Literal[1]
    version: int
    on_failure: Literal["block", "allow"]
    approval: NotRequired[bool]
    negation: NotRequired[bool]
    profile: NotRequired[Literal["lite", "full"]]
    capture: NotRequired[CaptureLevel]
    production: list[str]
    rules: list[Rule]


# Decisions

Verdict = Literal["allowed", "flagged", "asked", "blocked"]


class Match(TypedDict):
    """One rule that a call breaks."""

    rule: str
    title: str
    reason: str
    safer: str
    severity: Severity
    action: RuleAction | Literal["allow"]  # It is "allow" when an exception lifts the rule.
    excerpt: str
    would: NotRequired[RuleAction]  # What a rule in monitor mode would have done.
    exception: NotRequired[str]
    quotes_prompt: NotRequired[bool]
    repositories: NotRequired[list[str]]
    undetermined: NotRequired[bool]


class Decision(TypedDict):
    """The guard's verdict on one call, with the matches and the effects behind it."""

    verdict: Verdict
    matches: list[Match]
    effects: list[Effect]
    policy: int
    engine: int
    repository: NotRequired[list[str]]
    cause: NotRequired[str]  # Why the call could not be judged.
    partly: NotRequired[str]  # Why only a part of it was judged.
    reference: NotRequired[str]  # What a developer quotes to ask for an exception.
    call: NotRequired[str]  # A keyed hash of the call, to which an exception can be tied.
