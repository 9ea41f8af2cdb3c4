"""Count, across the batches of one turn, the calls that go nowhere."""

from __future__ import annotations

import zlib

from collector.tasks.notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.findings import Findings, Json

# A batch has only the text that Claude was given, with no flag for an error.
FAILURES = ("Exit code ", "<tool_use_error>", "Error: ", "File does not exist", "MCP error ")
LOOKS = ("Read", "Grep", "Glob")
LOOKING = ("ls", "cat", "head", "tail", "grep", "rg", "pwd", "git status", "git diff", "git log")
EDITS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def examine(batch: Json, state: str, findings: Findings) -> None:
    note, turn = Note.of_agent(state, "loops", batch), str(batch.get("prompt_id"))
    counts = note.read().get(turn, {})
    calls, counted = batch.get("tool_calls"), set()
    for call in calls if isinstance(calls, list) else ():
        tool, given = str(call.get("tool_name")), call.get("tool_input")
        named = given.get("command") or given.get("file_path") if isinstance(given, dict) else ""
        subject, response = str(named or ""), str(call.get("tool_response"))[:300]
        if "Hookwatch blocked" in response and response.startswith(("PreToolUse:", "Hookwatch")):
            how = key = "blocked"
        elif response.startswith(FAILURES) and "sleep " not in subject:  # That is waiting.
            how, key = "failing", _digest(repr((tool, subject if tool == "Bash" else given)))
        else:
            if not _only_looks(tool, subject):  # Something may have changed: a retry is no repeat.
                counts = {"blocked": max(0, counts.get("blocked", 0) - (tool in EDITS))}
            continue
        if key not in counted:  # Claude has not yet seen the answers to the rest of this batch.
            counted.add(key)
            counts[key] = counts.get(key, 0) + 1
            findings.add("loop", f"{tool} {subject}".strip(), how=how, times=counts[key])
    note.write({turn: counts})


def _only_looks(tool: str, command: str) -> bool:
    is_simple = tool == "Bash" and set(command).isdisjoint(">&;\n")
    return tool in LOOKS or (is_simple and any(f"{command} ".startswith(f"{c} ") for c in LOOKING))


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
