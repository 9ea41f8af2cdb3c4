"""Between a rule's clauses and the plain lines that an admin types for them."""

import re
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

_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*"|\\.""")
# A program never gets these as they are typed, so a rule that waited for them would never match.
_NOT_LITERAL = {
    r"[|;&<>()*]": "For a wildcard, a pipeline or a redirection, use a regex.",
    r"[$`]|\s~": "A $ or ~ is expanded before the program sees it. Leave it out, or use a regex.",
    r"^\w+=": "Leave out the variable before the program.",
    r",\s": "Put each program on a line of its own.",
    r"[\u2018\u2019\u201c\u201d]": "Leave out the curly quotes.",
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
    for pattern, advice in _NOT_LITERAL.items():
        if re.search(pattern, _QUOTED.sub("_", line)):
            raise PolicyError("words", f"{line} is not a program and its plain arguments. {advice}")
    return {"effect": "run", "program": [basename(program)], "words": words}


def check_selective(clauses: list[Json]) -> None:
    """One stray | makes a valid regex match everything, on every device."""
    for clause in clauses:
        if "regex" in clause and re.search(clause["regex"], ""):
            raise PolicyError(
                "regex",
                f"{clause['regex']} matches even empty text, so it may match every "
                f"{clause['effect']}. Make it need at least one character.",
            )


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
