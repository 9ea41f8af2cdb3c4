"""Find the secrets that a command names as such, by the rows of `secret_arguments`."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from collector.redaction.commands.secret_arguments import PASSWORDS, SECRET_STORES, SETTINGS, Row
from collector.redaction.commands.syntax import Word
from collector.redaction.commands.uses import Use
from collector.redaction.secrets import Span, find_secrets

MOST_PROGRAMS = 6  # In one command. Each costs a pass over its arguments.

_ROWS: dict[str, list[tuple[Row, Use]]] = {}
for _use, _rows in ((Use.SECRET, (*SECRET_STORES, *SETTINGS)), (Use.PASSWORD, PASSWORDS)):
    for _row in _rows:
        for _program in _row.programs.split():
            _ROWS.setdefault(_program, []).append((_row, _use))

_NAME = r"(?:pass(?:word|wd|phrase)?|token|secret|(?:api|access|secret|private|auth)[_-]?key)"
_READS_INPUT = re.compile(
    rf"(?i)--?(?:[\w-]{{0,30}}{_NAME}-(?:from-)?(?:stdin|fd)(?:=\w*)?|with-token|with-api-key)"
)
_NAMES_FILE = re.compile(rf"(?i)--?[\w-]{{0,30}}(?:{_NAME}(?:-?file)?|pass(?:in|out))")
_SETS = frozenset("set config configure setenv setx set-env put --arg".split())
_SETTING = re.compile(rf"(?i)(?!-)\S{{0,200}}(?<!by){_NAME}|pypi-token\.\S+")
_PAIR = re.compile(r"[\w.\[\]:/][\w.\[\]:/-]{0,200}=(?=[^=])")
_OPERATORS = re.compile(r"[;&|<>`\n]|\$\(")
_NAME_OF_VALUE = re.compile(r"--[\w-]{1,50}=|-p|\w{1,50}=")
_CLUSTER = re.compile(r"-[A-Za-z0-9]{2,8}")
_STANDARD_INPUT = ("-", "stdin", "/dev/stdin", "fd:0")
_NAMES_SOMETHING = ("--name", "-u", "--user", "-n", "--namespace", "--hostname", "--service")


class Value(NamedTuple):
    """A secret runs from `start` to the end of the argument at `position`."""

    position: int
    start: int
    use: Use
    is_mixed: bool = False


class NamedSecrets(NamedTuple):
    values: list[Value]
    files: list[int]  # The arguments that name a file with a secret in it.
    stdin: Use  # The kind of secret that its input is, if any.


def program_name(word: str) -> str:
    """`/usr/bin/GH.exe` is `gh`, and `vercel@latest` is `vercel`."""
    name = word[-100:].rpartition("/")[2].lower().partition("@")[0]
    bare = name.removesuffix(".exe").removesuffix(".cmd")
    return bare if name in _ROWS else bare.removesuffix("-cli")


def named_secrets(words: list[str]) -> NamedSecrets:
    """Any word may be the program, so that this works behind wrappers that we do not know."""
    values: list[Value] = []
    programs = (
        (at, name)
        for at, word in enumerate(words)
        if (name := program_name(word)) in _ROWS and not (at and words[at - 1] in _NAMES_SOMETHING)
    )
    stdin = Use.NONE
    for at, name in [(0, "*"), *islice(programs, MOST_PROGRAMS)]:
        arguments = words[at + 1 :]
        given = _positions(arguments)
        for row, use in _ROWS[name]:
            if (subcommand := _subcommand_end(row, given)) is not None:
                values += (
                    Value(at + 1 + position, start, use, row.is_mixed)
                    for position, start in _secrets(row, arguments, subcommand)
                )
                is_program = at == 0 or "/" not in words[at] or "bin/" in words[at]
                if row.stdin and (is_program or row.when):
                    stdin = Use.LOGINS if row.stdin == "logins" else use
    files = [at for at in range(1, len(words)) if _NAMES_FILE.fullmatch(words[at - 1])]
    joined = (word.partition("=") for word in words if word.endswith(_STANDARD_INPUT))
    if (
        any(map(_READS_INPUT.fullmatch, words))
        or any(words[at] in _STANDARD_INPUT for at in files)
        or any(equals and _NAMES_FILE.fullmatch(name) for name, equals, _ in joined)
    ):
        stdin = Use.PASSWORD
    return NamedSecrets([*values, *_settings(words)], files, stdin)


def quoted_secret(program: str, before: str, word: Word) -> Span | None:
    """Find a quoted secret that holds shell operators.

    The patterns stop at an operator, so that they never hide a command. We therefore ask them
    whether a plain value in the same place would be a secret.
    """
    if not _OPERATORS.search(word.text):
        return None
    name = word.pieces[0].text if _NAME_OF_VALUE.fullmatch(word.pieces[0].text) else ""
    if not (name or before.startswith("-")):
        return None
    probe = f"{program[-50:]} {before[-50:]} {name}z9z9"
    kinds = [kind for _, end, kind in find_secrets(probe) if end == len(probe)]
    return (len(name), len(word.text), kinds[0]) if kinds else None


def _positions(arguments: list[str]) -> dict[str, int]:
    """The first position of each argument. `-nb` also counts as `-n` and `-b`."""
    given: dict[str, int] = {}
    for at, word in enumerate(arguments):
        letters = [f"-{letter}" for letter in word[1:]] if _CLUSTER.fullmatch(word) else []
        for each in (word.removesuffix("=true"), *letters):
            given.setdefault(each, at)
    return given


def _subcommand_end(row: Row, given: dict[str, int]) -> int | None:
    """Where the row's subcommand ends, or None if the row does not apply."""
    end = 0
    for condition in row.when.split():
        found = [each for each in condition.lstrip("!").split("|") if each in given]
        if bool(found) == condition.startswith("!"):
            return None
        if found and not found[0].startswith("--") and not re.fullmatch("-.", found[0]):
            end = max(end, min(given[each] for each in found) + 1)
    return end


def _secrets(row: Row, arguments: list[str], subcommand: int) -> Iterator[tuple[int, int]]:
    marks = {(name := each.rstrip("=:%,+!")): each[len(name) :] for each in row.options.split()}
    valued = dict.fromkeys(row.valued.split(), "") | marks
    operands, has_options = 0, True
    rest = iter(enumerate(arguments))
    for at, word in rest:
        name, start = _option(word, valued) if has_options else ("", 0)
        if name:
            if not start:
                at, word = (at, "") if valued[name] == "+" else next(rest, (at, ""))
            if name in marks and word and not word.startswith("--", start):
                if marks[name] in ("", "+", "!"):
                    yield at, start
                elif (end := word.find(marks[name], start)) >= 0 and _holds_value(word, start):
                    yield at, end + 1
        elif word == "--":
            has_options = False
        elif at >= subcommand and not (has_options and word.startswith("-")):
            pair = _PAIR.match(word)
            if row.pairs and pair:
                yield at, pair.end()
            elif row.operands is not None and operands >= row.operands:
                yield at, pair.end() if pair else 0
            operands += 1


def _holds_value(word: str, start: int) -> bool:
    """OpenSSL's `pass:text` holds the secret. `env:NAME` and `file:path` only point to it."""
    return not word.startswith(("env:", "file:", "fd:"), start)


def _option(word: str, valued: dict[str, str]) -> tuple[str, int]:
    """The option in `word`, and the offset of its value. That is 0 if the value comes next."""
    if word in valued:
        return word, 0
    name = word.partition(":" if word.startswith("/") else "=")[0]
    if name in valued:
        return name, len(name) + 1
    if word[:3] in valued and word[0] == "-":
        return word[:3], 3
    if word.startswith("-") and not word.startswith("--"):
        for end, letter in enumerate(word[1:4], start=2):
            if valued.get(f"-{letter}", "!") != "!" and (end == 2 or end == len(word)):
                return f"-{letter}", end % len(word)
    return "", 0


def _settings(words: list[str]) -> Iterator[Value]:
    """Find values that a setting's name marks as secret, as in `npm config set authToken X`."""
    is_setting = False
    for at, (name, value) in enumerate(pairwise(words), start=1):
        is_secret = is_setting and name not in ("secret", "token") and _SETTING.fullmatch(name)
        if is_secret and not value.startswith("-"):
            yield Value(at, 0, Use.SECRET, is_mixed=True)
        is_setting |= name in _SETS
