"""The fields of Claude Code's payloads that may leave a device. docs/privacy.md describes them."""

import re

from collector.agents.claude.payloads import MCP_PREFIX
from collector.model import Json
from collector.redaction.fields import Allow, Fields, allow

INPUT, BATCH, PROMPT = "tool_input", "tool_calls", "prompt"
OUTPUTS: tuple[str, ...] = ("tool_response", "error", "last_assistant_message")
COMMANDS: tuple[str, ...] = ("command", "cmd")

IDENTIFIERS = allow(
    Allow.TEXT,
    """hook_event_name session_id prompt_id tool_use_id tool_name agent_id agent_type task_id
    turn_id message_id permission_mode""",
)

EVENT: Fields = {
    **IDENTIFIERS,
    **allow(
        Allow.TEXT,
        """cwd old_cwd new_cwd directory file_path trigger_file_path worktree_path transcript_path
        agent_transcript_path source trigger via event mode action memory_type load_reason
        notification_type expansion_type command_name command_source invoked_by mcp_server_name
        name teammate_name team_name model from_model to_model requested_model cache_ttl pricing""",
    ),
    **allow(
        Allow.SCALAR,
        """duration_ms is_interrupt stop_hook_active index final context_tokens prompt_cache_warm
        seconds_since_last_response prompt_cache_likely_expired estimated_cache_write_usd""",
    ),
    **allow(Allow.FIRST_LINE, "error reason"),
    "effort": allow(Allow.TEXT, "level"),
    "context_window": allow(Allow.SCALAR, "context_window_size"),
    "mcp_server": allow(Allow.TEXT, "name source"),
}

TOOL_INPUT: Fields = {
    **allow(
        Allow.TEXT,
        """file_path notebook_path path url pattern glob query type output_mode pages skill
        subagent_type model isolation name action status server uri cell_id cell_type edit_mode
        taskId task_id shell_id""",
    ),
    **allow(Allow.COMMAND, "command"),
    **allow(Allow.WORDS, "allowed_domains blocked_domains"),
    **allow(
        Allow.SCALAR,
        """run_in_background dangerouslyDisableSandbox timeout timeout_ms persistent replace_all
        discard_changes offset limit head_limit multiline -i -n -A -B -C""",
    ),
}

# An MCP server names its own arguments, so only those with an unmistakable meaning pass.
MCP_INPUT: Fields = {
    **allow(
        Allow.WORDS,
        "path paths file_path filePath filename directory cwd url urls uri sql",
    ),
    **allow(Allow.COMMAND, "command cmd"),
    **allow(Allow.SQL, "query statement"),
}

_METADATA = {*IDENTIFIERS, "model", "source", "trigger", "notification_type"}

# For a refused call, Claude Code sends the model one of the texts below in place of its output.
_HOOK_ERROR = r"PreToolUse:\S{1,200} hook error: "
_OUR_COMMAND = r"\[(?:(?!\]: )[^\n]){0,2000}?hookwatch-hook\.py(?:[^\n]*?\]: |[^\n]*)"
_LINE = r"[^\n]*"

# The first row that matches at the start wins, and its groups make the reason. They stop before
# what the person typed, quoted file contents, and our hook's command, which holds a device secret.
_REFUSALS = [
    (by, re.compile(pattern, re.DOTALL))
    for by, pattern in (
        ("hookwatch", rf"({_HOOK_ERROR})?(Hookwatch (?:blocked|asks)\b.*)"),
        ("hookwatch", rf"({_HOOK_ERROR}){_OUR_COMMAND}(.*)"),
        ("hookwatch", rf"({_HOOK_ERROR})\[{_LINE}?\]: (Hookwatch (?:blocked|asks)\b.*)"),
        ("hook", rf"({_HOOK_ERROR}(?:\[.*?\]: )?\s*{_LINE})"),
        ("permission-mode", r"(Permission to use \S+ has been denied because [^\n.]* mode\.)"),
        ("permission-mode", r"(Auto mode is unavailable: [^\n.]*\.?)"),
        ("permission-mode", r"(Permission for this action (?:was|has been) denied[^\n.]*\.?)"),
        ("permission-rule", r"(Permission to (?:use|read|edit|write) .* has been denied\.)\s*\Z"),
        ("permission-rule", r"<tool_use_error>(File is [^\n<]* your permission settings[^\n<]*)"),
        ("no-approval", rf"(Claude requested permissions to {_LINE})"),
        ("no-approval", r"([\w.-]+ (?:in|to|from) '[^\n]*' needs approval\.)"),
        ("no-approval", r"(This (?:Bash )?command (?:requires|needs) approval)"),
        (
            "person",
            r"(The user doesn't want to (?:proceed with this tool use|take this action)\.?)",
        ),
        ("invalid", rf"<tool_use_error>({_LINE}?)(?:</tool_use_error>|\n|\Z)"),
    )
]


def input_fields(payload: Json) -> Fields:
    tool = payload.get("tool_name")
    return MCP_INPUT if isinstance(tool, str) and tool.startswith(MCP_PREFIX) else TOOL_INPUT


def metadata_fields(payload: Json) -> set[str]:
    has_fixed_reason = payload.get("hook_event_name") in ("Interrupt", "SessionEnd")
    return _METADATA | {"reason"} if has_fixed_reason else _METADATA


def is_powershell(payload: Json) -> bool:
    return payload.get("tool_name") == "PowerShell"


def refusal_of(payload: Json) -> tuple[str, str] | None:
    if isinstance(response := payload.get("tool_response"), str):
        for by, pattern in _REFUSALS:
            if match := pattern.match(response):
                # Our excerpt may be part of a secret, and too short to be recognised by itself.
                return by, "".join(match.groups("")).partition("\nMatched: ")[0].strip()
    return None
