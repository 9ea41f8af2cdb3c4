"""Actions that only return a value: a path, a string or a list."""

import os

from collector.effects.languages import values
from collector.effects.languages.process import ENVIRON, FunctionCall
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


def same(call: FunctionCall) -> Value:
    return call.value(0)


def encoded(call: FunctionCall) -> Value:
    """A conversion such as JSON or base64, which keeps any secret in the value."""
    return values.converted(call.given)


def members(call: FunctionCall) -> Value:
    """`list(x)`. For the environment, that is only the names of the variables."""
    return values.as_tested(call.value(0)) if call.value(0).name == ENVIRON else call.value(0)


def stripped(call: FunctionCall) -> str:
    return call.text(0).strip() if len(call.arguments) == 1 else UNKNOWN


def quoted(call: FunctionCall) -> str:
    return "'" + call.text(0).replace("'", "'\\''") + "'"


def formatted(call: FunctionCall) -> Value:
    return values.filled(call.given)


def words(call: FunctionCall) -> Value:
    if len(call.arguments) > 1 and not call.text(1).isspace():
        return values.derived(call.given)
    return listed([Value(word) for word in call.text(0).split()])


def join(call: FunctionCall) -> Value:
    """Join a list by a separator, which may come in either order, or join the parts of a path."""
    first, second = call.value(0), call.value(1)
    if first.items is None and second.items is None:
        return values.below(call.given) if "/" in first.text else values.derived(call.given)
    parts, separator = (first, second) if second.items is None else (second, first)
    text = joined(separator.text + part for part in flattened([parts]))
    return Value(text.removeprefix(separator.text))


def path(call: FunctionCall) -> Value:
    """Join the parts of a path. An absolute part discards those before it."""
    return values.below(call.given)


def appended_path(call: FunctionCall) -> str:
    return joined(f"/{part}" for part in flattened(call.given))[1:]


def parent(call: FunctionCall) -> str:
    folder, name = os.path.split(call.text(0).rstrip("/"))
    return UNKNOWN if UNKNOWN in name or folder.endswith((STAR, BELOW)) else folder or "."


def expanded(call: FunctionCall) -> str:
    first, slash, rest = call.text(0).partition("/")
    return (home(call) if first in ("~", "$HOME", "${HOME}") else first) + slash + rest


def absolute(call: FunctionCall) -> str:
    whole = call.run.path(values.below(call.given).text)
    return whole if UNKNOWN in whole else os.path.normpath(whole)


def expanded_absolute(call: FunctionCall) -> str:
    is_relative_to_more = len(call.arguments) > 1
    return UNKNOWN if is_relative_to_more else call.run.path(expanded(call))


def home(call: FunctionCall) -> str:
    return call.run.scope.get("HOME")


def folder(call: FunctionCall) -> str:
    return call.run.scope.folder


def temporary_root(call: FunctionCall) -> str:
    return "/tmp"


def temporary(call: FunctionCall) -> str:
    return f"/tmp/{SOME}"


def glob(call: FunctionCall) -> Value:
    return _found(call, values.below(call.arguments).text)


def shell_glob(call: FunctionCall) -> Value:
    return _found(call, expanded(call))


def deep_glob(call: FunctionCall) -> Value:
    return _found(call, f"{call.text(0)}/**/{call.text(1)}")


def children(call: FunctionCall) -> Value:
    return _found(call, f"{call.text(0)}/*")


def entries(call: FunctionCall) -> Value:
    """List bare names. For another folder they are unknown, or they would match this one's."""
    return _found(call, "*") if call.text(0) in (".", folder(call)) else listed([Value(SOME)])


def _found(call: FunctionCall, pattern: str) -> Value:
    paths = as_pattern(pattern.replace("**", BELOW))
    if "choice" in call.process.seen and paths.rpartition("/")[2] in (STAR, BELOW):
        paths = paths[:-1] + SOME  # Code with a condition takes only some of what it lists.
    return listed([Value(paths)])


def environment(call: FunctionCall) -> Value:
    secrets = CREDENTIAL if call.process.has_loaded_secrets else ""
    return Value(UNKNOWN + ENVIRONMENT + secrets, ENVIRON)


def variable(call: FunctionCall) -> Value:
    if not call.arguments:
        return environment(call)
    value = call.process.item([environment(call), call.value(0)])
    return values.first_known([value, call.value(1, "default")])


def lookup(call: FunctionCall) -> Value | None:
    is_environment = call.value(0).name == ENVIRON
    return variable(FunctionCall(call.process, call.given[1:])) if is_environment else None


def arguments(call: FunctionCall) -> Value:
    return listed([Value(word) for word in call.process.arguments])


def interpreter(call: FunctionCall) -> str:
    return call.run.program


def stdin(call: FunctionCall) -> str:
    call.process.input = call.process.input or call.run.stdin.rest() or UNKNOWN
    return call.process.input


def module(call: FunctionCall) -> Value:
    call.process.has_loaded_secrets |= call.text(0) in LOADING_MODULES
    return Value(name=call.process.language.plain(call.text(0)))
