"""What the device's checks remember between runs, and how they tell the server of a finding."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from collector.device.sending.outbox import Outbox
from collector.device.state import State, write_atomically
from collector.redaction.secrets import redact

Json = dict[str, Any]

NOTES_VERSION = 1
DAY = 86400


@dataclass
class Notes:
    since: float = 0  # When the checks began. Transcripts from before then prove nothing.
    # Each of these with the day on which it was last met.
    sessions: dict[str, int] = field(default_factory=dict)
    projects: dict[str, int] = field(default_factory=dict)
    servers: dict[str, int] = field(default_factory=dict)
    # What the last check found.
    faults: dict[str, str] = field(default_factory=dict)  # Each one's text, and its kind.
    inventory: list[Json] | None = None
    client_version: str = ""
    unverified: list[str] = field(default_factory=list)  # What it could not find out, and why.
    checked_at: float = 0  # When it began.


def today() -> int:
    return int(time.time()) // DAY


def read(state: State) -> Notes:
    try:
        kept = json.loads((state.root / "notes.json").read_bytes())
        return Notes(**kept) if kept.pop("v") == NOTES_VERSION else Notes()
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return Notes()


def forget(state: State) -> None:
    (state.root / "notes.json").unlink(missing_ok=True)


@contextmanager
def changing(state: State) -> Iterator[Notes]:
    with state.locked("notes"):
        notes = read(state)
        before = asdict(notes)
        yield notes
        if asdict(notes) != before:
            data = json.dumps({"v": NOTES_VERSION, **asdict(notes)})
            write_atomically(state.root / "notes.json", data.encode())


def meet(state: State, events: list[Json]) -> None:
    """Note the sessions, projects and MCP servers that these events show to be hooked."""
    with suppress(OSError), changing(state) as notes:
        for event in events:
            session, tool = event.get("session_id"), str(event.get("tool_name"))
            if isinstance(session, str):
                notes.sessions[session[:100]] = today()
            if project := event["hookwatch"].get("project"):
                notes.projects[project] = today()
            if tool.startswith("mcp__"):
                notes.servers[tool.split("__")[1][:200]] = today()


def tell(state: State, kind: str, text: str) -> None:
    """A finding goes as an event, so that it outlasts an outage and is stored once."""
    now = time.time_ns()
    finding = {"kind": kind, "text": redact(text)[:2000]}
    with closing(Outbox(state)) as outbox:
        outbox.add([(f"finding-{now}", {"hookwatch": {"time": now // 10**6, "finding": finding}})])
    state.ring()
