"""Read a stored event. Any field may be missing or of the wrong type, and nothing here raises."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from collector.policy.rules import SEVERITIES
from dashboard.trail.models import Action, Verdict

Json = dict[str, Any]

DEVICE_KINDS = ("event", "unreadable", "gap")  # The kinds of entry whose body is an event.

# The first of these that a tool's input has says what the call is about.
_TELLING_FIELDS = (
    *("command", "file_path", "notebook_path", "url", "sql", "query", "pattern", "path"),
    *("skill", "subagent_type"),
)
# The guard sees every one of these, and most are of no interest.
_ACTIONS_IF_NOTICED = {"UserPromptSubmit": Action.Kind.PROMPT, "ConfigChange": Action.Kind.SETTINGS}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # PostgreSQL refuses these in text columns.
_RULE_ID = re.compile(r"[A-Za-z0-9_.-]{1,100}")
_YEAR_3000 = 32_503_680_000_000


def text(holder: Json, name: str) -> str:
    value = holder.get(name)
    if not isinstance(value, str):
        return ""
    return _UNSTORABLE.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", value)


def texts(holder: Json, name: str) -> list[str]:
    value = holder.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def mapping(holder: Json, name: str) -> Json:
    value = holder.get(name)
    return value if isinstance(value, dict) else {}


def mappings(holder: Json, name: str) -> list[Json]:
    value = holder.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def summary_of(call: Json) -> str:
    tool_input = mapping(call, "tool_input")
    return next(filter(None, (text(tool_input, name) for name in _TELLING_FIELDS)), "")


def fingerprint(call: Json) -> str:
    """Tells a call from its neighbours in a PermissionRequest, which has no tool_use_id."""
    return digest(text(call, "tool_name"), summary_of(call))[:12]


class Event:
    def __init__(self, body: Json) -> None:
        self.body = body
        self.name = text(body, "hook_event_name")
        self.context = mapping(body, "hookwatch")
        self.decision = mapping(self.context, "decision")
        self.matches = mappings(self.decision, "matches")
        self.effects = mappings(self.decision, "effects")

    @property
    def kind(self) -> str:
        return next((kind for kind in ("unreadable", "gap") if kind in self.context), "event")

    @property
    def verdict(self) -> str:
        verdict = text(self.decision, "verdict")
        return verdict if verdict in Verdict.values else ""

    @property
    def rules(self) -> list[str]:
        ids = (text(match, "rule") for match in self.matches)
        return [rule for rule in ids if _RULE_ID.fullmatch(rule)]

    @property
    def severity(self) -> str:
        found = {text(match, "severity") for match in self.matches}
        return next((severity for severity in reversed(SEVERITIES) if severity in found), "")

    @property
    def project(self) -> str:
        return text(self.context, "project") or text(self.body, "cwd")

    @property
    def time(self) -> datetime | None:
        """By the device's clock."""
        time = self.context.get("time")
        if isinstance(time, int) and 0 < time < _YEAR_3000:
            return datetime.fromtimestamp(time / 1000, UTC)
        return None

    @property
    def size(self) -> int:
        """In bytes, before any trimming."""
        size = self.context.get("size")
        return size if isinstance(size, int) and 0 < size < 2**63 else 0

    @property
    def turn(self) -> str:
        return self._key("turn", text(self.body, "prompt_id"))

    def sightings(self) -> list["Sighting"]:
        """The actions that this event is part of: none, one, or all of a PostToolBatch's."""
        own_key = self._key(self.context.get("epoch"), self.context.get("counter"))
        if self.kind != "event":
            return [Sighting(own_key, self.kind, self, self.body)]
        calls = mappings(self.body, "tool_calls") if self.name == "PostToolBatch" else [self.body]
        by_key = {self._key(id): call for call in calls if (id := text(call, "tool_use_id"))}
        if by_key:
            return [Sighting(key, Action.Kind.TOOL, self, call) for key, call in by_key.items()]

        if self.name in _ACTIONS_IF_NOTICED:
            kind = None if self.verdict in ("", Verdict.ALLOWED) else _ACTIONS_IF_NOTICED[self.name]
        elif self.name in ("Stop", "SubagentStop"):
            # Nothing reports a refused stop but this flag on the next one.
            kind = Action.Kind.STOP if self.body.get("stop_hook_active") is True else None
        else:
            kind = Action.Kind.TOOL if self.verdict else None
        return [Sighting(own_key, kind, self, self.body)] if kind else []

    def _key(self, *parts: object) -> str:
        # With the device in it, no machine can add to or alter another's actions.
        return digest(text(self.context, "device_id"), text(self.body, "session_id"), *parts)


@dataclass(frozen=True)
class Sighting:
    """What one event says about one action."""

    key: str
    kind: str
    event: Event
    call: Json
