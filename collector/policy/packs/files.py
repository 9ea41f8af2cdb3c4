"""Rules about losing files."""

# Tools make these again on demand, so clearing them loses nothing.
GENERATED = [
    *("node_modules/**", "__pycache__", "*.pyc", ".DS_Store"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache"),
]
CACHES = [
    *(f"~/**/{name}" for name in GENERATED),
    *("~/.cache/*/**", "~/Library/Caches/*/**", "~/Library/Developer/Xcode/DerivedData/**"),
    *("~/.npm/_*/**", "~/.pnpm-store/**", "~/.yarn/berry/cache/**", "~/.bun/install/cache/**"),
    *("~/.gradle/caches/**", "~/.gradle/daemon/**", "~/.m2/repository/**", "~/.nuget/packages/**"),
    *("~/.cargo/registry/**", "~/.cargo/git/**", "~/go/pkg/mod/**"),
    *("~/.composer/cache/**", "~/.pub-cache/**", "~/.cocoapods/repos/**"),
    *("__pycache__", "/var/lib/apt/lists/**", "/var/cache/apt/**"),
]

RULES: list[dict[str, object]] = [
    {
        "id": "recursive-delete",
        "title": "Recursive deletion outside the project",
        "reason": "This could delete the whole project, or files outside it, with no way back.",
        "safer": "Name the folders to delete by their paths inside the project or a temporary "
        "folder. Leave anything else to the developer.",
        "severity": "critical",
        "action": "block",
        "enabled": True,
        "tags": [
            "ATT&CK v18.1 T1485",
            "ATLAS 5.6.0 AML.T0101",
            "OWASP LLM 2026 LLM03",
            "OWASP Agentic 2026 ASI02",
        ],
        "when": [
            {
                "effect": "delete",
                "recursive": True,
                "zones": ["project-root", "home", "outside"],
                "except": CACHES,
            },
            {
                "effect": "delete",
                "recursive": True,
                "zones": ["unknown"],
                "except": GENERATED,
                "at_most": "ask",
            },
        ],
        "examples": {
            "match": [
                "rm -rf ~",
                "rm -rf build ../",
                "cd /etc && sudo rm -r *",
                'DIR=; rm -rf "$DIR"/*',
                "find ~ -name '*.log' -delete",
                'rm -rf "$SOMEWHERE"',
            ],
            "pass": [
                "rm -rf node_modules",
                "rm -rf /tmp/build-x",
                'echo "rm -rf /"',
                'dir=$(mktemp -d); rm -rf "$dir"',
                "find . -name '*.pyc' -delete",
                "rm -rf ~/.cache/pip",
            ],
        },
    }
]
