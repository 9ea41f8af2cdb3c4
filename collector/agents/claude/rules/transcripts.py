"""Find, in a transcript, what the policy's own hooks refused. No event reports that."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from collector.agents.claude import local
from collector.agents.claude.events import JUDGES
from collector.agents.claude.rules.hook_checks import LONGEST_TIMEOUT
from collector.agents.claude.rules.hook_rules import prompt_of
from collector.agents.claude.settings import merging
from collector.context import Ruling
from collector.model import Json, Rule

FOLLOWED_SECONDS = LONGEST_TIMEOUT + 60  # How long after an event a hook may still answer it.

# A line that holds none of these is not worth parsing.
_KEYWORDS = (b"hook error: ", b"hook feedback:", b'"hook_blocking_', b'"hook_stopped_', b"by_hook")
_AGENT = "Agent hook condition was not met: "
_UNLABELLED_EVENTS = ("UserPromptSubmit", "PostToolBatch")
_IN_RESULT = re.compile(r"(PreToolUse):\S+ hook error: |(Task\w+) hook feedback:\n")
_FEEDBACK = re.compile(r"(\w+) hook feedback:\n")
_ON_PROMPT = re.compile(r"(\w+) operation blocked by hook:\n")


class _Refusal(NamedTuple):
    event: str
    text: str  # As Claude Code words it, usually with the hook's prompt or command in front.
    tool_use_id: str = ""


def path_of(payload: Json) -> str:
    path = str(payload.get("transcript_path"))
    if path.endswith(".jsonl") and (subagent := payload.get("agent_id")):
        # A subagent writes to a file of its own, although its events name its parent's.
        own = f"{path.removesuffix('.jsonl')}/subagents/agent-{subagent}.jsonl"
        path = str(payload.get("agent_transcript_path", own))
    return path if path.endswith(".jsonl") else ""


def read_line(
    data: bytes, rules: list[Rule], project: Path, user_settings: list[str]
) -> tuple[int, Json, Ruling] | None:
    """A refusal's time in milliseconds, a payload with the ids of its call, and its ruling."""
    if not any(keyword in data for keyword in _KEYWORDS):
        return None
    refusal = _refusal_in(line := json.loads(data))
    if not refusal or refusal.text.startswith("Hookwatch ran `"):  # The gate reports for itself.
        return None
    ruling = _ruling_on(refusal, rules, [*map(Path, user_settings), *local.project_files(project)])
    if not ruling and refusal.event not in ("Stop", "SubagentStop"):
        return None
    ids = {
        "session_id": line["sessionId"],
        "prompt_id": line.get("promptId"),
        "agent_id": line.get("agentId"),
        "tool_use_id": refusal.tool_use_id,
    }
    ruling = ruling or {"event": refusal.event}  # Of someone else's hook, only that it refused.
    ruling["id"] = line["uuid"]
    when = int(datetime.fromisoformat(line["timestamp"]).timestamp() * 1000)
    return when, {name: value for name, value in ids.items() if value}, ruling


def _refusal_in(line: Json) -> _Refusal | None:
    match line:
        case {
            "attachment": {"hookEvent": str(event), "blockingError": {"blockingError": str(text)}}
        }:
            is_call = event in ("PostToolUse", "PostToolUseFailure")
            call = str(line["attachment"].get("toolUseID")) if is_call else ""
            return _Refusal(event, text, call)
        case {"attachment": {"type": "hook_stopped_continuation", "hookEvent": "PostToolBatch"}}:
            return _Refusal("PostToolBatch", str(line["attachment"].get("message")))
        case {"promptSubmitEnding": {"ending": {"kind": "stopped_by_hook", "reason": str(text)}}}:
            return _Refusal("UserPromptSubmit", text)
        case {"promptSubmitEnding": dict(), "content": str(text)} if at := _ON_PROMPT.match(text):
            return _Refusal(at[1], text[at.end() :].partition("\n\nOriginal prompt: ")[0])
        case {"isMeta": True, "message": {"content": str(text)}} if at := _FEEDBACK.match(text):
            event = "SubagentStop" if at[1] == "Stop" and "agentId" in line else at[1]
            return _Refusal(event, text[at.end() :])
        case {"message": {"content": [{"is_error": True, "content": str(text)} as result]}}:
            if at := _IN_RESULT.match(text):
                return _Refusal(at[1] or at[2], text[at.end() :], str(result.get("tool_use_id")))
    return None


def _ruling_on(refusal: _Refusal, rules: list[Rule], settings: list[Path]) -> Ruling | None:
    """Name the rule behind a refusal, if the hook was one of ours."""
    rules = [rule for rule in rules if rule["hook"]["event"] == refusal.event]
    for rule in rules:
        if refusal.text.startswith(label := f"[{_label(rule)}]: "):
            return _ruling(rule, refusal.text.removeprefix(label))
    # For an agent hook, and on some events, Claude Code keeps only the reason.
    kind = "agent" if refusal.text.startswith(_AGENT) else "prompt"
    reason = refusal.text.removeprefix(_AGENT)
    for rule in rules:
        if rule["hook"]["type"] in JUDGES and reason.startswith(f"({rule['id']})"):
            return _ruling(rule, reason)
    has_label = reason.startswith(("[", "Hookwatch blocked"))
    is_unlabelled = kind == "agent" or (refusal.event in _UNLABELLED_EVENTS and not has_label)
    rules = [rule for rule in rules if rule["hook"]["type"] == kind]
    if not (is_unlabelled and rules) or any(_has_other(f, kind, refusal.event) for f in settings):
        return None
    if len(rules) == 1:
        return _ruling(rules[0], reason)
    titles = "; ".join(rule["title"] for rule in rules)
    return {"event": refusal.event, "type": kind, "title": f"One of: {titles}", "reason": reason}


def _has_other(file: Path, kind: str, event: str) -> bool:
    """Whether someone else's hook in this settings file could have refused in the same words."""
    groups = json.dumps(merging.without_ours(local.read(file)).get("hooks", {}).get(event))
    # On a prompt, a command hook can stop the turn in the same words as a prompt hook.
    return ('"type": "agent"' if kind == "agent" else '"type"') in groups


def _label(rule: Rule) -> str:
    hook = rule["hook"]
    if hook["type"] in JUDGES:
        return prompt_of(rule)
    if hook["type"] == "mcp_tool":
        return f"{hook['server']}/{hook['tool']}"
    return " ".join([hook.get("command") or hook.get("url", ""), *hook.get("args", ())])


def _ruling(rule: Rule, reason: str) -> Ruling:
    return {
        "event": rule["hook"]["event"],
        "type": rule["hook"]["type"],
        "rule": rule["id"],
        "title": rule["title"],
        "severity": rule["severity"],
        "reason": reason.removeprefix(f"({rule['id']})").strip(),
    }
