"""Count, across the batches of one turn, the calls that go nowhere."""

from __future__ import annotations

import zlib

from collector.workflow.notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.findings import Findings, Json

# A batch has only the text that Claude was given, with no flag for an error.
FAILURES = ("Exit code ", "<tool_use_error>", "Error: ", "File does not exist", "MCP error ")
LOOKS = ("Read", "Grep", "Glob")


def examine(batch: Json, state: str, findings: Findings) -> None:
    note, turn = Note.of_agent(state, "loops", batch), str(batch.get("prompt_id"))
    counts = note.read().get(turn, {})
    calls = batch.get("tool_calls")
    for call in calls if isinstance(calls, list) else ():
        tool, given = str(call.get("tool_name")), call.get("tool_input")
        subject = given.get("command") or given.get("file_path") if isinstance(given, dict) else ""
        response = str(call.get("tool_response"))[:300]
        if "Hookwatch blocked" in response and response.startswith(("PreToolUse:", "Hookwatch")):
            how = key = "blocked"
        elif response.startswith(FAILURES):
            how, key = "failing", _digest(repr((tool, subject if tool == "Bash" else given)))
        else:
            if tool not in LOOKS:  # Something may have changed, so a retry is no repeat.
                counts = {"blocked": counts.get("blocked", 0)}
            continue
        counts[key] = counts.get(key, 0) + 1
        findings.add("loop", f"{tool} {subject or ''}".strip(), how=how, times=counts[key])
    note.write({turn: counts})


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
