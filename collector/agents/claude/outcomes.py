"""What Claude Code's stored events say about the outcome of an action."""

from collector.agents.claude.events import JUDGES
from collector.agents.claude.payloads import phase_of, text_in
from collector.context import Ruling
from collector.model import Call, Phase, Result


def result_of(call: Call) -> Result | None:
    payload = call["payload"]
    match call["phase"]:
        case "after-tool":
            return Result("ran")
        case "tool-failed":
            return Result("failed", reason=call["error"])
        case "permission-denied":
            return Result("refused", "permission-mode", text_in(payload, "reason"))
        case "interrupt" if payload.get("reason") == "permission_denied":
            return Result("refused", "person")
    # The device adds this to a call in a batch whose response was a refusal.
    if (refusal := payload.get("refusal")) and isinstance(refusal, dict):
        return Result("refused", text_in(refusal, "by"), text_in(refusal, "reason"))
    return None


def result_of_ruling(ruling: Ruling) -> Result | None:
    if phase_of(ruling["event"]) in ("after-tool", "tool-failed"):
        return None  # The call had already run. Claude was only told what is wrong with it.
    if is_judgement(ruling):
        refused_by = "judgement"
    else:  # Only the policy's own hooks have a known type.
        refused_by = "external" if ruling.get("type") else "hook"
    return Result("refused", refused_by, ruling.get("reason", ""))


def is_judgement(ruling: Ruling) -> bool:
    return ruling.get("type") in JUDGES


def phase_of_ruling(ruling: Ruling) -> Phase:
    return "prompt" if ruling["event"] == "UserPromptExpansion" else phase_of(ruling["event"])


def confirms_block(call: Call) -> bool:
    return call["event"] == "PreToolUse"  # Its PostToolBatch does.
