"""What Claude Code's stored events say about an action: its outcome, and its one-line summary."""

import re
import shlex

from collector.agents.claude.payloads import MCP_PREFIX, TOOL_KINDS, text_in
from collector.model import Call, Result

SUBAGENT_TOOLS: tuple[str, ...] = ("Agent", "Task")
VERBS = {
    "Write": "create",
    **dict.fromkeys(("Read", "Glob", "Grep", "WebFetch", "WebSearch"), "read"),
    **dict.fromkeys(("Edit", "NotebookEdit"), "update"),
}

# Most tools are summed up by the first of these arguments that they have.
_MAIN_ARGUMENTS = (
    *("command", "cmd", "file_path", "filePath", "notebook_path", "url", "urls", "uri"),
    *("sql", "query", "statement", "pattern", "path", "paths", "filename", "directory"),
    *("skill", "name", "task_id", "shell_id", "server", "action"),
)
_IN = " in "  # It stands between a search's pattern and its path.


def result_of(call: Call) -> Result | None:
    payload = call["payload"]
    match call["phase"]:
        case "after-tool":
            return Result("ran")
        case "tool-failed":
            return Result("failed", reason=call["error"])
        case "permission-denied":
            return Result("refused", "permission-mode", text_in(payload, "reason"))
        case "interrupt" if payload.get("reason") == "permission_denied":
            return Result("refused", "person")
    # The device adds this to a call in a batch whose response was a refusal.
    if (refusal := payload.get("refusal")) and isinstance(refusal, dict):
        return Result("refused", text_in(refusal, "by"), text_in(refusal, "reason"))
    return None


def confirms_block(call: Call) -> bool:
    return call["event"] == "PreToolUse"  # Its PostToolBatch does.


def summarize(call: Call) -> str:
    if not isinstance(arguments := call["payload"].get("tool_input"), dict):
        return ""
    match call["payload"].get("tool_name"):
        case "Grep" | "Glob":
            path, glob = text_in(arguments, "path"), text_in(arguments, "glob")
            place = f"{path} ({glob})" if path and glob else path or glob
            return _IN.join(filter(None, (text_in(arguments, "pattern"), place)))
        case name if name in SUBAGENT_TOOLS:
            return text_in(arguments, "subagent_type")
        case "TaskGet" | "TaskUpdate" if task := text_in(arguments, "taskId"):
            return ": ".join(filter(None, (f"Task {task}", text_in(arguments, "status"))))
    for name in _MAIN_ARGUMENTS:
        if isinstance(value := arguments.get(name), list):
            value = shlex.join(word for word in value if isinstance(word, str))
        if value and isinstance(value, str):
            return value
    return ""


def relative_to(project: str, tool_name: str, summary: str) -> str:
    match TOOL_KINDS.get(tool_name):
        case "search" | "list":
            folder = re.escape(_IN + project) + r"(/|$|(?= \())"
            return re.sub(folder, lambda found: _IN if found[1] else f"{_IN}.", summary)
        case "read" | "edit":
            return summary.removeprefix(f"{project}/")
    return summary


def without_server(tool_name: str, server: str) -> str:
    return tool_name.removeprefix(f"{MCP_PREFIX}{server}__")
