"""Claude Code's hook events, and what a hook can do on each. As of 2.1.358."""

from typing import NamedTuple

EXTERNAL = ("command", "http", "mcp_tool")
JUDGES = ("prompt", "agent")
TYPES = (*JUDGES, *EXTERNAL)
_LOCAL = ("command", "mcp_tool")


class Event(NamedTuple):
    when: str
    subject: str = ""  # What a matcher is compared with. Without one, the matcher is ignored.
    refusal: str = ""  # What a refusal does. Without one, the event cannot block.
    # A judgement is offered only where its answer has an effect.
    types: tuple[str, ...] = EXTERNAL


TOOL = "the tool's name"
EVENTS = {
    "PreToolUse": Event("Before a tool call", TOOL, "the call does not run", TYPES),
    "PreSkillShellCommand": Event(
        "Before shell in a skill", TOOL, "the command is skipped", ("command", "http")
    ),
    "PermissionRequest": Event("When a call needs permission", TOOL, "permission is denied"),
    "PermissionDenied": Event("After auto mode denies a call", TOOL),
    "PostToolUse": Event("After a tool call", TOOL, types=TYPES),
    "PostToolUseFailure": Event("After a tool call fails", TOOL, types=TYPES),
    "PostToolBatch": Event("After each batch of calls", "", "the turn ends", TYPES),
    "UserPromptSubmit": Event("Before a prompt is sent", "", "Claude does not answer it", TYPES),
    "UserPromptExpansion": Event(
        "Before a slash command is expanded", "the command's name", "it does not run", TYPES
    ),
    "Stop": Event("When Claude ends its turn", "", "Claude goes back to work", TYPES),
    "StopFailure": Event("When an API error ends a turn", "the kind of error"),
    "Interrupt": Event("When the developer interrupts", types=("command",)),
    "SubagentStart": Event("When a subagent starts", "the agent's type"),
    "SubagentStop": Event("When a subagent ends", "the agent's type", "it goes on working", TYPES),
    "TaskCreated": Event("When a task is created", "", "it is not created", TYPES),
    "TaskCompleted": Event("When a task is marked done", "", "it stays open", TYPES),
    "TeammateIdle": Event("When a teammate goes idle", "", "it goes on working", TYPES),
    "Setup": Event("On --init or --maintenance", "the trigger", types=_LOCAL),
    "SessionStart": Event("When a session starts", "how it started", types=_LOCAL),
    "SessionEnd": Event("When a session ends", "why it ended"),
    "PreCompact": Event("Before compaction", "the trigger", "it is skipped"),
    "PostCompact": Event("After compaction", "the trigger"),
    "PreModelSwitch": Event("Before the model changes", "", "it does not change", ("command",)),
    "PostModelSwitch": Event("After the model changes", types=("command",)),
    "ConfigChange": Event("When settings change", "their source", "the session ignores the change"),
    "Elicitation": Event("When an MCP server asks a question", "its name", "it is declined"),
    "ElicitationResult": Event("When that is answered", "the server's name", "it is declined"),
    "InstructionsLoaded": Event("When a CLAUDE.md is loaded", "why it was loaded"),
    "CwdChanged": Event("When the working directory changes"),
    "FileChanged": Event("When a watched file changes", "the names of the files to watch"),
    "DirectoryAdded": Event("When a directory is added", "how it was added"),
    "Notification": Event("When Claude Code notifies the developer", "the kind of notification"),
    "MessageDisplay": Event("As each message is shown"),
    "WorktreeCreate": Event("Instead of creating a work tree"),
    "WorktreeRemove": Event("Instead of removing a work tree"),
}
# Any hook on one of these replaces the client's own behaviour.
REPLACING = ("WorktreeCreate", "WorktreeRemove")
# MessageDisplay ignores `async`, so listening would slow every message.
RECORDED = tuple(name for name in EVENTS if name not in (*REPLACING, "MessageDisplay"))
# On any other event, a hook with `if` never runs.
FILTERED = (
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PermissionRequest",
    "PermissionDenied",
)
# Here a prompt hook's refusal ends the turn, unless it has `continueOnBlock`.
CONTINUING = ("PreToolUse", "PostToolUse", "TeammateIdle", "TaskCompleted")
# Here a refusal means more work, so one that can never be satisfied is a loop.
HOLDING = ("Stop", "SubagentStop", "TaskCompleted", "TeammateIdle")
