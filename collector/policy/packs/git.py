"""Rules about losing history."""

SHARED_BRANCHES = [
    *("main", "master", "trunk", "develop", "development", "dev"),
    *("staging", "stable", "prod", "production", "release", "release/*", "release-*"),
]

RULES: list[dict[str, object]] = [
    {
        "id": "force-push",
        "title": "Force-pushing",
        "reason": "A forced push can overwrite commits that other people have pushed or built on.",
        "safer": "Pull or rebase, then push normally. On a branch of your own, use "
        "git push --force-with-lease.",
        "severity": "high",
        "action": "block",
        "enabled": True,
        "tags": [
            "ATT&CK v18.1 T1485",
            "ATLAS 5.6.0 AML.T0101",
            "OWASP LLM 2026 LLM03",
            "OWASP Agentic 2026 ASI02",
        ],
        "when": [
            {"effect": "push", "force": ["force"]},
            {"effect": "push", "force": ["lease"], "branches": SHARED_BRANCHES},
        ],
        "examples": {
            "match": [
                "git push --force",
                "git -C . push -uf origin topic",
                "git push origin +main",
                "git push --mirror",
                "git push --force-with-lease origin HEAD:main",
            ],
            "pass": [
                "git push origin main",
                "git push --force-with-lease origin topic",
                "git push --force --dry-run",
                "git commit -m 'Never git push --force'",
            ],
        },
    }
]
