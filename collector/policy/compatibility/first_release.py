"""The policy for devices of Hookwatch 0.1, which drop any rule that goes beyond their format.

`FORMAT` describes code that is already installed, so it never changes.
"""

from typing import Any

from collector.agents.claude.settings.hook_rules import CHECKS
from collector.policy.compatibility.formats import Format, Shape
from collector.policy.compatibility.newer_policies import Understood, runs_code, understood
from collector.policy.patterns import split
from collector.policy.schema import DESCRIPTIVE, NAME, TIME
from collector.policy.validators import (
    ANY_TEXT,
    BOOLEAN,
    TEXT,
    TEXTS,
    Check,
    list_of,
    must,
    object_of,
    one_of,
    passes,
    shaped,
    text,
)

Json = dict[str, Any]

NEXT_RELEASE = "0.2.0"  # From this one on, a device adapts a newer policy for itself.
_STRICTEST = {"v": 1, "on_failure": "block"}
_ANY_NAME = "*[a-z0-9]*"  # It refuses a name that has no letter or digit.


def adapted(policy: Json, earlier: Understood) -> Understood:
    """What such a device is sent in place of `policy`, if it was last sent `earlier`."""
    # It refuses a whole policy for one of these, and would then never get another rule.
    settings: Json = {
        name: value
        for name, value in _STRICTEST.items()
        if not passes(FORMAT.settings.checks[name], policy[name])
    }
    # It loses nothing without a description, so that is not counted against it.
    needless = DESCRIPTIVE - FORMAT.rule.checks.keys()
    rules = [{key: rule[key] for key in rule if key not in needless} for rule in policy["rules"]]
    readable = [_without_negations(rule) for rule in rules]
    changed = [
        old["id"] for old, new in zip(rules, readable, strict=True) if new != old and old["enabled"]
    ]
    wanted, left_out = split(policy["production"])
    if left_out and not wanted:
        settings["production"] = [_ANY_NAME, *policy["production"]]
    result = understood(
        policy | settings | {"rules": list(filter(None, readable))}, earlier, FORMAT
    )
    return result._replace(unknown=list(dict.fromkeys(result.unknown + changed)))


def _without_negations(rule: Json) -> Json | None:
    """It reads `!acme/shop` as a name that nothing has, so it is sent a rule that covers more.

    A rule that runs code must not cover more, and is left out if it would.
    """
    readable = _widened(rule, ("repositories", "teams"))
    if runs_code(rule):
        return readable if readable.keys() == rule.keys() else None
    if "when" in rule:
        readable["when"] = [_widened(clause, ("hosts", "branches")) for clause in rule["when"]]
    if "unless" in rule:
        readable["unless"] = {
            kind: [] if kind in ("hosts", "branches") and split(items)[1] else items
            for kind, items in rule["unless"].items()
        }
    if readable.keys() != rule.keys() or readable.get("when") != rule.get("when"):
        readable.pop("deny", None)  # Its entries take no exclusion, so they must not cover more.
    return readable


def _widened(holder: Json, keys: tuple[str, ...]) -> Json:
    widened = dict(holder)
    for key in keys:
        wanted, left_out = split(holder.get(key, []))
        if left_out:
            del widened[key]
            widened |= {key: wanted} if wanted else {}
    return widened


def _word(choices: str) -> Check:
    return one_of(choices.split())


def _words(choices: str) -> Check:
    return list_of(_word(choices))


def _number(least: int, most: float = float("inf")) -> Check:
    return must("in range", lambda value: type(value) is int and least <= value <= most)


def _clause(checks: dict[str, Check], *required: str) -> Shape:
    return Shape(checks | {"at_most": _ACTION}, required)


def _task(**settings: Check) -> Shape:
    return Shape(settings, required=settings.keys())


def _commands(subject: str) -> Check:
    return list_of(object_of({subject: TEXT, "run": TEXT}, (subject, "run")), may_be_empty=True)


def _hook(fields: str) -> Shape:
    names = f"matcher if timeout statusMessage {fields}".split()
    return Shape({"event": _word(_EVENTS)} | {name: CHECKS[name] for name in names})


_EVENTS = """PreToolUse PreSkillShellCommand PermissionRequest PermissionDenied PostToolUse
    PostToolUseFailure PostToolBatch UserPromptSubmit UserPromptExpansion Stop StopFailure Interrupt
    SubagentStart SubagentStop TaskCreated TaskCompleted TeammateIdle Setup SessionStart SessionEnd
    PreCompact PostCompact PreModelSwitch PostModelSwitch ConfigChange Elicitation ElicitationResult
    InstructionsLoaded CwdChanged FileChanged DirectoryAdded Notification MessageDisplay
    WorktreeCreate WorktreeRemove"""
_OPERATIONS = """erase-disk fork-bomb shut-down wreck-system discard-work discard-history
    use-database drop-data delete-all-rows update-all-rows reset-database write-data migrate deploy
    teardown disrupt remove-containers run-download remote-shell show-credential send-credential
    send-environment hooks-off change-claude stop-hookwatch"""
_ACTION = _word("flag ask block")
_NAMES = list_of(NAME, may_be_empty=True)
_SOME_TEXTS = list_of(TEXT)
_SEARCH = {"regex": TEXT, "contains": TEXT}
_PATHS = {"paths": _SOME_TEXTS, "except": TEXTS}
_FILE = _PATHS | {
    "zones": _words("project project-root temp home outside unknown"),
    "recursive": BOOLEAN,
    "exists": BOOLEAN,
}
_RUN = {"program": list_of(shaped("a name", r"[^\s/]+")), "words": TEXTS}
_TOOLS = _task(commands=_commands("files"), timeout=_number(1, 120))

FORMAT = Format(
    settings=Shape(
        {
            "v": _number(1, 1),
            "version": _number(0),
            "on_failure": _word("block allow"),
            "production": _NAMES,
            "approval": BOOLEAN,
            "profile": _word("lite full"),
            "capture": _word("metadata commands prompts outputs"),
        },
        required=("v", "version", "on_failure", "production"),
    ),
    rule=Shape(
        {
            "id": shaped("an id", r"[a-z0-9][a-z0-9_-]{0,63}"),
            "severity": _word("low medium high critical"),
            "action": _ACTION,
            "safer": ANY_TEXT,
            "context": text("short", lambda value: value.strip() and len(value) <= 10_000),
            "deny": lambda field, value: (BOOLEAN if type(value) is bool else TEXTS)(field, value),
            "examples": object_of({"match": TEXTS, "pass": TEXTS}),
            **dict.fromkeys(("title", "reason"), TEXT),
            **dict.fromkeys(("enabled", "monitor"), BOOLEAN),
            **dict.fromkeys(("tags", "tuned"), TEXTS),
            **dict.fromkeys(("teams", "repositories"), _NAMES),
            **dict.fromkeys(("from", "until"), TIME),
        }
    ),
    unless=Shape(
        dict.fromkeys(("paths", "hosts", "branches"), TEXTS)
        | {"runs": list_of(object_of(_RUN, required=["program"]), may_be_empty=True)}
    ),
    clauses={
        "command": _clause(_SEARCH),
        "prompt": _clause(_SEARCH),
        "content": _clause(_SEARCH | _PATHS),
        "run": _clause(_RUN, "program"),
        "read": _clause(_FILE | {"how": _words("show load")}),
        "write": _clause(_FILE | {"how": _words("replace change create")}),
        "delete": _clause(_FILE | {"how": _words("remove move")}),
        "chmod": _clause(_FILE | {"how": _words("adjust open close own")}),
        "list": _clause(_FILE | {"how": _words("show")}),
        "push": _clause({"how": _words("plain lease force delete"), "branches": _SOME_TEXTS}),
        "connect": _clause({"hosts": _SOME_TEXTS}),
        "tool": _clause({"names": list_of(shaped("a name", r"[\w.*-]+"))}, "names"),
        "operation": _clause(
            {
                "names": _words(_OPERATIONS),
                "hosts": _SOME_TEXTS,
                "production": BOOLEAN,
                "except": _NAMES,
            },
            "names",
        ),
        "secret": _clause(
            _PATHS | {"how": _words("prompt write long loose commit unchecked")}, "how"
        ),
        "loop": _clause({"how": _words("failing blocked"), "times": _number(2)}, "times"),
    },
    tasks={
        **dict.fromkeys(("mask", "injection", "scan", "figures"), _task()),
        **dict.fromkeys(("format", "lint"), _TOOLS),
        "repository": _task(pull_requests=BOOLEAN),
        "gate": _task(
            commands=_commands("repository"), timeout=_number(1, 1800), attempts=_number(1, 5)
        ),
        "notify": _task(after=_number(0, 86_400), desktop=BOOLEAN, slack=BOOLEAN),
    },
    hooks={
        **dict.fromkeys(("prompt", "agent"), _hook("prompt model")),
        "command": _hook("command args async asyncRewake onFailure"),
        "http": _hook("url headers allowedEnvVars onFailure"),
        "mcp_tool": _hook("server tool input onFailure"),
    },
)
