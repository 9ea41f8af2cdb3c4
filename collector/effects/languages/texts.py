"""Actions that only give a value: a path, a string or a list."""

from __future__ import annotations

import os

from collector.effects.languages import values
from collector.effects.languages.process import ENVIRON, Call
from collector.effects.languages.values import Value, flattened, listed
from collector.effects.text.limits import joined
from collector.effects.text.marks import (
    BELOW,
    CREDENTIAL,
    ENVIRONMENT,
    SOME,
    STAR,
    UNKNOWN,
    as_pattern,
)
from collector.effects.text.variables import LOADING_MODULES


def same(call: Call) -> Value:
    return call.value(0)


def encoded(call: Call) -> Value:
    """All of a value, in another form."""
    return values.whole(call.given)


def members(call: Call) -> Value:
    """A list as it is, or the names in the environment."""
    return values.concealed(call.value(0)) if call.value(0).name == ENVIRON else call.value(0)


def stripped(call: Call) -> str:
    return call.text(0).strip() if len(call.arguments) == 1 else UNKNOWN


def quoted(call: Call) -> str:
    return "'" + call.text(0).replace("'", "'\\''") + "'"


def formatted(call: Call) -> Value:
    return values.filled(call.given)


def words(call: Call) -> Value:
    if len(call.arguments) > 1 and not call.text(1).isspace():
        return values.derived(call.given)
    return listed([Value(word) for word in call.text(0).split()])


def join(call: Call) -> Value:
    """Either order of a list and its separator, or else the parts of a path."""
    first, second = call.value(0), call.value(1)
    if first.items is None and second.items is None:
        return values.below(call.given) if "/" in first.text else values.derived(call.given)
    parts, separator = (first, second) if second.items is None else (second, first)
    return Value(
        joined(separator.text + part for part in flattened([parts]))[len(separator.text) :]
    )


def path(call: Call) -> Value:
    """The parts of a path, of which an absolute one starts afresh."""
    return values.below(call.given)


def appended_path(call: Call) -> str:
    return joined(f"/{part}" for part in flattened(call.given))[1:]


def parent(call: Call) -> str:
    folder, name = os.path.split(call.text(0).rstrip("/"))
    return UNKNOWN if UNKNOWN in name or folder.endswith((STAR, BELOW)) else folder or "."


def expanded(call: Call) -> str:
    first, slash, rest = call.text(0).partition("/")
    return (home(call) if first in ("~", "$HOME", "${HOME}") else first) + slash + rest


def absolute(call: Call) -> str:
    whole = call.run.path(values.below(call.given).text)
    return whole if UNKNOWN in whole else os.path.normpath(whole)


def expanded_absolute(call: Call) -> str:
    is_relative_to_more = len(call.arguments) > 1
    return UNKNOWN if is_relative_to_more else call.run.path(expanded(call))


def home(call: Call) -> str:
    return call.run.scope.get("HOME")


def folder(call: Call) -> str:
    return call.run.scope.folder


def temporary_root(call: Call) -> str:
    return "/tmp"


def temporary(call: Call) -> str:
    return f"/tmp/{SOME}"


def glob(call: Call) -> Value:
    return _found(call, values.below(call.arguments).text)


def shell_glob(call: Call) -> Value:
    return _found(call, expanded(call))


def deep_glob(call: Call) -> Value:
    return _found(call, f"{call.text(0)}/**/{call.text(1)}")


def children(call: Call) -> Value:
    return _found(call, f"{call.text(0)}/*")


def entries(call: Call) -> Value:
    """Names without their folder. Those of another folder must not match files in this one."""
    return _found(call, "*") if call.text(0) in (".", folder(call)) else listed([Value(SOME)])


def _found(call: Call, pattern: str) -> Value:
    paths = as_pattern(pattern.replace("**", BELOW))
    if "choice" in call.process.seen and paths.rpartition("/")[2] in (STAR, BELOW):
        paths = paths[:-1] + SOME  # Code with a condition takes only some of what it lists.
    return listed([Value(paths)])


def environment(call: Call) -> Value:
    return Value(UNKNOWN + ENVIRONMENT + CREDENTIAL * call.process.has_loaded_secrets, ENVIRON)


def variable(call: Call) -> Value:
    if not call.arguments:
        return environment(call)
    value = call.process.item([environment(call), call.value(0)])
    return values.first_known([value, call.value(1, "default")])


def lookup(call: Call) -> Value | None:
    is_environment = call.value(0).name == ENVIRON
    return variable(Call(call.process, call.given[1:])) if is_environment else None


def arguments(call: Call) -> Value:
    return listed([Value(word) for word in call.process.arguments])


def interpreter(call: Call) -> str:
    return call.run.program


def stdin(call: Call) -> str:
    call.process.input = call.process.input or call.run.stdin.rest() or UNKNOWN
    return call.process.input


def module(call: Call) -> Value:
    call.process.has_loaded_secrets |= call.text(0) in LOADING_MODULES
    return Value(name=call.process.language.plain(call.text(0)))
