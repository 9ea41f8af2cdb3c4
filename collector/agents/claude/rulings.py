"""Find, in a transcript, what the policy's own hooks refused. No event reports that."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from collector.agents.claude.events import JUDGES
from collector.agents.claude.settings.hook_rules import prompt_of

Json = dict[str, Any]

# A line that holds none of these is not worth parsing.
SIGNS = (b"hook error: ", b"hook feedback:", b'"hook_blocking_', b'"hook_stopped_', b"by_hook")
_AGENT = "Agent hook condition was not met: "
_BARE_EVENTS = ("UserPromptSubmit", "PostToolBatch")
_IN_RESULT = re.compile(r"(PreToolUse):\S+ hook error: |(Task\w+) hook feedback:\n")
_FEEDBACK = re.compile(r"(\w+) hook feedback:\n")
_BEFORE_PROMPT = re.compile(r"(\w+) operation blocked by hook:\n")


class Refusal(NamedTuple):
    event: str
    text: str  # As the client words it, with the hook's prompt or command in front if it does.
    tool_use_id: str = ""


def refusal_in(line: Json) -> Refusal | None:
    """What one line of a transcript says that a hook refused."""
    match line:
        case {
            "attachment": {"hookEvent": str(event), "blockingError": {"blockingError": str(text)}}
        }:
            is_call = event in ("PostToolUse", "PostToolUseFailure")
            return Refusal(event, text, str(line["attachment"].get("toolUseID")) * is_call)
        case {"attachment": {"type": "hook_stopped_continuation", "hookEvent": "PostToolBatch"}}:
            return Refusal("PostToolBatch", str(line["attachment"].get("message")))
        case {"promptSubmitEnding": {"ending": {"kind": "stopped_by_hook", "reason": str(text)}}}:
            return Refusal("UserPromptSubmit", text)
        case {"promptSubmitEnding": dict(), "content": str(text)} if at := _BEFORE_PROMPT.match(
            text
        ):
            return Refusal(at[1], text[at.end() :].partition("\n\nOriginal prompt: ")[0])
        case {"isMeta": True, "message": {"content": str(text)}} if at := _FEEDBACK.match(text):
            event = "SubagentStop" if at[1] == "Stop" and "agentId" in line else at[1]
            return Refusal(event, text[at.end() :])
        case {"message": {"content": [{"is_error": True, "content": str(text)} as result]}}:
            if at := _IN_RESULT.match(text):
                return Refusal(at[1] or at[2], text[at.end() :], str(result.get("tool_use_id")))
    return None


def ruling_on(refusal: Refusal, rules: list[Json], is_shared: Callable[[str], bool]) -> Json | None:
    """The rule behind a refusal, and its reason, if it is one of ours.

    `is_shared` says whether someone else has a hook of a type on this event too.
    """
    rules = [rule for rule in rules if rule["hook"]["event"] == refusal.event]
    for rule in rules:
        if refusal.text.startswith(lead := f"[{_label(rule)}]: "):
            return _ruling(refusal, rule, refusal.text.removeprefix(lead))
    # For an agent, and on these events, the client keeps only the reason.
    kind = "agent" if refusal.text.startswith(_AGENT) else "prompt"
    reason = refusal.text.removeprefix(_AGENT)
    for rule in rules:
        if rule["hook"]["type"] in JUDGES and reason.startswith(f"({rule['id']})"):
            return _ruling(refusal, rule, reason)
    is_unlabelled = not reason.startswith(("[", "Hookwatch blocked"))
    is_bare = kind == "agent" or (refusal.event in _BARE_EVENTS and is_unlabelled)
    rules = [rule for rule in rules if rule["hook"]["type"] == kind]
    if not (is_bare and rules) or is_shared(kind):
        return None
    if len(rules) == 1:
        return _ruling(refusal, rules[0], reason)
    titles = "; ".join(rule["title"] for rule in rules)
    return {"event": refusal.event, "type": kind, "title": f"One of: {titles}", "reason": reason}


def _label(rule: Json) -> str:
    hook = rule["hook"]
    if hook["type"] in JUDGES:
        return prompt_of(rule)
    if hook["type"] == "mcp_tool":
        return f"{hook['server']}/{hook['tool']}"
    return " ".join([hook.get("command") or hook.get("url", ""), *hook.get("args", ())])


def _ruling(refusal: Refusal, rule: Json, reason: str) -> Json:
    return {
        "event": refusal.event,
        "type": rule["hook"]["type"],
        "rule": rule["id"],
        "title": rule["title"],
        "severity": rule["severity"],
        "reason": reason.removeprefix(f"({rule['id']})").strip(),
    }
