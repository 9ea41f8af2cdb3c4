"""Whether one clause of a rule fits one effect."""

from __future__ import annotations

from collector.effects.targets import host_of
from collector.policy.names import is_listed
from collector.policy.paths import covers
from collector.shell.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# A longer word in a rule, such as `-delete`, is the name of one option.
LONGEST_CLUSTER = len("-xzvf")


def excerpt(clause: Json, effect: Json, production: list[str]) -> str | None:
    """The part of the call that the clause fits, or None. Both are of the same kind."""
    if "how" in clause and effect["how"] not in clause["how"]:
        return None
    match effect["kind"]:
        case "command" | "prompt":
            return _search(clause, effect["text"])
        case "content":
            return _search(clause, effect["text"]) if covers(clause, effect) else None
        case "secret":
            fits = "path" not in effect or covers(clause, effect)
        case "loop":
            fits = effect["times"] >= clause["times"]
        case "tool":
            fits = any(matches(name.lower(), effect["name"].lower()) for name in clause["names"])
        case "run":
            fits = _fits_run(clause, effect)
        case "push":
            fits = _fits_push(clause, effect)
        case "connect":
            fits = _fits_host(clause, effect)
        case "operation":
            fits = _fits_operation(clause, effect, production)
        case _:
            fits = _fits_file(clause, effect)
    return str(effect["source"]) if fits else None


def without_exceptions(by_kind: dict[str, list[Json]], unless: Json) -> dict[str, list[Json]]:
    """The effects that a rule's `unless` does not spare. Its paths are spared one by one."""
    runs, hosts = unless.get("runs", ()), unless.get("hosts", [])
    commands = {
        run["source"]
        for run in by_kind.get("run", ())
        # A source that was cut short may stand for another command too.
        if not run["source"].endswith(" …") and any(_fits_run(clause, run) for clause in runs)
    }

    def is_spared(effect: Json) -> bool:
        match effect["kind"]:
            case _ if effect.get("source") in commands:
                return True
            case "connect":
                return _fits_host({"hosts": hosts}, effect)
            case "operation":
                return is_listed(effect["targets"], hosts)
            case "push":
                return any(matches(name, effect["branch"]) for name in unless.get("branches", ()))
        return False

    return {
        kind: [each for each in found if not is_spared(each)] for kind, found in by_kind.items()
    }


def _search(clause: Json, text: str) -> str | None:
    if "regex" in clause:
        import re

        found = re.search(clause["regex"], text)
        return found[0] if found else None
    wanted = fold(clause["contains"])
    start = fold(text).find(wanted)
    return text[start : start + len(wanted)] if start >= 0 else None


def fold(text: str) -> str:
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
    branch = effect["branch"]  # It is a pattern too, as for `--all`.
    return "branches" not in clause or any(
        matches(pattern, branch) or matches(branch, pattern) for pattern in clause["branches"]
    )


def _fits_host(clause: Json, effect: Json) -> bool:
    host = effect["host"].lower().removesuffix(".")
    return any(matches(pattern.lower(), host) for pattern in clause.get("hosts", "*"))


def _fits_operation(clause: Json, effect: Json, production: list[str]) -> bool:
    if effect["name"] not in clause["names"]:
        return False
    hosts = ({"host": host_of(target)} for target in effect["targets"])
    if "hosts" in clause and not any(_fits_host(clause, host) for host in hosts):
        return False
    if is_listed(effect["targets"], production):  # No other name makes production disposable.
        return bool(clause.get("production", True))
    return not (clause.get("production") or is_listed(effect["targets"], clause.get("except", [])))


def _fits_file(clause: Json, effect: Json) -> bool:
    if "zones" in clause and effect["zone"] not in clause["zones"]:
        return False
    facts = ("recursive", "exists")
    return all(clause[fact] == effect[fact] for fact in facts if fact in clause) and covers(
        clause, effect
    )
