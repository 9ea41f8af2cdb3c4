"""Play Claude Code's part for the demo: start the installed hooks with made-up payloads."""

import json
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path

from collector.agents.claude import OLDEST_VERSION
from collector.model import Json

# By kind of step: the tool, and its main argument.
_TOOLS = {
    "shell": ("Bash", "command"),
    "read": ("Read", "file_path"),
    "edit": ("Edit", "file_path"),
    "search": ("Grep", "pattern"),
    "list": ("Glob", "pattern"),
    "web": ("WebFetch", "url"),
    "subagent": ("Agent", "subagent_type"),
}
_REFUSALS = {
    "": "",
    "person": "The user doesn't want to proceed with this tool use.",
    "permission-rule": "Permission to use {tool} with command {target} has been denied.",
}
# A device's checks ask Claude Code for its version, and whether it loads a settings file.
_PROGRAM = f"""#!/bin/sh
echo {OLDEST_VERSION}
[ "$1" = --version ] || cat "$HOME/.claude/settings.json"
"""


def install(folder: Path) -> None:
    """Put a stand-in for the program in this folder."""
    (folder / "claude").write_text(_PROGRAM)
    (folder / "claude").chmod(0o755)


class Session:
    def __init__(self, project: Path, env: dict[str, str]) -> None:
        self.project, self.env = project, env
        self.ids = {"session_id": str(uuid.uuid4()), "prompt_id": str(uuid.uuid4())}

    def start(self, prompt: str) -> bool:
        """Return False if the prompt is refused."""
        self._fire("SessionStart", source="startup")
        return not self._fire("UserPromptSubmit", prompt=prompt)

    def use_tool(self, kind: str, target: str, error: str, refused_by: str, subagent: str) -> str:
        """Play one step of the demo, and return the refusal that the model gets, if any."""
        tool, argument = _TOOLS.get(kind) or ("mcp__" + kind.replace("/", "__"), "url")
        call: Json = {
            "tool_name": tool,
            "tool_input": {argument: str(self.project / target) if "path" in argument else target},
            "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        }
        if subagent:
            call |= {"agent_id": f"agent-{subagent}", "agent_type": subagent}
        answer = self._fire("PreToolUse", **call).get("hookSpecificOutput", {})
        response = _REFUSALS[refused_by].format(tool=tool, target=target)
        if answer.get("permissionDecision") == "deny":
            response = f"PreToolUse:{tool} hook error: {answer['permissionDecisionReason']}"
        elif error:
            self._fire("PostToolUseFailure", **call, error=error)
        elif not refused_by:
            self._fire("PostToolUse", **call, tool_response={})
        self._fire("PostToolBatch", tool_calls=[{**call, "tool_response": response}])
        return response

    def switch_hooks_off(self) -> None:
        file = self.project / ".claude/settings.local.json"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"disableAllHooks": True}))
        with suppress(subprocess.CalledProcessError):  # The guard refuses by its exit status.
            self._fire("ConfigChange", source="local_settings", file_path=str(file))
        file.unlink()

    def end(self, *, has_answered: bool) -> None:
        if has_answered:
            self._fire("Stop", stop_hook_active=False)
        self._fire("SessionEnd", reason="other")

    def _fire(self, event: str, **fields: object) -> Json:
        hooks = json.loads(Path(self.env["HOME"], ".claude/settings.json").read_bytes())["hooks"]
        handler = hooks[event][0]["hooks"][0]
        payload = {"hook_event_name": event, "cwd": str(self.project), **self.ids, **fields}
        output = subprocess.check_output(
            [handler["command"], *handler["args"]],
            input=json.dumps({"permission_mode": "default", **payload}).encode(),
            env=self.env | {"CLAUDE_PROJECT_DIR": str(self.project)},
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        answer: Json = json.loads(output or "{}")
        return answer
