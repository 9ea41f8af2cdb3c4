"""Record an event, do the tasks that the policy has for it, and answer the client."""

from __future__ import annotations

import os
import time

from collector.effects.probe import Probe
from collector.effects.repository import names_of
from collector.hooks import codec
from collector.hooks.policy_file import load_policy
from collector.hooks.spool import read_payload, record
from collector.workflow.notes import Note
from collector.workflow.runner import run_tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.workflow.job import Json

# What a report needs to find its session, and its call.
IDENTIFIERS = ("session_id", "prompt_id", "agent_id", "tool_use_id")


def main(state: str) -> int:
    started, (payload, size) = time.time_ns(), read_payload()
    try:
        call = {**codec.loads(payload.decode(errors="replace"))}
    except (ValueError, TypeError, RecursionError):
        call = {}
    # The gate has its own row, so the stop that follows its refusal needs none.
    follows = call.get("stop_hook_active") and "held" in Note.of_agent(state, "gate", call).read()
    # First, because a task may take minutes, and be interrupted.
    _record(state, started, payload, size, {"followed": True} if follows else {})
    if reply := perform(state, call, load_policy(state)):
        print(codec.dumps(reply), flush=True)
    return 0


def perform(state: str, call: Json, policy: Json) -> Json:
    """Do the tasks, put their reports in the spool, and give what the client should be told."""
    folder = str(call.get("cwd") or os.getcwd())
    home = os.environ.get("HOME", "")
    probe = Probe(os.path.dirname(state), os.environ.get("CLAUDE_PROJECT_DIR") or folder, home)
    answer = run_tasks(call, policy, state, probe, names_of(probe, probe.project, folder))

    subject = codec.dumps({name: call[name] for name in IDENTIFIERS if name in call}).encode()
    for report in answer.reports:
        _record(state, time.time_ns(), subject, len(subject), {"report": report})

    specific = {
        "additionalContext": "\n\n".join(answer.context),
        "updatedToolOutput": answer.output,
    }
    reply: Json = {"systemMessage": "\n".join(answer.shown)} if answer.shown else {}
    if specific := {name: value for name, value in specific.items() if value}:
        reply["hookSpecificOutput"] = {"hookEventName": call["hook_event_name"], **specific}
    if answer.refusal:
        reply |= {"decision": "block", "reason": answer.refusal}
    return reply


def _record(state: str, at: int, payload: bytes, size: int, context: Json) -> None:
    try:
        record(state, at, payload, size, codec.dumps(context).encode() if context else b"")
    except OSError:
        pass  # The trail gets a gap, and the work goes on.
