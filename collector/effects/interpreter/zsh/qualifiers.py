"""Glob qualifiers, which choose among a pattern's matches, as in `*(.m+7)`, and can run code."""

from __future__ import annotations

import re
from itertools import takewhile

from collector.effects.disk.paths import absolute
from collector.effects.interpreter.zsh.modifiers import modify
from collector.effects.interpreter.zsh.parameters import some_of
from collector.effects.scope import Scope
from collector.effects.text.limits import bounded
from collector.effects.text.marks import WILDCARDS, as_pattern, has_mark
from collector.shell.parser import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.interpreter.expansion import Expander

QUALIFIER = re.compile(
    r"""
    (?P<runs>[oO]?e)(?P<code>\(.*?\)|\[.*?\]|\{.*\}|<.*?>|(?P<mark>.).*?(?P=mark))
    | [oO]?\+(?P<function>\w+)
    | P(?P<edge>.)(?P<word>.*?)(?P=edge)
    | :(?P<modifiers>.*)
    | (?P<broad>[-./^,DFGMNTUnrw]|[oO][nLlamcdN])  # These leave nearly everything in.
    | [@=p*xAIERWXsSt] | %[bc]? | \[[^]]*\]
    | (?:[amc][Mwhmsd]?|L[kKmMpPgGtT]?|[dlugY])[-+]?\d+ | f[-+=]?[0-7?]+
    | [ugf](?P<quote>\W).*?(?P=quote)
    """,
    re.VERBOSE | re.DOTALL,
)


def qualify(expander: Expander, patterns: list[str], written: str, scope: Scope) -> list[str]:
    """Expand `pattern(written)` both as qualifiers and, in case those are off, as a group."""
    as_group = [pattern + as_pattern(written) for pattern in patterns]
    qualifiers = _read(written.removeprefix("#q"))
    if qualifiers is None:
        return as_group
    letters = {each[0] for each in qualifiers}
    if "D" in letters:
        patterns = [*patterns, *filter(None, map(_hidden, patterns))]
    wanted = takewhile(lambda each: each[0] != "^", qualifiers)  # The rest only leave some out.
    if not all(each["broad"] or each["modifiers"] or each["word"] for each in wanted):
        patterns = list(map(some_of, patterns))
    for each in qualifiers:
        if code := each["function"] or (each["code"] or "")[1:-1]:
            patterns = bounded(new for old in patterns for new in _run(expander, code, old, scope))
        elif each["modifiers"]:
            patterns = bounded(modify(pattern, each["modifiers"], scope) for pattern in patterns)
    words = [each["word"] for each in qualifiers if each["word"]]
    is_there = scope.disk.probe.exists
    return words + patterns + [path for path in as_group if is_there(absolute(path, scope.folder))]


def _read(written: str) -> list[re.Match[str]] | None:
    qualifiers, at = [], 0
    while found := QUALIFIER.match(written, at):
        qualifiers.append(found)
        at = found.end()
    return qualifiers if at == len(written) else None


def _hidden(pattern: str) -> str:
    """The pattern for the names with a leading dot that `D` lets a wildcard match."""
    folder, slash, name = pattern.rpartition("/")
    return f"{folder}{slash}.{name}" if has_mark(name[:1], WILDCARDS) else ""


def _run(expander: Expander, code: str, path: str, scope: Scope) -> list[str]:
    """The code finds each match in REPLY, and may put other names there or in `reply`."""
    inner = Scope(scope)
    inner.assign("REPLY", path)
    expander.run_in_place(parse(code, is_zsh=True), inner)
    return inner.variables.get("reply") or inner.items("REPLY")
