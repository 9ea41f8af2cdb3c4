"""Modifiers, which edit a value or a file's name, as in `$file:t:r` and `*(:h)`."""

import os

from collector.effects.disk.paths import absolute
from collector.effects.scope import Scope
from collector.effects.text.limits import replaced
from collector.effects.text.marks import SOME, UNKNOWN, keep_narrow, origins

LETTERS = tuple("aAceghlPqQrstu")


def modify(value: str, modifiers: str, scope: Scope) -> str:
    """`modifiers` are as written, without the first colon."""
    while modifiers:
        if modifiers.startswith(("s", "gs")):
            value, modifiers = _substitute(value, modifiers)
            continue
        modifier, _, modifiers = modifiers.partition(":")
        letter, count = modifier[:1], modifier[1:]
        if not count:
            value = _apply(value, letter, scope)
        elif letter in ("h", "t") and count.isdecimal() and UNKNOWN not in value:
            names, kept = value.rstrip("/").split("/"), int(count[:4])
            some = "/".join(names[:kept] if letter == "h" else names[-kept:]) or "/"
            value = some if kept else _apply(value, letter, scope)
        else:
            return UNKNOWN + origins(value)
    return value


def _substitute(value: str, modifiers: str) -> tuple[str, str]:
    """Apply `s/old/new/`, and return the modifiers that follow it."""
    is_global, rest = modifiers[0] == "g", modifiers.partition("s")[2]
    old, new, after = [*rest[1:].split(rest[:1] or "/", 2), "", ""][:3]
    if not old or UNKNOWN in value:
        return UNKNOWN + origins(value), ""
    new = new.replace("&", old)
    edited = replaced(value, old, new) if is_global else value.replace(old, new, 1)
    return edited, after.removeprefix(":")


def _apply(value: str, letter: str, scope: Scope) -> str:
    path = value.rstrip("/") or value
    name = os.path.basename(path)
    match letter:
        case "h":
            return value if UNKNOWN in name else os.path.dirname(path) or "."
        case "t":
            return name.replace(UNKNOWN, SOME)
        case "r":
            return keep_narrow(value, value.rpartition(".")[0]) if "." in name else value
        case "e" if "." in name:
            return name.rpartition(".")[2]
        case "e":
            return SOME if UNKNOWN in name else ""
        case "a" | "A" | "P" if UNKNOWN not in value:
            path = absolute(value, scope.folder)
            return os.path.normpath(path) if letter == "a" else scope.disk.probe.resolve(path)
        case "l":
            return value.lower()
        case "u":
            return value.upper()
        case "Q":
            return unquoted(value)
        case "a" | "A" | "P" | "c" | "q":
            return value
    return UNKNOWN + origins(value)


def unquoted(value: str) -> str:
    return value.replace("\\", "").replace("'", "").replace('"', "")
