"""Whether one clause of a rule fits one effect."""

from __future__ import annotations

from collector.effects.text.targets import host_of
from collector.policy.patterns import is_listed, selects, split
from collector.policy.patterns.paths import covers
from collector.shell.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Json = dict[str, Any]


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
            from collector.policy.patterns import programs  # No built-in rule needs it.

            fits = programs.fits(clause, effect)
        case "push":
            fits = _fits_push(clause, effect)
        case "connect":
            fits = _fits_hosts(clause, [effect["host"]])
        case "operation":
            fits = _fits_operation(clause, effect, production)
        case _:
            fits = _fits_file(clause, effect)
    return str(effect["source"]) if fits else None


def without_exclusions(by_kind: dict[str, list[Json]], unless: Json) -> dict[str, list[Json]]:
    """The effects that a rule's `unless` does not spare. Its paths are spared one by one."""
    from collector.policy.patterns.programs import spares

    programs, hosts = unless.get("runs", ()), unless.get("hosts", [])
    commands = {
        run["source"]
        for run in by_kind.get("run", ())
        # A source that was cut short may stand for another command too.
        if not run["source"].endswith(" …") and any(spares(clause, run) for clause in programs)
    }

    # Such a word may be a host that the list leaves out.
    with_unknown_words = {r["source"] for r in by_kind.get("run", ()) if "…" in "".join(r["args"])}

    def is_spared(effect: Json) -> bool:
        match effect["kind"]:
            case _ if effect.get("source") in commands:
                return True
            case "connect":
                return _is_spared(hosts, effect["host"].lower().removesuffix("."), str.lower)
            case "operation":
                is_in_doubt = effect["source"] in with_unknown_words and split(hosts)[1]
                return is_listed(effect["targets"], hosts) and not is_in_doubt
            case "push":
                return _is_spared(unless.get("branches", []), effect["branch"], str)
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


def _is_spared(listed: list[str], name: str, spelled: Callable[[str], str]) -> bool:
    """A name that is not known, or stands for several, may be one that the list leaves out."""

    def fits(pattern: str) -> bool:
        return matches(spelled(pattern), name)

    return selects(listed, fits, lambda pattern: fits(pattern) or "…" in name or "*" in name)


def _fits_push(clause: Json, effect: Json) -> bool:
    branch = effect["branch"]  # It is a pattern too, as for `--all`.
    return selects(
        clause.get("branches", ["*"]),
        lambda pattern: matches(pattern, branch) or matches(branch, pattern),
        lambda pattern: matches(pattern, branch),
    )


def _fits_hosts(clause: Json, hosts: list[str]) -> bool:
    def names(host: str) -> Callable[[str], bool]:
        return lambda pattern: matches(pattern.lower(), host.lower().removesuffix("."))

    listed = clause.get("hosts", ["*"])
    fitting = [selects(listed, names(host)) for host in hosts]
    # Among a call's targets are words that are no hosts, which "all but one host" would take in.
    return any(fitting) if split(listed)[0] else bool(fitting) and all(fitting)


def _fits_operation(clause: Json, effect: Json, production: list[str]) -> bool:
    if effect["name"] not in clause["names"]:
        return False
    if "hosts" in clause and not _fits_hosts(clause, list(map(host_of, effect["targets"]))):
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
