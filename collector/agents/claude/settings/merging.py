"""Add our entries to a person's settings, or take them out, without touching theirs."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from collector import LAUNCHER_NAME
from collector.agents.claude.rules.hook_rules import is_marked
from collector.agents.installation import PYTHON_OPTIONS, ROLES, SettingsError
from collector.model import Json

# A deny entry is only text and can carry no mark, so those that we added are listed under this key.
OUR_KEY = "hookwatch"
# One of our scripts, which is a whole hook even in an entry that has lost its `args`.
_SCRIPT = re.compile(rf"/.*/\.hookwatch/bin'?/(?:{'|'.join(ROLES)})")


def is_ours(handler: object) -> bool:
    """An entry for another home is ours too. Copied from elsewhere, it would block every call."""
    if not isinstance(handler, dict):
        return False
    if is_marked(handler) or _SCRIPT.fullmatch(str(handler.get("command"))):
        return True
    arguments = handler.get("args")
    # Naming the launcher is not enough: a hook of theirs may copy it, or take its checksum.
    return isinstance(arguments, list) and any(
        str(argument).endswith(f"/{LAUNCHER_NAME}")
        and (tuple(arguments[:at]) == PYTHON_OPTIONS or following in ROLES)
        for at, (argument, following) in enumerate(pairwise([*arguments, ""]))
    )


def handlers_of(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def our_hooks(settings: Json) -> Json:
    """Our entries alone, in the shape that the compiler gives."""
    found: Json = {}
    for event, groups in settings.get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else []:
            if ours := [handler for handler in handlers_of(group) if is_ours(handler)]:
                found.setdefault(event, []).append({**group, "hooks": ours})
    return found


def _set_or_drop(holder: Json, key: str, value: Json | list[Any]) -> Json:
    """A copy in which `key` has this value, or is missing if the value is empty."""
    return {name: each for name, each in {**holder, key: value}.items() if name != key or value}


def _without_hooks(settings: Json) -> Json:
    for event in our_hooks(settings):
        groups = []
        for group in settings["hooks"][event]:
            theirs = [handler for handler in handlers_of(group) if not is_ours(handler)]
            if len(theirs) == len(handlers_of(group)):
                groups.append(group)
            elif theirs:
                groups.append({**group, "hooks": theirs})
        settings = _set_or_drop(settings, "hooks", _set_or_drop(settings["hooks"], event, groups))
    return settings


def _deny_list(settings: Json, key: str) -> list[Any]:
    holder = settings.get(key)
    entries = holder.get("deny") if isinstance(holder, dict) else None
    return entries if isinstance(entries, list) else []


def _without_deny(settings: Json) -> Json:
    if not (ours := _deny_list(settings, OUR_KEY)):
        return settings
    result = {key: value for key, value in settings.items() if key != OUR_KEY}
    if present := _deny_list(settings, "permissions"):
        theirs = [entry for entry in present if entry not in ours]
        permissions = _set_or_drop(result["permissions"], "deny", theirs)
        result = _set_or_drop(result, "permissions", permissions)
    return result


def without_ours(settings: Json) -> Json:
    """Remove our entries, and the containers that held nothing else."""
    return _without_deny(_without_hooks(settings))


def with_ours(settings: Json, hooks: Json, deny: Sequence[str] = ()) -> Json:
    bare = without_ours(settings)
    merged = dict(bare.get("hooks", {}))
    for event, groups in hooks.items():
        theirs = merged.get(event, [])
        if not isinstance(theirs, list):
            raise SettingsError(f'"hooks.{event}" is not a list')
        merged[event] = [*theirs, *groups]
    result = {**bare, "hooks": merged} if merged else bare
    # An entry that they already have stays theirs, so that uninstalling leaves it.
    if added := [entry for entry in deny if entry not in _deny_list(bare, "permissions")]:
        permissions = bare.get("permissions", {})
        if not isinstance(permissions, dict) or not isinstance(permissions.get("deny", []), list):
            raise SettingsError('"permissions.deny" is not a list')
        if OUR_KEY in bare:
            raise SettingsError(f'its "{OUR_KEY}" key is not ours')
        permissions = {**permissions, "deny": [*permissions.get("deny", []), *added]}
        result = {**result, "permissions": permissions, OUR_KEY: {"v": 1, "deny": added}}
    # Their keys stay in the order in which they were.
    return {key: result[key] for key in {**settings, **result} if key in result}


def holds_ours(settings: Json, hooks: Json, deny: Sequence[str] = ()) -> bool:
    """Whether our entries are exactly these, wherever they stand among theirs."""
    present = _deny_list(settings, "permissions")
    return (
        our_hooks(settings) == hooks
        and all(entry in present for entry in deny)
        and all(entry in deny for entry in _deny_list(settings, OUR_KEY))
    )


def holds_any_of(settings: Json, hooks: list[Json]) -> bool:
    """Whether our hooks are one of these sets, and none of our deny entries has gone."""
    return any(holds_ours(settings, each, _deny_list(settings, OUR_KEY)) for each in hooks)


def without_empty(settings: Json) -> Json:
    """Drop empty containers before two files are compared. Removing our entries drops them too."""
    for key in ("hooks", "permissions"):
        if isinstance(held := settings.get(key), dict):
            settings = _set_or_drop(settings, key, {k: v for k, v in held.items() if v != []})
    return settings
