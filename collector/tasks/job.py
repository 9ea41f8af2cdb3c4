"""What a task is given, and how it answers."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from collector.effects.disk.probe import Probe

    Json = dict[str, Any]

LARGEST_FILE = 1024 * 1024


class Skipped(Exception):
    """The task could not be done. The message goes to the feed, and completes "Skipped, as"."""


class Answer:
    """What all the tasks of one event have to say to the client, and to the feed."""

    __slots__ = ("context", "is_call_masked", "output", "refusal", "reports", "shown")

    def __init__(self) -> None:
        self.context: list[str] = []  # For Claude.
        self.shown: list[str] = []  # For the developer.
        self.refusal = ""
        self.output: object = None  # In place of the tool's.
        self.is_call_masked = False  # So the payload must not be recorded as it came.
        self.reports: list[Json] = []


class Job:
    __slots__ = ("answer", "call", "event", "probe", "repository", "rule", "settings", "state")

    def __init__(
        self,
        rule: Json,
        call: Json,
        state: str,
        probe: Probe,
        repository: list[str],
        answer: Answer,
    ) -> None:
        self.rule, self.call, self.state, self.answer = rule, call, state, answer
        self.probe, self.repository = probe, repository
        self.settings: Json = rule.get("task", {})
        self.event: str = call.get("hook_event_name", "")

    def report(self, result: str, text: str, **facts: object) -> None:
        """Tell the feed. `text` leaves the device, so it holds no file's or tool's contents."""
        about = {"rule": self.rule["id"], **{key: self.rule[key] for key in ("title", "severity")}}
        where = {"event": self.event, "task": self.settings.get("name", "context")}
        self.answer.reports.append({**about, **where, "result": result, "text": text, **facts})

    def tell_claude(self, text: str) -> None:
        self.answer.context.append(text)

    def replace(self, field: str, masked: object) -> None:
        """Change the call, for the later tasks and for the recorded event."""
        self.call[field], self.answer.is_call_masked = masked, True

    @property
    def edited_file(self) -> str:
        given = self.call["tool_input"]
        path = given.get("file_path") or given.get("notebook_path") or ""
        return os.path.realpath(os.path.join(self.call.get("cwd", "/"), path))

    def name_of(self, path: str) -> str:
        return path.removeprefix(self.probe.project + "/")

    def read_text(self, path: str) -> str:
        data = self.probe.read(path, LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise Skipped(f"{self.name_of(path)} is larger than {LARGEST_FILE >> 20} MiB")
        if b"\0" in data:
            raise Skipped(f"{self.name_of(path)} is binary")
        return data.decode(errors="replace")
