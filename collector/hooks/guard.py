"""The guard: decide, record the verdict, answer. It never says `allow` and never waits."""

from __future__ import annotations

import gc
import os
import sys
import time

from collector import SENDER_FAILED
from collector.effects.disk.probe import Probe
from collector.hooks import codec
from collector.hooks.decision import decide, without_judging
from collector.hooks.policy_file import load_policy
from collector.hooks.spool import MAX_PAYLOAD_BYTES, read_payload, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.hooks.decision import Json

SUBJECTS = {"tool_name", "tool_calls", "prompt", "source"}
DRY_RUN = "--dry-run"  # The checks try the guard with no exceptions, and nothing is recorded.


def main(state: str) -> int:
    gc.disable()  # The process is short, and collecting takes a third of a long command's time.
    started = time.time_ns()
    payload, size = read_payload()
    call, policy, decision = judge(state, payload, size)
    event = call.get("hook_event_name", "PreToolUse")
    if decision["verdict"] == "asked" and event != "PreToolUse":
        decision["verdict"] = "blocked"  # No other event has a way to ask.

    notice: Json = {}
    if DRY_RUN not in sys.argv:
        recorded = decision
        if event == "UserPromptSubmit":
            from collector.hooks.leaks import prompt_to_record

            probe = probe_for(state, _project_of(call))
            payload, recorded = prompt_to_record(state, probe, payload, decision)
        try:
            record(state, started, payload, size, codec.dumps(recorded).encode())
        except OSError as error:
            notice = _warning(f"could not record this action ({error.strerror})", "status")
        else:
            if os.path.exists(f"{state}/{SENDER_FAILED}"):
                notice = _warning("cannot start its sender, so events wait here", "sync")
    if event == "UserPromptSubmit" and decision["verdict"] != "blocked" and _has_tasks(policy):
        from collector.hooks.work import perform  # One process an event, so the guard does these.

        notice |= perform(state, call, policy)
    return answer(event, decision, notice)


def _warning(trouble: str, verb: str) -> Json:
    from collector.hooks.explanation import own_command

    remedy = f"Run `{own_command()} {verb}`."
    return {"systemMessage": f"Hookwatch {trouble}. The rules still apply. {remedy}"}


def _has_tasks(policy: Json) -> bool:
    return bool(policy) and "UserPromptSubmit" in policy.get("keywords", ["UserPromptSubmit"])


def judge(state: str, payload: bytes, size: int) -> tuple[Json, Json, Json]:
    """The call, the policy and the decision, whatever the payload or the policy file holds."""
    call: Json = {}
    policy: Json = {}
    try:
        call, fault = _parse(payload, size)
        policy = load_policy(state)
        if fault:
            return call, policy, without_judging("asked", fault, policy)
        project = _project_of(call)
        if DRY_RUN in sys.argv:
            return call, policy, decide(call, policy, probe_for(state, project), state)
        return call, policy, judge_call(state, call, policy, project, spends=True)
    except Exception as error:
        verdict = "flagged" if os.path.exists(f"{state}/fails-open") else "blocked"
        cause = f"the guard failed with {type(error).__name__}; run `hookwatch status`"
        return call, policy, without_judging(verdict, cause, policy)


def judge_call(state: str, call: Json, policy: Json, project: str, *, spends: bool) -> Json:
    decision = decide(call, policy, probe_for(state, project), state)
    is_stopped = decision["verdict"] in ("blocked", "asked")
    if not is_stopped or call.get("hook_event_name") in ("ConfigChange", "PostToolBatch"):
        return decision
    from collector.hooks.exceptions import reconsider

    return reconsider(state, call, project, decision, spends=spends)


def _project_of(call: Json) -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR") or str(call.get("cwd") or os.getcwd())


def probe_for(state: str, project: str) -> Probe:
    home, config = (os.environ.get(name, "") for name in ("HOME", "CLAUDE_CONFIG_DIR"))
    probe = Probe(os.path.dirname(state), project, home, config)
    if os.path.islink(f"{state}/config"):  # It is managed, so the state is not in the user's home.
        from collector.hooks.managed import own_homes

        probe.homes[1:1] = [each for each in own_homes() if each not in probe.homes]
    return probe


def _parse(payload: bytes, size: int) -> tuple[Json, str]:
    """The call, or what keeps it from being one."""
    if size > MAX_PAYLOAD_BYTES:
        return {}, f"it is larger than {MAX_PAYLOAD_BYTES >> 20} MiB"
    try:
        call = codec.loads(payload.decode(errors="replace"))
    except (ValueError, RecursionError):
        return {}, "its description is not valid JSON"
    if not isinstance(call, dict) or not call.keys() & SUBJECTS:
        return {}, "it names neither a tool, nor a prompt, nor a settings file"
    return call, ""


def answer(event: str, decision: Json, reply: Json) -> int:
    """Speak to the client in the form that `event` obeys, and give the exit status."""
    verdict = decision["verdict"]
    if verdict in ("blocked", "asked"):
        from collector.hooks.explanation import explain  # Most calls need none.

        if event == "PreToolUse":
            reply["hookSpecificOutput"] = {
                "hookEventName": event,
                "permissionDecision": "deny" if verdict == "blocked" else "ask",
                "permissionDecisionReason": explain(decision),
            }
        elif event == "UserPromptSubmit":
            reply |= {"decision": "block", "reason": explain(decision, "this prompt")}
        else:
            subject = {"ConfigChange": "this change", "PostToolBatch": "the rest of this turn"}
            print(explain(decision, subject.get(event, "this call")), file=sys.stderr, flush=True)
            return 2
    if reply:
        print(codec.dumps(reply), flush=True)
    return 0
