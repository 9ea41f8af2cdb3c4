"""Rules that protect Claude Code's hooks, and Hookwatch itself."""

from collector.policy.packs import tags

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
KEPT = ["project", "home", "outside", "unknown"]

RULES: list[dict[str, object]] = [
    {
        "id": "hooks-off",
        "title": "Switching the hooks off",
        "reason": "Claude Code would run without the hooks that guard and record it.",
        "safer": "If a rule is in the way, ask an admin to change it.",
        "severity": "critical",
        "action": "block",
        "tags": tags.TAMPERING,
        "when": [
            {"effect": "operation", "names": ["hooks-off"]},
            {"effect": "delete", "paths": HOLD_OUR_HOOKS + MANAGED},
            {"effect": "chmod", "how": ["close"], "paths": HOLD_OUR_HOOKS + MANAGED},
        ],
        "examples": {
            "match": [
                "claude --bare -p 'go on'",
                "CLAUDE_CODE_SIMPLE=1 claude",
                "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
                "mv ~/.claude/settings.json /tmp/",
            ],
            "pass": ["claude -p 'explain --bare'", "grep -r disableAllHooks .claude"],
        },
    },
    {
        "id": "protect-hookwatch",
        "title": "Tampering with Hookwatch",
        "reason": "This changes Hookwatch's rules, its record or its sender.",
        "safer": "Run hookwatch status to see what is wrong, and tell the developer.",
        "severity": "critical",
        "action": "block",
        "tags": tags.TAMPERING,
        "when": [
            {"effect": "operation", "names": ["stop-hookwatch"]},
            *({"effect": kind, "paths": OURS} for kind in ("write", "delete", "chmod")),
        ],
        "examples": {
            "match": ["rm -r ~/.hookwatch/spool", "pkill -f hookwatch", "hookwatch uninstall"],
            "pass": ["hookwatch status", "ls ~/.hookwatch", "pgrep -f hookwatch"],
        },
    },
    {
        "id": "claude-settings",
        "title": "Changing Claude Code's settings or hooks",
        "reason": "These decide what Claude may do without asking, and what runs beside it.",
        "safer": "Show the change, and let the developer make it.",
        "severity": "high",
        "action": "ask",
        "tags": tags.TAMPERING,
        "when": [
            {"effect": "operation", "names": ["change-claude"]},
            {"effect": "write", "zones": KEPT, "paths": SETTINGS + HOOKS + MANAGED},
            {"effect": "delete", "zones": KEPT, "paths": SETTINGS + HOOKS},
            {"effect": "chmod", "how": ["close"], "zones": KEPT, "paths": SETTINGS + HOOKS},
        ],
        "examples": {
            "match": ["echo {} > .claude/settings.json", "chmod -x .claude/hooks/check.sh"],
            "pass": ["cat .claude/settings.json", "echo Hello > .claude/commands/greet.md"],
        },
    },
]
