"""Whether one clause of a rule fits one effect."""

from __future__ import annotations

from collector.shell.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# A longer word in a rule, such as `-delete`, is the name of one option.
LONGEST_CLUSTER = len("-xzvf")


def excerpt(clause: Json, effect: Json) -> str | None:
    """The part of the call that the clause fits, or None. Both are of the same kind."""
    kind = effect["kind"]
    if kind in ("command", "prompt"):
        return _search(clause, effect["text"])
    fits = _fits_run if kind == "run" else _fits_push if kind == "push" else _fits_file
    return str(effect["source"]) if fits(clause, effect) else None


def _search(clause: Json, text: str) -> str | None:
    if "regex" in clause:
        import re

        found = re.search(clause["regex"], text)
        return found[0] if found else None
    wanted = _fold(clause["contains"])
    start = _fold(text).find(wanted)
    return text[start : start + len(wanted)] if start >= 0 else None


def _fold(text: str) -> str:
    # The dotted capital I is the one letter whose lower case is longer, which would shift excerpts.
    # Sigma is the one whose lower case depends on what follows it.
    return text.replace("\u0130", "i").lower().replace("\u03c2", "\u03c3")


def _fits_run(clause: Json, effect: Json) -> bool:
    if effect["program"].lower() not in map(str.lower, clause["program"]):
        return False
    given = set(effect["args"])
    for argument in effect["args"]:
        given.update(_spelled_apart(argument))
        if argument.startswith("-"):
            given.add(argument.partition("=")[0])
    words = clause.get("words", [])
    for at, option in enumerate(words[:-1]):
        if len(option) == 2 and option[0] == "-" and option + words[at + 1] in given:
            given.update((option, words[at + 1]))  # `-X POST`, written as `-XPOST`
    return all(
        word in given
        or (
            (len(word) <= LONGEST_CLUSTER or "=" in word) and given.issuperset(_spelled_apart(word))
        )
        for word in words
    )


def _spelled_apart(word: str) -> list[str]:
    """`-rf` as `-r -f`, and `--x=y` as `--x y`."""
    if word.startswith("-") and word[1:].isalnum():
        return ["-" + letter for letter in word[1:]]
    return word.split("=", 1) if word.startswith("-") else [word]


def _fits_push(clause: Json, effect: Json) -> bool:
    if "force" in clause and effect["force"] not in clause["force"]:
        return False
    branch = effect["branch"]
    return "branches" not in clause or any(
        matches(pattern, branch) or matches(branch, pattern) for pattern in clause["branches"]
    )


def _fits_file(clause: Json, effect: Json) -> bool:
    if "zones" in clause and effect["zone"] not in clause["zones"]:
        return False
    for fact in ("recursive", "new_copy"):
        if fact in clause and clause[fact] != effect.get(fact, False):
            return False
    paths = [_names(path) for path in (effect["path"], *effect.get("also", ()))]
    home = effect["home"]
    if "paths" in clause:
        wanted = [_anchor(pattern, home) for pattern in clause["paths"]]
        paths = [path for path in paths if any(_covers(pattern, path) for pattern in wanted)]
    if not paths:
        return False
    spared = [_anchor(pattern, home) for pattern in clause.get("except", ())]
    bases = [_names(effect["project"]), _names(home)]
    return not all(_is_spared(path, spared, bases) for path in paths)


def _is_spared(path: list[str], patterns: list[list[str]], bases: list[list[str]]) -> bool:
    """A project that happens to live below `fixtures` is not spared by `fixtures/**`."""
    above = max((len(base) for base in bases if path[: len(base)] == base), default=0)
    inside = ["", *path[above:]]
    return any(_covers(pattern, inside if pattern[0] == "**" else path) for pattern in patterns)


def _anchor(pattern: str, home: str) -> list[str]:
    if pattern == "~" or pattern.startswith("~/"):
        literal = home.replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")
        return _names(literal + pattern[1:])
    return _names(pattern if pattern.startswith("/") else "**/" + pattern)


def _names(path: str) -> list[str]:
    """The names along a path. The root is the empty name."""
    first, *rest = path.lower().split("/")
    return [first, *[name for name in rest if name not in ("", ".")]]


def _covers(pattern: list[str], path: list[str]) -> bool:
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
