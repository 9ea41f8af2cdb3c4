"""The texts in a tool's output, whatever its shape."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

PICTURES = ("image", "audio", "pdf", "base64")


def rewritten(output: object, change: Callable[[str], str]) -> object:
    """The same shape, with each text changed. The client ignores output of any other shape."""
    if isinstance(output, str):
        return change(output)
    if isinstance(output, list):
        return [rewritten(item, change) for item in output]
    if not isinstance(output, dict) or output.get("isImage") or output.get("type") in PICTURES:
        return output
    return {name: rewritten(value, change) for name, value in output.items()}


def texts_in(output: object) -> list[str]:
    texts: list[str] = []

    def keep(text: str) -> str:
        texts.append(text)
        return text

    rewritten(output, keep)
    return texts
