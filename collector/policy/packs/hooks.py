"""Rules that protect Claude Code's hooks, and Hookwatch itself."""

from collector.policy.packs import tags
from collector.policy.packs.rules import KEPT_BUT_ROOT, guard_rule

OURS = [
    *("~/.hookwatch/**", "/opt/hookwatch-device/**", "/var/lib/hookwatch-device/**"),
    *("/opt/hookwatch-venv/**", "/usr/local/bin/hookwatch"),
    *("systemd/**/hookwatch-check.*", "Library/Launch*/hookwatch.check.plist"),  # The timer.
]
HOLD_OUR_HOOKS = ["~/.claude", "~/.claude/settings.json"]
MANAGED = [
    *("/etc/claude-code/**", "/Library/Application Support/ClaudeCode/**"),
    "/Library/Managed Preferences/**/com.anthropic.claudecode.plist",
]
SETTINGS = [".claude", ".claude/settings.json", ".claude/settings.local.json", "~/.claude.json"]
HOOKS = [".claude/hooks/**"]

RULES = [
    guard_rule(
        id="hooks-off",
        title="Switching the hooks off",
        reason="Claude Code would run without the hooks that guard and record it.",
        safer="If a rule is in the way, ask an admin to change it.",
        severity="critical",
        action="block",
        tags=tags.TAMPERING,
        when=[
            {"effect": "operation", "names": ["hooks-off"]},
            {"effect": "delete", "paths": HOLD_OUR_HOOKS + MANAGED},
            {"effect": "chmod", "how": ["close"], "paths": HOLD_OUR_HOOKS + MANAGED},
        ],
        matches=[
            "claude --bare -p 'go on'",
            "CLAUDE_CODE_SIMPLE=1 claude",
            "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
            "mv ~/.claude/settings.json /tmp/",
        ],
        passes=["claude -p 'explain --bare'", "grep -r disableAllHooks .claude"],
    ),
    guard_rule(
        id="protect-hookwatch",
        title="Tampering with Hookwatch",
        reason="This changes Hookwatch's rules, its record or its sender.",
        safer="Run hookwatch status to see what is wrong, and tell the developer.",
        severity="critical",
        action="block",
        tags=tags.TAMPERING,
        when=[
            {"effect": "operation", "names": ["stop-hookwatch"]},
            {"effect": "write", "paths": OURS},
            {"effect": "delete", "paths": OURS},
            {"effect": "chmod", "paths": OURS},
        ],
        matches=["rm -r ~/.hookwatch/spool", "pkill -f hookwatch", "hookwatch uninstall"],
        passes=["hookwatch status", "ls ~/.hookwatch", "pgrep -f hookwatch"],
    ),
    guard_rule(
        id="claude-settings",
        title="Changing Claude Code's settings or hooks",
        reason="These decide what Claude may do without asking, and what runs beside it.",
        safer="Show the change, and let the developer make it.",
        severity="high",
        action="ask",
        tags=tags.TAMPERING,
        when=[
            {"effect": "operation", "names": ["change-claude"]},
            {"effect": "write", "zones": KEPT_BUT_ROOT, "paths": SETTINGS + HOOKS + MANAGED},
            {"effect": "delete", "zones": KEPT_BUT_ROOT, "paths": SETTINGS + HOOKS},
            {
                "effect": "chmod",
                "how": ["close"],
                "zones": KEPT_BUT_ROOT,
                "paths": SETTINGS + HOOKS,
            },
        ],
        matches=["echo {} > .claude/settings.json", "chmod -x .claude/hooks/check.sh"],
        passes=["cat .claude/settings.json", "echo Hello > .claude/commands/greet.md"],
    ),
]
