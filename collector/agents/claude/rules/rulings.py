"""What a stored ruling means: a refusal by a hook that Claude Code runs itself."""

from collector.agents.claude.events import JUDGES
from collector.agents.claude.payloads import PHASES
from collector.context import Ruling
from collector.model import Phase, Result


def result_of(ruling: Ruling) -> Result | None:
    if phase_of(ruling) in ("after-tool", "tool-failed"):
        return None  # The call had already run. Claude was only told what is wrong with it.
    if is_judgement(ruling):
        refused_by = "judgement"
    else:  # Only the policy's own hooks have a known type.
        refused_by = "external" if ruling.get("type") else "hook"
    return Result("refused", refused_by, ruling.get("reason", ""))


def is_judgement(ruling: Ruling) -> bool:
    """Whether a model gave the ruling, and not a program."""
    return ruling.get("type") in JUDGES


def phase_of(ruling: Ruling) -> Phase:
    event = ruling["event"]
    return "prompt" if event == "UserPromptExpansion" else PHASES.get(event, "other")
