"""A throw-away home, enrolled like a real machine, whose hooks are fed as by Claude Code."""

import fcntl
import json
import os
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

from collector.agents.claude.settings.compiler import OLDEST_CLIENT
from dashboard.demo.script import SETTINGS_CHANGE, Json, Step

INPUT_FIELDS = {
    "Bash": "command",
    "Grep": "pattern",
    "Glob": "pattern",
    "WebFetch": "url",
    "Agent": "subagent_type",
}
# The checks ask Claude Code whether it loads a settings file, so the demo plays that part too.
CLIENT = f"""#!/bin/sh
echo {".".join(map(str, OLDEST_CLIENT))}
[ "$1" = --version ] || cat "$HOME/.claude/settings.json"
"""


class Machine:
    def __init__(self, home: Path, project: str) -> None:
        self.home = home
        self.project = home / project
        self.project.mkdir(parents=True)
        (self.project / ".env").touch()  # A prompt attaches only a file that exists.
        (client := home / ".local/bin/claude").parent.mkdir(parents=True)
        client.write_text(CLIENT)
        client.chmod(0o755)
        path = os.pathsep.join([str(client.parent), os.defpath])
        self.env = {"HOME": str(home), "PATH": path, "CLAUDE_PROJECT_DIR": str(self.project)}
        self.turn: Json = {}
        self.reference = ""  # Of its latest refusal.

    def hookwatch(self, *arguments: str, check: bool = True) -> None:
        subprocess.run(
            [sys.executable, "-m", "collector", *arguments],
            cwd=settings.PACKAGE_DIR.parent,
            env=self.env,
            stdout=subprocess.DEVNULL,
            stderr=None if check else subprocess.DEVNULL,
            check=check,
            start_new_session=True,
        )

    def work(self, prompt: str, steps: list[Step]) -> Iterator[None]:
        """Play one session, yielding between its calls."""
        self.turn = {"session_id": str(uuid.uuid4()), "prompt_id": str(uuid.uuid4())}
        self._fire("SessionStart", source="startup")
        if not self._fire("UserPromptSubmit", prompt=prompt):
            for step in steps:
                if step.tool == SETTINGS_CHANGE:
                    self._switch_hooks_off(self.project / step.target)
                else:
                    self._call(step)
                yield
            self._fire("Stop", stop_hook_active=False)
        self._fire("SessionEnd", reason="other")

    def _call(self, step: Step) -> None:
        field = INPUT_FIELDS.get(step.tool, "url" if step.tool.startswith("mcp__") else "file_path")
        target = str(self.project / step.target) if field == "file_path" else step.target
        call = {
            "tool_name": step.tool,
            "tool_input": {field: target},
            "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        }
        if step.agent:
            call |= {"agent_id": f"agent-{step.agent}", "agent_type": step.agent}
        answer = self._fire("PreToolUse", **call).get("hookSpecificOutput", {})
        response = step.refusal
        if answer.get("permissionDecision") == "deny":
            response = f"PreToolUse:{step.tool} hook error: {answer['permissionDecisionReason']}"
            self.reference = response.partition("Reference: ")[2].partition(".")[0]
        elif step.error:
            self._fire("PostToolUseFailure", **call, error=step.error)
        elif not step.refusal:
            self._fire("PostToolUse", **call, tool_response={})
        self._fire("PostToolBatch", tool_calls=[{**call, "tool_response": response}])

    def _switch_hooks_off(self, file: Path) -> None:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"disableAllHooks": True}))
        with suppress(subprocess.CalledProcessError):  # The guard refuses by its exit status.
            self._fire("ConfigChange", source="local_settings", file_path=str(file))
        file.unlink()

    def _fire(self, event: str, **fields: object) -> Json:
        hooks = json.loads((self.home / ".claude/settings.json").read_bytes())["hooks"]
        handler = hooks[event][0]["hooks"][0]
        payload = {"hook_event_name": event, "cwd": str(self.project), **self.turn, **fields}
        done = subprocess.run(
            [handler["command"], *handler["args"]],
            input=json.dumps({"permission_mode": "default", **payload}).encode(),
            env=self.env,
            capture_output=True,
            check=True,
            start_new_session=True,
        )
        answer: Json = json.loads(done.stdout or "{}")
        return answer

    @contextmanager
    def earlier(self, start: float, seconds: float) -> Iterator[None]:
        """Spread the block's events over `seconds` from `start`, then send them."""
        state = self.home / ".hookwatch"
        with open(state / "sender.lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # So that no sender takes them first.
            yield
            records = sorted((state / "spool/new").iterdir())
            for index, record in enumerate(records):  # A record's name is its time.
                at = start + seconds * index / len(records)
                record.rename(record.with_name(f"{int(at * 1e9)}-0"))
            self.hookwatch("sync")
