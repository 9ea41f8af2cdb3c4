"""Read and rewrite what Claude Code's tools give back."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal

    from collector.model import Call, Json

MEDIA_TYPES = ("image", "audio", "pdf", "base64")
# A batch has only the text that the model was given, with no flag for an error.
FAILURES = ("Exit code ", "<tool_use_error>", "Error: ", "File does not exist", "MCP error ")


def map_texts(output: object, change: Callable[[str], str]) -> Any:
    """The shape is kept, because Claude Code ignores a replacement that has any other."""
    if isinstance(output, str):
        return change(output)
    if isinstance(output, list):
        return [map_texts(item, change) for item in output]
    if not isinstance(output, dict) or output.get("isImage") or output.get("type") in MEDIA_TYPES:
        return output
    return {name: map_texts(value, change) for name, value in output.items()}


def updated_payload(call: Call) -> Json:
    if "error" in call:
        return call["payload"] | {"error": call["error"]}
    return call["payload"] | {"tool_response": call.get("output")}


def setback(member: Call) -> Literal["blocked", "failing"] | None:
    text = str(member.get("output"))[:300]
    if "Hookwatch blocked" in text and text.startswith(("PreToolUse:", "Hookwatch")):
        return "blocked"
    return "failing" if text.startswith(FAILURES) else None
