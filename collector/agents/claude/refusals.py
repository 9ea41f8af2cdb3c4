"""Recognise a refused tool call from the text that Claude Code sent to the model in its place."""

import re

_HOOK_ERROR = r"PreToolUse:\S{1,200} hook error: "
_OUR_COMMAND = r"\[(?:(?!\]: )[^\n]){0,2000}?hookwatch-hook\.py(?:[^\n]*?\]: |[^\n]*)"
_LINE = r"[^\n]*"

# The first row that matches at the start wins, and its groups make the reason. They stop before
# what the person typed, quoted file contents, and our hook's command, which holds a device secret.
_REFUSALS = [
    (by, re.compile(pattern, re.DOTALL))
    for by, pattern in (
        ("hookwatch", rf"({_HOOK_ERROR})?(Hookwatch (?:blocked|asks)\b.*)"),
        ("hookwatch", rf"({_HOOK_ERROR}){_OUR_COMMAND}(.*)"),
        ("hookwatch", rf"({_HOOK_ERROR})\[{_LINE}?\]: (Hookwatch (?:blocked|asks)\b.*)"),
        ("hook", rf"({_HOOK_ERROR}(?:\[.*?\]: )?\s*{_LINE})"),
        ("permission-mode", r"(Permission to use \S+ has been denied because [^\n.]* mode\.)"),
        ("permission-mode", r"(Auto mode is unavailable: [^\n.]*\.?)"),
        ("permission-mode", r"(Permission for this action (?:was|has been) denied[^\n.]*\.?)"),
        ("permission-rule", r"(Permission to (?:use|read|edit|write) .* has been denied\.)\s*\Z"),
        ("permission-rule", r"<tool_use_error>(File is [^\n<]* your permission settings[^\n<]*)"),
        ("no-approval", rf"(Claude requested permissions to {_LINE})"),
        ("no-approval", r"([\w.-]+ (?:in|to|from) '[^\n]*' needs approval\.)"),
        ("no-approval", r"(This (?:Bash )?command (?:requires|needs) approval)"),
        (
            "person",
            r"(The user doesn't want to (?:proceed with this tool use|take this action)\.?)",
        ),
        ("invalid", rf"<tool_use_error>({_LINE}?)(?:</tool_use_error>|\n|\Z)"),
    )
]


def read_refusal(response: object) -> tuple[str, str] | None:
    """Return who refused, and the part of the text that may leave the device once redacted."""
    if isinstance(response, str):
        for by, pattern in _REFUSALS:
            if match := pattern.match(response):
                # Our excerpt may be part of a secret, and too short to be recognised by itself.
                return by, "".join(match.groups("")).partition("\nMatched: ")[0].strip()
    return None
