"""Read a stored event. Any field may be missing or of the wrong type, and nothing here raises."""

import re
import shlex
from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

from django.utils.functional import cached_property  # Python 3.11's takes a lock.

from collector.model import Json
from collector.policy.schema import ACTIONS, SEVERITIES
from dashboard.activity.models import IN, Action, Verdict
from dashboard.core.untrusted import mapping, mappings, storable, text, texts
from dashboard.trail.models import moment_of

# Their bodies are events.
DEVICE_KINDS = ("event", "unreadable", "gap", "ruling", "report", "finding")

# In milliseconds. A clock that is off by less counts as right, since an upload can take this long.
CLOCK_TOLERANCE = 30_000
LONGEST_DELAY = 366 * 86_400_000


# The first of these that a tool's input has says what the call is about.
_TELLING_FIELDS = (
    *("command", "cmd", "file_path", "filePath", "notebook_path", "url", "urls", "uri"),
    *("sql", "query", "statement", "pattern", "path", "paths", "filename", "directory"),
    *("skill", "name", "task_id", "shell_id", "server", "action"),
)
# The guard sees every one of these, and most are of no interest. A captured prompt always is.
_ACTIONS_IF_NOTICED = {
    "UserPromptSubmit": Action.Kind.PROMPT,
    "ConfigChange": Action.Kind.SETTINGS,
    "PostToolBatch": Action.Kind.LOOP,
}
_RULED = {**_ACTIONS_IF_NOTICED, "UserPromptExpansion": Action.Kind.PROMPT}
_VERDICTS = frozenset(Verdict.values)
_REPORTED = {"held": Verdict.BLOCKED, "found": Verdict.FLAGGED}
_RULE_ID = re.compile(r"[A-Za-z0-9_.-]{1,100}")
_YEAR_2999 = 32_472_144_000_000


class TimedBy(StrEnum):
    DEVICE = "device"  # The device's clock, as it was.
    SKEW = "skew"  # The device's clock, less the error that the server measured.
    ARRIVAL = "arrival"  # The server's clock, because the device gave no possible time.


class Timing(NamedTuple):
    """When an event happened, in milliseconds. Ingest stores both fields in the event."""

    happened_at: int
    timed_by: str


def time_in(holder: Json, name: str) -> int | None:
    time = holder.get(name)
    return time if isinstance(time, int) and 0 < time < _YEAR_2999 else None


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def summary_of(call: Json) -> str:
    """The command, path or address that a tool call is about."""
    given = mapping(call, "tool_input")
    match text(call, "tool_name"):
        case "Grep" | "Glob":
            path, glob = text(given, "path"), text(given, "glob")
            place = f"{path} ({glob})" if path and glob else path or glob
            return IN.join(filter(None, (text(given, "pattern"), place)))
        case "Agent" | "Task":
            return text(given, "subagent_type")
        case "TaskGet" | "TaskUpdate" if task := text(given, "taskId"):
            return ": ".join(filter(None, (f"Task {task}", text(given, "status"))))
    values = (
        text(given, name) or storable(shlex.join(texts(given, name)))
        for name in _TELLING_FIELDS
        if name in given
    )
    return next(filter(None, values), "")


def fingerprint(call: Json) -> str:
    """Tells a call from its neighbours in a PermissionRequest, which has no tool_use_id."""
    return digest(text(call, "tool_name"), summary_of(call))[:12]


class Event:
    def __init__(self, body: Json) -> None:
        self.body = body
        self.context = mapping(body, "hookwatch")
        # What one of the policy's own hooks refused, as the sender read it in the transcript.
        self.ruling = mapping(self.context, "ruling")
        self.report = mapping(self.context, "report")  # What one rule's task did.
        self.name = (
            "Ruling" if self.ruling else "Report" if self.report else text(body, "hook_event_name")
        )
        self.decision = mapping(self.context, "decision")
        self.matches = mappings(self.decision, "matches")
        self.effects = mappings(self.decision, "effects")

    @cached_property
    def kind(self) -> str:
        return next((kind for kind in DEVICE_KINDS[1:] if kind in self.context), "event")

    @cached_property
    def verdict(self) -> str:
        verdict = text(self.decision, "verdict") or _REPORTED.get(text(self.report, "result"), "")
        return verdict if verdict in _VERDICTS else ""

    @cached_property
    def rules(self) -> list[str]:
        if not (self.matches or self.ruling or self.report):
            return []
        ids = (text(match, "rule") for match in (*self.matches, self.ruling, self.report))
        return [rule for rule in ids if _RULE_ID.fullmatch(rule)]

    @cached_property
    def severity(self) -> str:
        if not (self.matches or self.ruling or self.report):
            return ""
        standing = (match for match in self.matches if "exception" not in match)
        raised = (*standing, self.ruling, self.report if self.verdict else {})
        found = {text(match, "severity") for match in raised}
        return next((severity for severity in reversed(SEVERITIES) if severity in found), "")

    @property
    def exception(self) -> str:
        """The grant by which a rule that matched was lifted."""
        return next(filter(None, (text(match, "exception") for match in self.matches)), "")[:16]

    @property
    def would(self) -> str:
        """The strongest thing that a rule in monitor mode would have done."""
        found = {text(match, "would") for match in self.matches}
        return next((action for action in reversed(ACTIONS) if action in found), "")

    @cached_property
    def project(self) -> str:
        return text(self.context, "project") or text(self.body, "cwd")

    @cached_property
    def time(self) -> datetime | None:
        """By the device's clock, which may be wrong. Pages and counts go by `happened_at`."""
        time = time_in(self.context, "time")
        return moment_of(time) if time else None

    def happened_at(self, logged_at: int) -> datetime:
        """By the server's clock, as nearly as is known. `logged_at` is its entry's `at`."""
        return moment_of(self.timing(logged_at).happened_at)

    def timing(self, logged_at: int) -> Timing:
        if happened_at := time_in(self.context, "happened_at"):
            return Timing(happened_at, text(self.context, "timed_by"))
        # The first release stored no timing, so only an impossible time can be corrected.
        arrived, time = self._first_logged_at(logged_at), time_in(self.context, "time")
        if time and arrived - LONGEST_DELAY <= time <= arrived + CLOCK_TOLERANCE:
            return Timing(time, TimedBy.DEVICE)
        return Timing(arrived, TimedBy.ARRIVAL)

    def received_at(self, logged_at: int) -> datetime:
        return moment_of(self._first_logged_at(logged_at))

    def _first_logged_at(self, logged_at: int) -> int:
        """An erasure logs an event again, later."""
        return time_in(mapping(self.body, "restates"), "at") or logged_at

    @property
    def size(self) -> int:
        """In bytes, before any trimming."""
        size = self.context.get("size")
        return size if isinstance(size, int) and 0 < size < 2**63 else 0

    @cached_property
    def session(self) -> str:
        return self._key("session") if text(self.body, "session_id") else ""

    @cached_property
    def turn(self) -> str:
        return self._key("turn", text(self.body, "prompt_id"))

    @cached_property
    def sightings(self) -> list["Sighting"]:
        """The actions that this event is part of: none, one, or all of a PostToolBatch's."""
        own: tuple[object, ...] = self.context.get("epoch"), self.context.get("counter")
        if self.kind in ("unreadable", "gap", "finding"):
            return [Sighting(digest(*self._where, *own), self.kind, self, self.body)]
        calls = mappings(self.body, "tool_calls") if self.name == "PostToolBatch" else [self.body]
        by_key = {self._key(id): call for call in calls if (id := text(call, "tool_use_id"))}
        found = [Sighting(key, Action.Kind.TOOL, self, call) for key, call in by_key.items()]

        kind: str | None = None
        if self.name in _ACTIONS_IF_NOTICED:
            is_noticed = self.verdict not in ("", Verdict.ALLOWED) or text(self.body, "prompt")
            kind = _ACTIONS_IF_NOTICED[self.name] if is_noticed else None
        elif self.report:
            is_figures = text(self.report, "task") == "figures"
            kind = None if found else Action.Kind.FIGURES if is_figures else Action.Kind.TASK
        elif self.ruling and not found:
            own = "ruling", text(self.ruling, "id")
            kind = _RULED.get(text(self.ruling, "event"), Action.Kind.STOP)
        elif self.name in ("Stop", "SubagentStop"):
            # Unless the sender follows the transcript, only this flag tells of a refused stop.
            if self.body.get("stop_hook_active") is True and not self.context.get("followed"):
                kind = Action.Kind.STOP
        elif self.verdict and not found:
            kind = Action.Kind.TOOL
        if kind:
            found.append(Sighting(digest(*self._where, *own), kind, self, self.body))
        return found

    @cached_property
    def _where(self) -> tuple[str, str]:
        """With the device in every key, no machine can add to or alter another's actions."""
        return text(self.context, "device_id"), text(self.body, "session_id")

    def _key(self, *parts: str) -> str:
        return digest(*self._where, *parts)


_SILENT = Event({})


class Sighting(NamedTuple):
    """What one event says about one action."""

    key: str
    kind: str
    event: Event
    call: Json

    @property
    def judged(self) -> Event:
        """The event, for its decision on the call. A batch's is on the turn, and a task's later."""
        is_aside = self.event.name in ("PostToolBatch", "Report") and self.kind == Action.Kind.TOOL
        return _SILENT if is_aside else self.event
