"""What the rule editor needs to know of Claude Code: its tools' names, and its hooks in words.

A rule's examples are written in a short form of Claude Code's calls, such as `Read: .env`. A line
that does not start with a tool's name is a shell command.
"""

import json
import re

from collector.agents.claude.events import EVENTS
from collector.agents.claude.payloads import MCP_PREFIX, read
from collector.agents.claude.rules.hook_checks import secrets_in_hook
from collector.model import Call, Json

# The argument that an example gives for each tool. Other tools take a JSON object.
_ARGUMENTS = {
    "Read": "file_path",
    "Glob": "pattern",
    "Grep": "path",
    "WebFetch": "url",
    "WebSearch": "query",
    "PowerShell": "command",
    "Bash": "command",
}
_TOOL_FOR_EFFECT = {"read": "Read", "write": "Write", "connect": "WebFetch"}
_HOOK_TYPES = {
    "prompt": "a model judges it",
    "agent": "an agent checks it",
    "command": "a command runs",
    "http": "the event is posted to a URL",
    "mcp_tool": "an MCP tool is called",
}


def call_of(example: str, is_prompt: bool = False) -> Call:
    """Raises `ValueError` if the example is malformed."""
    named = re.fullmatch(rf"([A-Z][a-z]\w*|{MCP_PREFIX}[\w-]+)(?::\s+(.*)|:?)", example, re.DOTALL)
    tool, rest = (named[1], named[2] or "") if named else ("Bash", example)
    if tool == "Prompt" or (is_prompt and not (named and named[2])):
        prompt = rest if tool == "Prompt" else example
        return read({"hook_event_name": "UserPromptSubmit", "prompt": prompt})
    if tool in ("Write", "Edit"):
        path, content = [*rest.split(None, 1), "", ""][:2]
        arguments = {"file_path": path, "content": content, "new_string": content}
    elif tool in _ARGUMENTS:
        arguments = {_ARGUMENTS[tool]: rest}
    else:
        try:
            arguments = json.loads(rest or "{}")
        except ValueError:
            raise ValueError(f'write its arguments as JSON, like {tool}: {{"a": 1}}') from None
    return read({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments})


def example_of(effect: str, target: str) -> str:
    """An example that has this kind of effect on a path or URL. It is empty if none would."""
    tool = _TOOL_FOR_EFFECT.get(effect)
    return f"{tool}: {target}" if tool and " " not in target else ""


def tools_of(server: str) -> str:
    """Claude Code names a server's tools after it, with _ in place of any unusual character."""
    return f"{MCP_PREFIX}{re.sub(r'[^A-Za-z0-9_*-]', '_', server_of(server))}__*"


def server_of(tools: str) -> str:
    return tools.removeprefix(MCP_PREFIX).removesuffix("__*")


def describe_hook(hook: Json) -> str:
    when, only = EVENTS[hook["event"]].when, hook.get("if") or hook.get("matcher")
    return f"{f'{when} ({only})' if only else when}, {_HOOK_TYPES[hook['type']]}"


def has_secret(hook: Json) -> bool:
    return any(secrets_in_hook(hook))
