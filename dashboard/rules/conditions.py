"""Between a rule's clauses and the plain lines that an admin types for them."""

import shlex
from posixpath import basename
from typing import Any

from collector.policy.rules import PolicyError

Json = dict[str, Any]

KINDS = {
    "run": "Claude runs a program",
    "command-contains": "A command contains some text",
    "command-regex": "A command matches a regex",
    "prompt-contains": "A prompt contains some text",
    "prompt-regex": "A prompt matches a regex",
}


def to_clauses(kind: str, typed: str) -> list[Json]:
    return [_clause(kind, line.strip()) for line in typed.splitlines() if line.strip()]


def _clause(kind: str, line: str) -> Json:
    if kind != "run":
        effect, test = kind.split("-")
        return {"effect": effect, test: line}
    try:
        program, *words = shlex.split(line)
    except ValueError:
        raise PolicyError("words", f"A quote is not closed in: {line}") from None
    # Either would be looked for as a literal argument, and the rule would never match.
    if any(word in ("*", "|", "||", "&&", ";") for word in words):
        raise PolicyError(
            "words",
            "Give one program and the arguments that it must have; any others are allowed "
            "anyway. For a wildcard or a pipeline, use a regex.",
        )
    return {"effect": "run", "program": [basename(program)], "words": words}


def from_clauses(clauses: list[Json]) -> tuple[str, str] | None:
    """The kind and lines that give exactly `clauses`, or None if the form cannot say them."""
    for kind in KINDS:
        try:
            typed = "\n".join(_line(kind, clause) for clause in clauses)
            if to_clauses(kind, typed) == clauses:
                return kind, typed
        except (KeyError, PolicyError):
            continue
    return None


def _line(kind: str, clause: Json) -> str:
    if kind == "run":
        return shlex.join([*clause["program"], *clause["words"]])
    return str(clause[kind.split("-")[1]])
