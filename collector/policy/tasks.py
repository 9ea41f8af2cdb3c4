"""The tasks that a rule can name: when each runs, and which settings it takes."""

import shlex
from typing import NamedTuple

from collector.model import Phase, Rule, TaskName, ToolKind
from collector.policy.patterns import split
from collector.policy.patterns.repositories import names_an_owner
from collector.policy.validators import BOOLEAN, TEXT, Check, Shape, list_of, text, whole_number


class TaskDefinition(NamedTuple):
    description: str
    phases: tuple[Phase, ...]
    tools: tuple[ToolKind, ...] = ()  # If any are given, "after-tool" means only after these.
    settings: dict[str, Check] = {}


def _commands(subject: str, check: Check) -> Check:
    return list_of(Shape({subject: TEXT, "run": check}, (subject, "run")), may_be_empty=True)


def _check_command(field: str, command: object) -> None:
    TEXT(field, command)
    text("a command whose quotes are closed", _can_be_split)("commands", command)


def _can_be_split(command: str) -> bool:
    try:
        return bool(shlex.split(command))
    except ValueError:
        return False


_FILE_COMMANDS = {"commands": _commands("files", _check_command), "timeout": whole_number(1, 120)}
TASKS: dict[TaskName, TaskDefinition] = {
    "repository": TaskDefinition(
        "When a session starts, Claude is told the repository's state",
        ("session-start",),
        settings={"pull_requests": BOOLEAN},
    ),
    "mask": TaskDefinition(
        "Secrets in a tool's output are replaced",
        ("after-tool", "tool-failed", "prompt", "before-compaction"),
    ),
    "injection": TaskDefinition(
        "Prompts and tools' output are searched for orders to the agent",
        ("prompt", "after-tool"),
        ("shell", "powershell", "read", "search", "web", "mcp"),
    ),
    "format": TaskDefinition(
        "An edited file is formatted", ("after-tool",), ("edit",), _FILE_COMMANDS
    ),
    "lint": TaskDefinition("An edited file is linted", ("after-tool",), ("edit",), _FILE_COMMANDS),
    "scan": TaskDefinition(
        "A written file is searched for secrets", ("after-tool",), ("edit", "shell")
    ),
    "gate": TaskDefinition(
        "When a turn that changed files ends, the tests run",
        ("prompt", "subagent-start", "stop", "subagent-stop"),
        settings={
            "commands": _commands("repository", TEXT),
            "timeout": whole_number(1, 1800),
            "attempts": whole_number(1, 5),
        },
    ),
    "notify": TaskDefinition(
        "The developer is told when a long turn ends, or Claude is waiting",
        ("prompt", "stop", "notification"),
        settings={"after": whole_number(0, 86_400), "desktop": BOOLEAN, "slack": BOOLEAN},
    ),
    "figures": TaskDefinition("When a session ends, its figures are recorded", ("session-end",)),
}


def phases_of(rule: Rule) -> tuple[Phase, ...]:
    """The phases in which a rule runs a task, or gives the model its text."""
    if "task" in rule:
        return TASKS[rule["task"]["name"]].phases
    return ("session-start",) if "context" in rule else ()


def runs_programs_unnamed(rule: Rule) -> bool:
    """Whether a rule would run projects' own programs, but does not name their owners.

    This does not make it invalid, because version 0.1 published such rules. Devices of that version
    run the programs anyway, and later ones do not.
    """
    task = rule.get("task")
    if not rule["enabled"] or not task or task["name"] not in ("format", "lint", "gate"):
        return False
    if task["name"] == "gate":
        return not all(names_an_owner(command["repository"]) for command in task["commands"])
    wanted, _ = split(rule.get("repositories", []))
    return not wanted or not all(map(names_an_owner, wanted))
