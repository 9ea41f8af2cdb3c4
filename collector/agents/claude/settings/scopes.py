"""Claude Code's four settings files, and what each can and cannot enforce."""

from collector.agents.installation import Scope

SCOPES = {
    "user": Scope(
        "~/.claude/settings.json",
        "Guards and records all of one developer's projects, and follows the policy by itself.",
        "The developer can edit it, and a project can switch its hooks off with disableAllHooks.",
    ),
    "project": Scope(
        ".claude/settings.json",
        "Is committed, so it gives judgement rules, external hooks and deny entries to everyone "
        "who clones the repository, enrolled or not.",
        "It has no guard and records nothing. Anyone who can commit can change it, and it does "
        "not follow the policy.",
    ),
    "local": Scope(
        ".claude/settings.local.json",
        "Guards and records one checkout, with the hooks that are limited to its repository, and "
        "follows the policy by itself.",
        "It covers no other folder, and the developer can edit it.",
    ),
    "managed": Scope(
        "managed-settings.d/hookwatch.json",
        "Belongs to root, so no user, project or local setting can switch its hooks off.",
        "It does not hold under claude --bare, or where settings come from MDM or a server. It "
        "names one user's hooks, and its own entries do not follow the policy.",
    ),
}
