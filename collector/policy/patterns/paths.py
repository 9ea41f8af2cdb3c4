"""Whether a rule's path patterns cover the paths of an effect."""

from __future__ import annotations

from collector.shell.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
    Names = list[str]


def paths_of(effect: Json) -> list[str]:
    return [effect["path"], *effect.get("also", ())]


def keyword_of(pattern: str) -> str:
    """The longest text that is in everything that the pattern covers, in lower case."""
    plain = pattern.lower().removeprefix("~").replace("[*]", "\0").partition("[")[0]
    pieces = plain.replace("?", "/").replace("*", "/").replace("\0", "*").split("/")
    return max((piece for piece in pieces if piece != "."), key=len, default="")


class _Keywords(dict[str, str]):
    """Hooks cannot afford to import `functools.cache`."""

    def __missing__(self, pattern: str) -> str:
        return self.setdefault(pattern, keyword_of(pattern))


_KEYWORDS = _Keywords()


def covers(clause: Json, effect: Json) -> bool:
    """Whether one of the effect's paths is in the clause's `paths`, and not in its `except`."""
    written = paths_of(effect)
    wanted = _anchored(clause.get("paths", ["**"]), written, effect)
    named = map(_names, written) if wanted else ()
    paths = [path for path in named if any(_covers(pattern, path) for pattern in wanted)]
    if not paths:
        return False
    spared = _anchored(clause.get("except", []), written, effect)
    bases = list(map(_names, (effect["project"], *effect["homes"])))
    return not all(_is_spared(path, spared, bases) for path in paths)


def _anchored(patterns: list[str], paths: list[str], effect: Json) -> list[Names]:
    text = "\n".join(paths).lower()
    anchored = []
    for pattern in patterns:
        if _KEYWORDS[pattern] in text:
            start, slash, rest = pattern.partition("/")
            if start in ("~", "."):
                bases = effect["homes"] if start == "~" else [effect["project"]]
                anchored += [_names(_escaped(base) + slash + rest) for base in bases]
            else:
                anchored.append(_names(f"**/{pattern}" if start else pattern))
    return anchored


def _escaped(path: str) -> str:
    return path.replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")


def _is_spared(path: Names, patterns: list[Names], bases: list[Names]) -> bool:
    """A project that happens to live below `fixtures` is not spared by `fixtures/**`."""
    above = max((len(base) for base in bases if path[: len(base)] == base), default=0)
    inside = ["", *path[above:]]
    return any(_covers(pattern, inside if pattern[0] == "**" else path) for pattern in patterns)


def _names(path: str) -> Names:
    """The names along a path. The root is the empty name."""
    first, *rest = path.lower().split("/")
    return [first, *[name for name in rest if name not in ("", ".")]]


def _covers(pattern: Names, path: Names) -> bool:
    """Match name by name, where `**` stands for any number of names, or none."""
    if pattern[-1] != "**" and not matches(pattern[-1], path[-1]):
        return False
    reached = [0]
    for wanted in pattern:
        if wanted == "**":
            reached = list(range(reached[0], len(path) + 1))
        else:
            reached = [at + 1 for at in reached if at < len(path) and matches(wanted, path[at])]
        if not reached:
            return False
    return reached[-1] == len(path)
