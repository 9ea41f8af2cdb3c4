"""Follow the transcripts of live sessions, to report refusals by the policy's own hooks.

Nothing is read unless the policy has such a hook, and only a refusal's reason leaves the device.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from collector import agents
from collector.agents.claude.rules import transcripts
from collector.context import Context
from collector.device.sending.outbox import Bookmark, Outbox
from collector.device.state import State
from collector.device.updates import active_policy
from collector.model import Json, Rule
from collector.redaction.capture import capture
from collector.redaction.levels import at_level

EAGER_SECONDS = 45  # For this long after an event, the sender looks at transcripts more often.


class Transcripts:
    def __init__(self, state: State, outbox: Outbox) -> None:
        self.state, self.outbox = state, outbox
        self._last_event_at = 0.0

    @property
    def rules(self) -> list[Rule]:
        with suppress(OSError):  # A policy that cannot be read must not hold up the events.
            if policy := active_policy.current_policy(self.state):
                return [rule for rule in policy["rules"] if "hook" in rule and rule["enabled"]]
        return []

    @property
    def is_eager(self) -> bool:
        return time.time() - self._last_event_at < EAGER_SECONDS

    def follow(self, events: list[Json]) -> None:
        """Start following the transcripts that these events name. Only Claude Code's are read."""
        if not self.rules:
            return
        bookmarks = []
        for event in events:
            context: Context = event["hookwatch"]
            if "agent" not in context and (path := transcripts.path_of(event)):
                self._last_event_at = time.time()
                # A resumed session starts with lines that were written long before.
                since = context["time"] - 5000
                bookmarks.append(Bookmark(path, context.get("project", ""), since))
                phase = agents.read(event)["phase"]
                if phase in ("stop", "subagent-stop") and os.path.isfile(path):
                    context["followed"] = True
        self.outbox.follow(bookmarks)

    def read(self) -> int:
        """Put new refusals in the outbox, and return how many there were."""
        count = 0
        for bookmark in self.outbox.followed(transcripts.FOLLOWED_SECONDS):
            with suppress(OSError):
                if os.path.isfile(bookmark.path) and os.path.getsize(bookmark.path) > bookmark.at:
                    count += self._read(bookmark)
        return count

    def _read(self, bookmark: Bookmark) -> int:
        events: list[tuple[str, Json]] = []
        at, rules, project = bookmark.at, self.rules, Path(bookmark.project or "/")
        settings, level = self.state.enrolment().settings_files, active_policy.level(self.state)
        with open(bookmark.path, "rb") as file:
            file.seek(at)
            for line in file:
                if not line.endswith(b"\n"):  # It is still being written.
                    break
                at += len(line)
                with suppress(ValueError, KeyError, TypeError, RecursionError):
                    found = transcripts.read_line(line, rules, project, settings)
                    if found and found[0] >= bookmark.since:
                        when, payload, ruling = found
                        context = Context(time=when, project=bookmark.project, ruling=ruling)
                        event = at_level(capture(payload, context), level)
                        events.append((f"ruling-{ruling['id']}", event))
        self.outbox.add(events, bookmark._replace(at=at))
        return len(events)
