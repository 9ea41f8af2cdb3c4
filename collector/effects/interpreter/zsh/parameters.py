"""Parameters in zsh: whole arrays, subscripts that count from 1, flags and modifiers."""

from __future__ import annotations

from collector.effects.disk.paths import absolute, with_home
from collector.effects.interpreter.zsh.modifiers import LETTERS, modify, unquoted
from collector.effects.scope import Scope
from collector.effects.text.limits import bounded, joined
from collector.effects.text.marks import (
    MARKS,
    ONE,
    SOME,
    STAR,
    UNKNOWN,
    WILDCARDS,
    as_pattern,
    has_mark,
    origins,
)
from collector.shell.escapes import unescape
from collector.shell.syntax import Substitution, Text, ZshParameter
from collector.shell.zsh_words import SEPARATOR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.interpreter.expansion import Expander

SPLITTING = frozenset("fsz0=Z")
FILTERS = (":#", ":|", ":*")  # These drop some elements. We assume that all of them stay.
# On a Mac, a path in one of these often has a blank in it.
FOLDERS_WITH_BLANKS = ("/Library/", "/Volumes/", "/Applications/")


class Flags:
    """The letters of `${(fs:,:)=name}`, each with the first argument that it has."""

    def __init__(self, written: str) -> None:
        pieces = written.split(SEPARATOR)
        self.letters = "".join(pieces[::2])
        pairs = zip(pieces[::2], pieces[1::2], strict=False)
        self.arguments = {before[-1]: argument for before, argument in pairs if before}

    def has(self, letters: str) -> bool:
        return any(letter in self.letters for letter in letters)


def expand(expander: Expander, parameter: ZshParameter, scope: Scope) -> list[str]:
    """The parameter's values. Each is one word, because zsh does not split them."""
    flags, values = Flags(parameter.flags), _values(expander, parameter, scope)
    if parameter.quoted:
        return values
    return bounded(word for value in values for word in _words(value, flags, scope))


def _values(expander: Expander, parameter: ZshParameter, scope: Scope) -> list[str]:
    flags, index = Flags(parameter.flags), expander.text(parameter.index, scope)
    values = _subject(expander, parameter, index, scope)
    if flags.has("P"):  # The value is the name of another parameter.
        values = [item for name in values for item in _whole(expander, name, scope)]
    values = _operate(expander, parameter, values, scope)
    if parameter.flags.endswith(("#", "+")) or flags.has("t"):  # A length, a test or a type.
        return [SOME]
    values = _transform(expander, _reshape(values, flags), flags, scope)
    keeps_apart = "@" in (index, parameter.name) or flags.has("@") or SPLITTING & {*flags.letters}
    return values if keeps_apart or not parameter.quoted else [joined(_between(" ", values))]


def _whole(expander: Expander, name: str, scope: Scope) -> list[str]:
    name = "@" if name == "argv" else name
    return expander.look_up(name, "" if name.isdigit() else "@", scope)


def _subject(expander: Expander, parameter: ZshParameter, index: str, scope: Scope) -> list[str]:
    name = parameter.name
    if name == "mapfile" and index:  # `$mapfile[path]` reads the file.
        path = absolute(index, scope.folder)
        expander.findings.files("read", f"$mapfile[{index}]", [path], scope.disk)
        return [scope.disk.contents(path)]
    if name == "commands" and index:
        return [f"/usr/bin/{index}"]
    if index and scope.is_set(element := f"{name}[{index}]"):  # The script set this element.
        return scope.items(element)
    if name:
        values = _whole(expander, name, scope)
    elif parameter.inner and isinstance(parameter.inner[0], ZshParameter):
        values = _values(expander, parameter.inner[0], scope)
    elif len(parameter.inner) == 1:
        values = expander.values(parameter.inner[0], scope)
        if isinstance(parameter.inner[0], Substitution) and not parameter.quoted and index:
            values = " ".join(values).split()
    else:
        values = [expander.text(parameter.inner, scope)]
    is_array = len(values) != 1 or name in expander.arrays or name in ("@", "*", "argv")
    is_array |= any(_splits(part) for part in parameter.inner)
    return _subscript(values, index, is_array) if index else values


def _splits(part: object) -> bool:
    return isinstance(part, ZshParameter) and not SPLITTING.isdisjoint(Flags(part.flags).letters)


def _subscript(values: list[str], index: str, is_array: bool) -> list[str]:
    if index in ("@", "*", SOME):
        return values
    text = "".join(values)
    bounds = [bound.strip() for bound in index.split(",")]
    if has_mark(text, UNKNOWN) or not all(bound.removeprefix("-").isdecimal() for bound in bounds):
        return [UNKNOWN + origins(text)]
    if has_mark(text, WILDCARDS):  # It could be any one of the glob's matches.
        return list(map(some_of, values))
    first, last = int(bounds[0][:9]), int(bounds[-1][:9])
    chosen = slice(first - 1 if first > 0 else first, (last + 1 or None) if last < 0 else last)
    return values[chosen] if is_array else [text[chosen]]


def some_of(pattern: str) -> str:
    """A pattern that matches the same files, but does not stand for all that a folder holds."""
    folder, slash, name = pattern.rpartition("/")
    return f"{folder}{slash}{ONE}{STAR}" if name == STAR else pattern


def _operate(
    expander: Expander, parameter: ZshParameter, values: list[str], scope: Scope
) -> list[str]:
    operator, first = parameter.operator, parameter.argument[:1]
    has_modifiers = any(isinstance(part, Text) and part.value.startswith(LETTERS) for part in first)
    if operator == ":" and has_modifiers:
        modifiers = expander.text(parameter.argument, scope)
        return bounded(modify(value, modifiers, scope) for value in values)
    if operator in FILTERS:
        expander.text(parameter.argument, scope)
        return values
    if operator == "::=":
        scope.assign(parameter.name, expander.text(parameter.argument, scope))
        return scope.items(parameter.name)
    return expander.operate(parameter, values, scope)


def _between(separator: str, values: list[str]) -> list[str]:
    return [piece for value in values for piece in (separator, value)][1:]


def _reshape(values: list[str], flags: Flags) -> list[str]:
    """Join the values, and then split them, as the flags say."""
    if flags.has("jF"):
        values = [joined(_between(flags.arguments.get("j", "\n"), values))]
    separators = {"f": "\n", "0": "\0", "s": flags.arguments.get("s", "")}
    for flag, separator in separators.items():
        if flags.has(flag):
            split = (value.split(separator) if separator else list(value) for value in values)
            values = [piece for pieces in split for piece in pieces]
    if flags.has("z=Z"):
        values = [word for value in values for word in value.split()]
    return values[::-1] if flags.has("O") and flags.has("a") else values


def _transform(expander: Expander, values: list[str], flags: Flags, scope: Scope) -> list[str]:
    if flags.has("lr") or flags.has("#"):  # Padding, and characters by their codes.
        return [UNKNOWN + origins(value) for value in values]
    changes = {"L": str.lower, "U": str.upper, "C": str.title, "Q": unquoted, "g": unescape}
    for flag, change in changes.items():
        if flags.has(flag):
            values = list(map(change, values))
    if flags.has("%"):
        values = [_prompt_expanded(value, scope) for value in values]
    if flags.has("e"):
        values = [_evaluated(expander, value, scope) for value in values]
    return values


def _prompt_expanded(text: str, scope: Scope) -> str:
    for escape in ("%/", "%d", "%~"):
        text = text.replace(escape, scope.folder)
    text = text.replace("%n", scope.get("USER"))
    return UNKNOWN + origins(text) if "%" in text else text


def _evaluated(expander: Expander, value: str, scope: Scope) -> str:
    """With the `e` flag, the value is expanded once more, as the body of a here-document is."""
    from collector.shell.zsh import ZshParser

    return expander.text(ZshParser(value, 0).interpolated(""), scope)


def _words(value: str, flags: Flags, scope: Scope) -> list[str]:
    """The words that an unquoted value gives."""
    if flags.has("~"):
        value = with_home(as_pattern(value), scope.get("HOME"))
    words = value.split()
    return words if not value or (len(words) > 1 and not _is_one_path(value, scope)) else [value]


def _is_one_path(value: str, scope: Scope) -> bool:
    """Whether a value with blanks is one path, and not a list that bash would have split."""
    if " /" in value or "\n" in value:
        return False
    if any(folder in value for folder in FOLDERS_WITH_BLANKS):
        return True
    return not has_mark(value, MARKS) and scope.disk.probe.exists(absolute(value, scope.folder))


def is_distributed(part: object) -> bool:
    """Whether each of its values is joined to the rest of the word, as in `${^names}.txt`."""
    return isinstance(part, ZshParameter) and Flags(part.flags).has("^")
