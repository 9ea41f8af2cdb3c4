"""The jobs that a rule's `task` can name: when each runs, and how it is set up."""

import shlex
from typing import Any, NamedTuple

from collector.policy.patterns import split
from collector.policy.validators import (
    BOOLEAN,
    TEXT,
    Check,
    PolicyError,
    SecretInRule,
    check_object,
    list_of,
    must,
    object_of,
    one_of,
    text,
)
from collector.redaction.secrets import find_secrets

Json = dict[str, Any]

EDITS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
OUTPUTS = ("Bash", "PowerShell", "Read", "Grep", "WebFetch", "WebSearch", "mcp__.*")
EVERY_TOOL = (".*",)
STOPS = ("Stop", "SubagentStop")
TURN_STARTS = ("UserPromptSubmit", "SubagentStart")


def _seconds(least: int, most: int) -> Check:
    be = f"a whole number from {least} to {most:,}"
    return must(be, lambda value: type(value) is int and least <= value <= most)


def _commands(subject: str, check: Check) -> Check:
    each = object_of({subject: TEXT, "run": check}, required=(subject, "run"))
    return list_of(each, may_be_empty=True)


def _check_tool(field: str, command: Any) -> None:
    TEXT(field, command)
    quotes_are_closed = text("a command whose quotes are closed", _splits)
    quotes_are_closed("commands", command)


def _splits(command: str) -> bool:
    try:
        return bool(shlex.split(command))
    except ValueError:
        return False


class Task(NamedTuple):
    does: str
    events: tuple[str, ...]
    tools: tuple[str, ...] = ()  # On PostToolUse, the only ones for which it runs.
    settings: dict[str, Check] = {}


_TOOLS = {"commands": _commands("files", _check_tool), "timeout": _seconds(1, 120)}
# In the order in which they run.
TASKS = {
    "repository": Task(
        "When a session starts, Claude is told the repository's state",
        ("SessionStart",),
        settings={"pull_requests": BOOLEAN},
    ),
    "mask": Task(
        "Secrets in a tool's output are replaced",
        ("PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "PreCompact"),
        EVERY_TOOL,
    ),
    "injection": Task(
        "Prompts and tools' output are searched for orders to the agent",
        ("UserPromptSubmit", "PostToolUse"),
        OUTPUTS,
    ),
    "format": Task("An edited file is formatted", ("PostToolUse",), EDITS, _TOOLS),
    "lint": Task("An edited file is linted", ("PostToolUse",), EDITS, _TOOLS),
    "scan": Task("A written file is searched for secrets", ("PostToolUse",), (*EDITS, "Bash")),
    "gate": Task(
        "When a turn that changed files ends, the tests run",
        (*TURN_STARTS, *STOPS),
        settings={
            "commands": _commands("repository", TEXT),
            "timeout": _seconds(1, 1800),
            "attempts": _seconds(1, 5),
        },
    ),
    "notify": Task(
        "The developer is told when a long turn ends, or Claude is waiting",
        ("UserPromptSubmit", "Stop", "Notification"),
        settings={"after": _seconds(0, 86_400), "desktop": BOOLEAN, "slack": BOOLEAN},
    ),
    "figures": Task("When a session ends, its figures are recorded", ("SessionEnd",)),
}


def check_task(field: str, task: Any) -> None:
    must("a JSON object", lambda value: isinstance(value, dict))(field, task)
    check_name = one_of(TASKS)
    check_name("name", task.get("name"))
    check_object("task", task, {"name": check_name, **TASKS[task["name"]].settings}, optional=())


def task_faults(rule: Json) -> list[PolicyError]:
    task, found = rule["task"], []
    if rule["action"] == "ask" or (rule["action"] == "block" and task["name"] != "gate"):
        found.append(PolicyError("action", 'Only the gate can block. Use "flag".'))
    if rule["enabled"] and task["name"] == "gate" and not task["commands"]:
        message = "The gate has no tests to run. Name a repository's command, or switch it off."
        found.append(PolicyError("commands", message))
    if any(find_secrets(command["run"]) for command in task.get("commands", ())):
        cure = "Keep it in an environment variable on each device."
        message = f"A command holds a secret, which all could read. {cure}"
        found.append(SecretInRule("commands", message))
    return found


def events_of(rule: Json) -> tuple[str, ...]:
    """The events on which a rule has work to do, other than matching."""
    if "task" in rule:
        return TASKS[rule["task"]["name"]].events
    return ("SessionStart",) if "context" in rule else ()


def names_an_owner(repository: str) -> bool:
    """Anyone can call a folder or a fork `shop`, so that name cannot let its programs run."""
    return ("/" in repository or repository == "*") and not repository.startswith("!")


def runs_programs_unnamed(rule: Json) -> bool:
    """Whether it is to run projects' own programs, but does not say exactly whose.

    This is no fault in the rule, because the first release published such rules. Its devices run
    the programs anyway, and later ones do not.
    """
    task = rule.get("task", {})
    if not rule["enabled"] or task.get("name") not in ("format", "lint", "gate"):
        return False
    if task["name"] == "gate":
        return not all(names_an_owner(each["repository"]) for each in task["commands"])
    return not all(map(names_an_owner, split(rule.get("repositories", []))[0] or [""]))
