"""Claude Code's settings files: where they are, their format, and when it would ignore one."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from collector.agents.claude.rules.hook_rules import HOOKS
from collector.agents.installation import Scope, SettingsError
from collector.model import Json
from collector.policy.validators import describe_json_error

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

# One invalid entry under these events makes the client ignore the whole file.
STRICT_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
FIELD_TYPES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "model": (lambda value: isinstance(value, str), "text"),
    "cleanupPeriodDays": (lambda value: type(value) in (int, float), "a number"),
    "permissions": (lambda value: isinstance(value, dict), "an object"),
    "allow": (lambda value: isinstance(value, list), "a list"),
    "matcher": (lambda value: isinstance(value, str), "text"),
    "args": (
        lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
        "a list of text",
    ),
    "timeout": (lambda value: type(value) in (int, float) and value > 0, "a number above 0"),
    "async": (lambda value: isinstance(value, bool), "true or false"),
}


def parse(data: bytes) -> Json:
    """The settings in `data`, if our hooks can be merged into them."""
    try:
        text = data.decode("utf-8-sig")
        settings = json.loads(text, parse_constant=_not_json) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise SettingsError(
            f"it is not valid JSON at {describe_json_error(error)}. "
            "Claude Code ignores such a file, even if the fault is a comment or a trailing comma"
        ) from None
    except UnicodeDecodeError:
        raise SettingsError("it is not saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"it is not valid JSON ({error})") from None
    if not isinstance(settings, dict):
        raise SettingsError("it does not hold a JSON object")
    if not isinstance(settings.get("hooks", {}), dict):
        raise SettingsError('"hooks" is not an object')
    try:  # 1e999 is JSON, but would be written back as Infinity, which is not.
        serialise(settings, like=b"")
    except (ValueError, RecursionError):
        raise SettingsError("it holds a value that is too large to write back") from None
    return settings


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


def serialise(settings: Json, like: bytes) -> bytes:
    """Write `settings` with the indentation, line ends and byte order mark of the file `like`."""
    indented = re.search(rb'\n([ \t]+)"', like)
    indent = indented[1].decode() if indented else 2
    text = json.dumps(settings, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"
    if b"\r\n" in like:
        text = text.replace("\n", "\r\n")
    data = text.encode(errors="backslashreplace")  # A lone surrogate becomes its JSON escape.
    return BOM_UTF8 + data if like.startswith(BOM_UTF8) else data


def faults(settings: Json) -> Iterator[str]:
    """The known faults for which Claude Code silently ignores a whole file, our hooks included."""
    yield from _wrong_types(settings, "", "model", "cleanupPeriodDays", "permissions")
    if isinstance(settings.get("permissions"), dict):
        yield from _wrong_types(settings["permissions"], "permissions.", "allow")
    for event in STRICT_EVENTS:
        groups = settings.get("hooks", {}).get(event, [])
        if not isinstance(groups, list):
            yield f"hooks.{event} is not a list"
            continue
        for index, group in enumerate(groups):
            yield from _group_faults(group, f"hooks.{event}[{index}]")


def _group_faults(group: object, where: str) -> Iterator[str]:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        yield f'{where} has no "hooks" list'
        return
    yield from _wrong_types(group, f"{where}.", "matcher")
    for index, handler in enumerate(group["hooks"]):
        place = f"{where}.hooks[{index}]"
        if not isinstance(handler, dict) or str(handler.get("type")) not in HOOKS:
            yield f'{place} has no "type" that Claude Code knows'
            continue
        for field in sorted({*HOOKS[handler["type"]].required} - {"event"}):
            if not isinstance(handler.get(field), str):
                yield f'{place} has no "{field}"'
        yield from _wrong_types(handler, f"{place}.", "args", "timeout", "async")


def _wrong_types(holder: Json, prefix: str, *fields: str) -> Iterator[str]:
    for field in fields:
        holds, words = FIELD_TYPES[field]
        if field in holder and not holds(holder[field]):
            yield f"{prefix}{field} is not {words}"
