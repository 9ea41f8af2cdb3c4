"""The allow-list: the fields whose values may leave a device. docs/privacy.md says it in prose."""

from enum import Enum, auto


class Passes(Enum):
    """What a field lets through. Any other type of value is withheld."""

    SCALAR = auto()  # A number, a boolean or null.
    TEXT = auto()  # Those, or a string.
    WORDS = auto()  # Those, or a list of strings.
    COMMAND = auto()  # As WORDS, less the text that the command only writes to a file.
    FIRST_LINE = auto()  # A string's first line: what follows is usually a tool's output.
    SQL = auto()  # A string that starts like an SQL statement.


Fields = dict[str, "Passes | Fields"]


def _all(passes: Passes, names: str) -> Fields:
    return dict.fromkeys(names.split(), passes)


# These join events and name outcomes, so trimming spares them.
IDENTIFIERS = _all(
    Passes.TEXT,
    """hook_event_name session_id prompt_id tool_use_id tool_name agent_id agent_type task_id
    turn_id message_id permission_mode""",
)

EVENT: Fields = {
    **IDENTIFIERS,
    **_all(
        Passes.TEXT,
        """cwd old_cwd new_cwd directory file_path trigger_file_path worktree_path transcript_path
        agent_transcript_path source trigger via event mode action memory_type load_reason
        notification_type expansion_type command_name command_source invoked_by mcp_server_name
        name teammate_name team_name model from_model to_model requested_model cache_ttl pricing""",
    ),
    **_all(
        Passes.SCALAR,
        """duration_ms is_interrupt stop_hook_active index final context_tokens prompt_cache_warm
        seconds_since_last_response prompt_cache_likely_expired estimated_cache_write_usd""",
    ),
    **_all(Passes.FIRST_LINE, "error reason"),
    "effort": _all(Passes.TEXT, "level"),
    "context_window": _all(Passes.SCALAR, "context_window_size"),
    "mcp_server": _all(Passes.TEXT, "name source"),
}

TOOL_INPUT: Fields = {
    **_all(
        Passes.TEXT,
        """file_path notebook_path path url pattern glob query type output_mode pages skill
        subagent_type model isolation name action status server uri cell_id cell_type edit_mode
        taskId task_id shell_id""",
    ),
    **_all(Passes.COMMAND, "command"),
    **_all(Passes.WORDS, "allowed_domains blocked_domains"),
    **_all(
        Passes.SCALAR,
        """run_in_background dangerouslyDisableSandbox timeout timeout_ms persistent replace_all
        discard_changes offset limit head_limit multiline -i -n -A -B -C""",
    ),
}

# An MCP server names its own arguments, so only those with an unmistakable meaning pass.
MCP_INPUT: Fields = {
    **_all(
        Passes.WORDS,
        "path paths file_path filePath filename directory cwd url urls uri sql",
    ),
    **_all(Passes.COMMAND, "command cmd"),
    **_all(Passes.SQL, "query statement"),
}


def input_fields(tool_name: object) -> Fields:
    return MCP_INPUT if isinstance(tool_name, str) and tool_name.startswith("mcp__") else TOOL_INPUT
