"""The adapter for Claude Code. Every hook loads this file, so it holds only constants."""

PRODUCT_NAME = "Claude Code"
MODEL_NAME = "Claude"
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
PROCESS_VARIABLE = "CLAUDE_PID"
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
CONFIG_VARIABLE = "CLAUDE_CONFIG_DIR"
CONFIG_FOLDER = "~/.claude"
CREDENTIAL_PREFIX = "ANTHROPIC_"
INSTRUCTION_FILES: tuple[str, ...] = ("/CLAUDE.md", "/CLAUDE.local.md", "/AGENTS.md", "/SKILL.md")
READ_ONLY_SUBAGENTS: tuple[str, ...] = ("Explore", "Plan")
CLEAR_COMMAND = "/clear"
REWIND_COMMAND = "/rewind"
