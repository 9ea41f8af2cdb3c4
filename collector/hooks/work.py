"""Record an event, do the tasks that the policy has for it, and answer the client."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import os
import time

from collector.effects.disk.probe import Probe
from collector.effects.disk.repository import names_of
from collector.hooks import codec
from collector.hooks.policy_file import load_policy
from collector.hooks.spool import read_payload, record
from collector.tasks.notes import Note
from collector.tasks.runner import run_tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from collector.tasks.job import Answer, Json

# What a report needs to find its session, and its call.
IDENTIFIERS = ("session_id", "prompt_id", "agent_id", "tool_use_id")


def main(state: str) -> int:
    gc.disable()  # The process is short.
    # The event is not recorded at once, and the client ends a hook when the developer interrupts.
    _signal.signal(_signal.SIGTERM, _signal.default_int_handler)
    started, (payload, size) = time.time_ns(), read_payload()
    try:
        call = {**codec.loads(payload.decode(errors="replace"))}
    except (ValueError, TypeError, RecursionError):
        call = {}
    # The gate has its own row, so the stop that follows its refusal needs none.
    follows = call.get("stop_hook_active") and "held" in Note.of_agent(state, "gate", call).read()
    is_recorded = False

    def record_event(answer: Answer | None = None) -> None:
        nonlocal payload, is_recorded
        if answer and answer.is_call_masked:
            payload = codec.dumps(call).encode()
        _record(state, started, payload, size, {"followed": True} if follows else {})
        is_recorded = True

    try:
        reply = perform(state, call, load_policy(state), record_event)
    finally:
        if not is_recorded:  # The policy cannot be read, or the hook was interrupted.
            record_event()
    if reply:
        print(codec.dumps(reply), flush=True)
    return 0


def perform(
    state: str, call: Json, policy: Json, once_masked: Callable[[Answer], None] | None = None
) -> Json:
    """Do the tasks, put their reports in the spool, and give what the client should be told."""
    folder = str(call.get("cwd") or os.getcwd())
    home = os.environ.get("HOME", "")
    probe = Probe(os.path.dirname(state), os.environ.get("CLAUDE_PROJECT_DIR") or folder, home)
    repository = names_of(probe, probe.project, folder)
    answer = run_tasks(call, policy, state, probe, repository, once_masked)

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
