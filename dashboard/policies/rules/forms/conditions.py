"""Between a rule's clauses and the plain lines that an admin types for them."""

import re
import shlex
from posixpath import basename
from typing import Any

from collector.effects.text.targets import host_of
from collector.policy.schema import PolicyError

Json = dict[str, Any]

KINDS = {
    "run": "Claude runs a program",
    "path": "Claude touches a file",
    "host": "Claude reaches a host",
    "tool": "Claude uses a tool",
    "server": "Claude uses an MCP server",
    "operation": "Claude does a risky operation, with any program",
    "command-contains": "A command contains some text",
    "command-regex": "A command matches a regex",
    "content-contains": "What Claude writes contains some text",
    "content-regex": "What Claude writes matches a regex",
    "prompt-contains": "A prompt contains some text",
    "prompt-regex": "A prompt matches a regex",
    "loop": "Claude is stuck in a loop",
}
ACCESS = {
    "read": "Reads",
    "write": "Writes",
    "delete": "Deletes or moves",
    "chmod": "Changes permissions",
    "list": "Lists",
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


def lines(typed: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, typed.splitlines()))))


def to_clauses(typed: Json) -> list[Json]:
    """`typed` has the form's `kind`, and the fields that go with it."""
    kind, items = typed["kind"], lines(typed.get("pattern", ""))
    if kind == "loop":
        return [{"effect": "loop", "how": _given(typed, "loops"), "times": _given(typed, "times")}]
    if kind == "operation":
        only = {"production": True} if typed.get("in_production") else {}
        return [{"effect": "operation", "names": _given(typed, "operations"), **only}]
    if not items:
        raise PolicyError("pattern", "This field is required.")
    match kind:
        case "run":
            return [{"effect": "run", **run_of(line)} for line in items]
        case "path":
            return [{"effect": way, "paths": paths_of(items)} for way in _given(typed, "access")]
        case "host":
            hosts = hosts_of(items)
            database = {"effect": "operation", "names": ["use-database"], "hosts": hosts}
            return [{"effect": "connect", "hosts": hosts}, database]
        case "tool":
            return [{"effect": "tool", "names": _listed(items)}]
        case "server":
            return [{"effect": "tool", "names": list(map(_tools_of, _listed(items)))}]
    effect, test = kind.split("-")
    files = paths_of(lines(typed.get("in_files", ""))) if effect == "content" else []
    return [{"effect": effect, test: line, **({"paths": files} if files else {})} for line in items]


def _given(typed: Json, field: str) -> Any:
    if not typed.get(field):
        raise PolicyError(field, "This field is required.")
    return typed[field]


def _listed(items: list[str]) -> list[str]:
    return [name for line in items for name in re.split(r"[\s,;|]+", line) if name]


def _tools_of(server: str) -> str:
    """Claude Code names a server's tools after it, with _ for any odd character."""
    name = server.removeprefix("mcp__").removesuffix("__*")
    return f"mcp__{re.sub(r'[^A-Za-z0-9_*-]', '_', name)}__*"


def paths_of(items: list[str]) -> list[str]:
    paths = []
    for line in items:
        path = re.sub(r"^\$\{?HOME\}?(?=/|$)", "~", line.strip("\"'"))
        if re.search(r"[\\{$]|,\s|^!|(?:^|/)\.\.(?:/|$)", path):
            cure = "Write one path per line, with / and no braces, variables, ! or two dots."
            raise PolicyError("paths", f"{line} would never match. {cure}")
        paths.append(f"{path}**" if path.endswith("/") else path)
    return paths


def hosts_of(items: list[str]) -> list[str]:
    hosts = [
        ("!" if name.startswith("!") else "") + host_of(name.removeprefix("!")).lower()
        for name in _listed(items)
    ]
    if not all(re.fullmatch(r"!?[\w.*:-]+", host) for host in hosts):
        raise PolicyError("hosts", "Write each host like db.corp.example or *.corp.example.")
    return hosts


def run_of(line: str) -> Json:
    try:
        program, *words = shlex.split(line)
    except ValueError:
        raise PolicyError("words", f"A quote is not closed in: {line}") from None
    for pattern, advice in _NOT_LITERAL.items():
        if re.search(pattern, _QUOTED.sub("_", line)):
            raise PolicyError("words", f"{line} is not a program and its plain arguments. {advice}")
    return {"program": [basename(program)], "words": words}


def line_of(run: Json) -> str:
    return shlex.join([*run["program"], *run.get("words", ())])


def check_selective(clauses: list[Json]) -> None:
    """One stray | makes a valid regex match everything, on every device."""
    for clause in clauses:
        if "regex" in clause and re.search(clause["regex"], ""):
            raise PolicyError(
                "regex",
                f"{clause['regex']} matches even empty text, so it may match every "
                f"{clause['effect']}. Make it need at least one character.",
            )


def from_clauses(clauses: list[Json]) -> Json | None:
    """What to type to get exactly `clauses`, or None if the form cannot say them."""
    for kind in ("server", *KINDS):
        try:
            typed = {"kind": kind, **_typed(kind, clauses)}
            if to_clauses(typed) == clauses:
                return typed
        except (KeyError, PolicyError):
            continue
    return None


def _typed(kind: str, clauses: list[Json]) -> Json:
    first, more = clauses[0], {}
    match kind:
        case "loop":
            return {"loops": first["how"], "times": first["times"]}
        case "operation":
            return {"operations": first["names"], "in_production": first.get("production", False)}
        case "run":
            items = list(map(line_of, clauses))
        case "path":
            items, more = first["paths"], {"access": [clause["effect"] for clause in clauses]}
        case "host":
            items = first["hosts"]
        case "tool":
            items = first["names"]
        case "server":
            items = [name.removeprefix("mcp__").removesuffix("__*") for name in first["names"]]
        case _:
            items = [clause[kind.split("-")[1]] for clause in clauses]
            return {"pattern": "\n".join(items), "in_files": "\n".join(first.get("paths", ()))}
    return {"pattern": "\n".join(items), **more}
