"""Patterns in zsh: `(a|b)`, `**/`, and the operators of its EXTENDED_GLOB option.

An agent may turn glob qualifiers and extended globs off, but a command can turn them on again.
"""

from __future__ import annotations

from collector.effects.interpreter.zsh.parameters import is_distributed
from collector.effects.scope import Scope
from collector.effects.text.limits import bounded
from collector.effects.text.marks import BELOW, STAR
from collector.shell import ShellError
from collector.shell.braces import MAX_WORDS, TOO_MANY
from collector.shell.syntax import Group, Part, Text, Word, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.interpreter.expansion import Expander


def expand(expander: Expander, word: Word, scope: Scope) -> list[str]:
    """Expand a word that has no braces left."""
    last = word[-1] if word else None
    if isinstance(last, Group) and len(last.alternatives) == 1 and len(word) > 1:
        from collector.effects.interpreter.zsh.qualifiers import qualify  # It needs the slow `re`.

        written = expander.text(_spelled_out(last.parts), scope)
        patterns = expand(expander, word[:-1], scope)
        return qualify(expander, patterns, written, scope)
    words = _alternatives(expander, word, scope)
    fields = (field for each in words for field in expander.split(_extended(each, scope), scope))
    return bounded(pattern for field in fields for pattern in _recursive(field))


def _spelled_out(parts: Word) -> Word:
    """Among qualifiers, inner parentheses are delimiters, as in `e('code')`."""
    spelled: Word = []
    for part in parts:
        if isinstance(part, Group):
            spelled += [Text("(", True), *_spelled_out(part.parts), Text(")", True)]
        else:
            spelled.append(part)
    return spelled


def _alternatives(expander: Expander, word: Word, scope: Scope) -> list[Word]:
    words: list[Word] = [[]]
    for part in word:
        endings = _choices(expander, part, scope)
        if len(words) * len(endings) > MAX_WORDS:
            raise ShellError(TOO_MANY)
        words = [start + ending for start in words for ending in endings]
    return list(map(joined, words))


def _choices(expander: Expander, part: Part, scope: Scope) -> list[Word]:
    if is_distributed(part):
        return [[Text(value, True)] for value in expander.values(part, scope)]
    if not isinstance(part, Group):
        return [[part]]
    match part.parts:
        case [Text(value=flags, quoted=False)] if flags.startswith("#"):  # As in `(#i)`.
            if "i" in flags or "l" in flags:
                scope.disk.glob_options.add("nocaseglob")
            return [[]]
    return [word for each in part.alternatives for word in _alternatives(expander, each, scope)]


def _extended(word: Word, scope: Scope) -> Word:
    """Turn `^x`, `*~x` and `x#` into `*`, because each can still match most names."""
    is_on = "extendedglob" in scope.disk.glob_options
    parts: Word = []
    for part in word:
        if not isinstance(part, Text) or part.quoted or not (is_on or _is_extended(part.value)):
            parts.append(part)
            continue
        text, tilde, _ = part.value[1:].partition("~")
        names = (part.value[:1] + text).split("/")
        names = [name.partition("^")[0] + "*" if "^" in name else name for name in names]
        parts.append(Text("/".join(names).replace("##", "*").replace("#", "*"), False))
        if tilde:
            break
    return parts


def _is_extended(text: str) -> bool:
    """Whether it must be an extended glob. A final `*~` only matches an editor's backups."""
    return "/^" in text or bool(text.partition("*~")[2].strip("*"))


def _recursive(pattern: str) -> list[str]:
    """`**/` is any number of folders. The pattern without it is returned too."""
    names = pattern.split("/")
    deep = [BELOW if name in (STAR * 2, STAR * 3) else name for name in names[:-1]]
    if deep == names[:-1]:
        return [pattern]
    last = names[-1] or STAR
    shallow = [name for name in deep if name != BELOW]
    return ["/".join([*deep, last]), "/".join([*shallow, last])]
