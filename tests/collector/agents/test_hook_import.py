"""An imported hook that needs one project's or one person's files is not switched on for all."""

import pytest

from collector.agents.claude.rules.hook_import import hooks_in


def imported(command, **fields):
    handler = {"type": "command", "command": command, "timeout": 5, **fields}
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}}
    [found] = hooks_in(settings, "settings.json")
    return found


@pytest.mark.parametrize(
    ("command", "fields", "cure"),
    [
        ('python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/check.py', {}, "under Repositories"),
        ('"${CLAUDE_PROJECT_DIR:-.}/bin/check"', {}, "under Repositories"),
        ("python3", {"args": ["${CLAUDE_PROJECT_DIR}/check.py"]}, "under Repositories"),
        ('cd "$CLAUDE_PROJECT_DIR" && python3 check.py', {}, "under Repositories"),
        ('bash "$(git rev-parse --show-toplevel)/check.sh"', {}, "under Repositories"),
        ("CI=1 make check", {}, "under Repositories"),
        ("bash -c 'npm run lint'", {}, "under Repositories"),
        ("python3 ~/.claude/hooks/check.py", {}, "on every device"),
        ('"$HOME"/bin/check', {}, "on every device"),
        ("node /Users/ada/hooks/check.js", {}, "on every device"),
    ],
)
def test_it_is_kept_switched_off_with_the_cure(command, fields, cure):
    found = imported(command, **fields)
    assert found.rule["enabled"] is False
    assert [cure in fault for fault in found.faults] == [True]


@pytest.mark.parametrize(
    "command",
    ['/opt/check --root "$CLAUDE_PROJECT_DIR"', "jq -c . >> ~/calls.log", "echo make sure"],
)
def test_a_hook_that_works_anywhere_is_switched_on(command):
    found = imported(command)
    assert (found.rule["enabled"], found.faults) == (True, [])


def test_another_fault_does_not_hide_that_it_needs_its_project():
    quoting, project = imported("$CLAUDE_PROJECT_DIR/.claude/check.sh").faults
    assert "double quotes" in quoting
    assert "under Repositories" in project
