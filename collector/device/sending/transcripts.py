"""Follow the transcripts of live sessions, for the refusals of the policy's own hooks.

Nothing is read unless the policy has such a hook, and only a refusal's reason leaves the device.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from collector.agents.claude import rulings
from collector.agents.claude.settings import files, merging
from collector.agents.claude.settings.hook_checks import LONGEST_TIMEOUT
from collector.agents.installation import SettingsError
from collector.device.sending.outbox import Bookmark, Outbox
from collector.device.state import State
from collector.device.updates import active_policy
from collector.hooks.policy_file import stamp_of
from collector.redaction.capture import capture
from collector.redaction.levels import at_level

Json = dict[str, Any]

# A hook may answer this long after its event, and nothing else need happen meanwhile.
FOLLOWED_SECONDS = LONGEST_TIMEOUT + 60
EAGER_SECONDS = 45
STOPS = ("Stop", "SubagentStop")


class Transcripts:
    def __init__(self, state: State, outbox: Outbox) -> None:
        self.state, self.outbox = state, outbox
        self._stamp: tuple[int, ...] = ()
        self._rules: list[Json] = []
        self._noted_at = 0.0

    @property
    def rules(self) -> list[Json]:
        with suppress(OSError):
            if (stamp := stamp_of(self.state.policy_file)) != self._stamp:
                rules = (active_policy.current_policy(self.state) or {"rules": []})["rules"]
                self._rules = [rule for rule in rules if "hook" in rule and rule["enabled"]]
                self._stamp = stamp
        return self._rules

    @property
    def is_expecting(self) -> bool:
        return time.time() - self._noted_at < EAGER_SECONDS

    def note(self, events: list[Json]) -> None:
        """Start following the transcripts that these events name."""
        if not self.rules:
            return
        bookmarks = []
        for event in events:
            if (path := _transcript_of(event)).endswith(".jsonl"):
                context, self._noted_at = event["hookwatch"], time.time()
                # A resumed session starts with lines that were written long before.
                since = context["time"] - 5000
                bookmarks.append(Bookmark(path, context.get("project", ""), since))
                if event.get("hook_event_name") in STOPS and os.path.isfile(path):
                    context["followed"] = True  # Its refusals are reported, so need no guessing.
        self.outbox.follow(bookmarks)

    def read(self) -> int:
        """Put new refusals in the outbox, and say how many there were."""
        count = 0
        for bookmark in self.outbox.followed(FOLLOWED_SECONDS):
            with suppress(OSError):
                if os.path.isfile(bookmark.path) and os.path.getsize(bookmark.path) > bookmark.at:
                    count += self._read(bookmark)
        return count

    def _read(self, bookmark: Bookmark) -> int:
        found: list[tuple[str, Json]] = []
        at = bookmark.at
        with open(bookmark.path, "rb") as file:
            file.seek(at)
            for line in file:
                if not line.endswith(b"\n"):  # It is still being written.
                    break
                at += len(line)
                if any(sign in line for sign in rulings.SIGNS):
                    with suppress(ValueError, KeyError, TypeError, RecursionError):
                        found += self._events(json.loads(line), bookmark)
        self.outbox.add(found, bookmark._replace(at=at))
        return len(found)

    def _events(self, line: Json, bookmark: Bookmark) -> Iterator[tuple[str, Json]]:
        when = int(datetime.fromisoformat(line["timestamp"]).timestamp() * 1000)
        if when < bookmark.since or not (refusal := rulings.refusal_in(line)):
            return
        if refusal.text.startswith("Hookwatch ran `"):
            return  # The gate reports for itself.
        ruling = rulings.ruling_on(
            refusal, self.rules, lambda kind: self._is_shared(kind, refusal.event, bookmark.project)
        )
        if ruling or refusal.event in STOPS:  # Of someone else's hook, only that it refused.
            payload = {
                "session_id": line["sessionId"],
                "prompt_id": line.get("promptId"),
                "agent_id": line.get("agentId"),
                "tool_use_id": refusal.tool_use_id,
            }
            ruling = {**(ruling or {"event": refusal.event}), "id": line["uuid"]}
            context = {"time": when, "project": bookmark.project, "ruling": ruling}
            known = {name: value for name, value in payload.items() if value}
            event = at_level(capture(known, context), active_policy.level(self.state))
            yield f"ruling-{line['uuid']}", event

    def _is_shared(self, kind: str, event: str, project: str) -> bool:
        beside = (f"{project}/.claude/settings{part}.json" for part in ("", ".local"))
        for path in (*self.state.enrolment().settings_files, *beside):
            with suppress(OSError, SettingsError):
                theirs = merging.without_ours(files.parse(Path(path).read_bytes()))
                groups = json.dumps(theirs.get("hooks", {}).get(event))
                # On a prompt, a command hook can stop the turn in the same words as a prompt hook.
                if ('"type": "agent"' if kind == "agent" else '"type"') in groups:
                    return True
        return False


def _transcript_of(event: Json) -> str:
    """A subagent writes to a file of its own, although its events name its parent's."""
    path, agent = str(event.get("transcript_path")), event.get("agent_id")
    if not agent or not path.endswith(".jsonl"):
        return path
    own = f"{path.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl"
    return str(event.get("agent_transcript_path", own))
