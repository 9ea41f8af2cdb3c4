"""Compile a policy into the `hooks` of Claude Code's settings.json."""

from dataclasses import dataclass
from typing import Any

from collector import LAUNCHER_NAME

Json = dict[str, Any]

PYTHON_OPTIONS = ("-I", "-S")
ROLES = ("guard", "collect")
# The oldest client that is known to honour all that is generated here. 2.1.278 ignores onFailure.
OLDEST_CLIENT = (2, 1, 358)

# WorktreeCreate, WorktreeRemove and MessageDisplay are left out: a listener on the first two
# replaces the client's own behaviour, and the third ignores `async`.
EVENTS = (
    "PreToolUse",
    "PreSkillShellCommand",
    "PermissionRequest",
    "PermissionDenied",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "Stop",
    "StopFailure",
    "Interrupt",
    "SubagentStart",
    "SubagentStop",
    "TaskCreated",
    "TaskCompleted",
    "TeammateIdle",
    "Setup",
    "SessionStart",
    "SessionEnd",
    "PreCompact",
    "PostCompact",
    "PreModelSwitch",
    "PostModelSwitch",
    "ConfigChange",
    "Elicitation",
    "ElicitationResult",
    "InstructionsLoaded",
    "CwdChanged",
    "FileChanged",
    "DirectoryAdded",
    "Notification",
)
# `claude -p` ends its async hooks when it exits, so it is made to wait for the last events.
CLOSING_EVENTS = {"Stop", "StopFailure", "SessionEnd"}
TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Installation:
    """Where the hooks are on one device."""

    python: str
    state: str
    # Identical commands run once and the project's copy wins, so a project that could guess our
    # arguments could replace the guard with an async copy of itself.
    key: str

    @property
    def launcher(self) -> str:
        return f"{self.state}/{LAUNCHER_NAME}"

    def handler(self, role: str) -> Json:
        # With `args` no shell is involved, so a project's shell prefix cannot neutralise it.
        arguments = [*PYTHON_OPTIONS, self.launcher, role, self.state, self.key]
        return {"type": "command", "command": self.python, "args": arguments}


def guarded_events(policy: Json) -> set[str]:
    """The events on which the client waits for a verdict."""
    events = {"PreToolUse", "PreSkillShellCommand"}
    clauses = [clause for rule in policy["rules"] if rule["enabled"] for clause in rule["when"]]
    if any(clause["effect"] in ("prompt", "read") for clause in clauses):  # `@file` reads it.
        events.add("UserPromptSubmit")
    if any("hooks-off" in clause.get("names", ()) for clause in clauses):
        events.add("ConfigChange")
    return events


def compile_hooks(policy: Json, installation: Installation) -> Json:
    """One process an event: the guard where a rule needs it, and elsewhere the collector."""
    guarded = guarded_events(policy)
    hooks = {}
    for event in EVENTS:
        handler = installation.handler("guard" if event in guarded else "collect")
        if event in guarded or event in CLOSING_EVENTS:
            handler["timeout"] = TIMEOUT_SECONDS
        else:
            handler["async"] = True
        if event in guarded and policy["on_failure"] == "block":
            handler["onFailure"] = "block"
        hooks[event] = [{"hooks": [handler]}]
    return hooks
