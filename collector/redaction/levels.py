"""How much of an event leaves a device. The policy's `capture` chooses."""

from typing import Any

from collector.redaction.fields import IDENTIFIERS

Json = dict[str, Any]

METADATA, COMMANDS, PROMPTS, OUTPUTS = "metadata", "commands", "prompts", "outputs"
LEVELS = {
    METADATA: "Metadata only: times, the names of tools and rules, verdicts and outcomes",
    COMMANDS: "Commands, paths and URLs, and no prompts, output or file contents",
    PROMPTS: "Commands, paths, URLs and prompts, and no output or file contents",
    OUTPUTS: "Commands, paths, URLs, prompts, Claude's last messages, and tools' output, "
    "which holds the contents of files",
}

_PLAIN = {*IDENTIFIERS, "model", "source", "trigger", "notification_type", "hookwatch"}
_WITH_FIXED_REASONS = ("Interrupt", "SessionEnd")
# Of each part that the device adds, the fields that hold nothing of the developer's.
_KEPT = {
    "decision": ("verdict", "policy", "engine", "reference", "call"),
    "ruling": ("id", "event", "type", "rule", "title", "severity"),
    "report": ("task", "result", "rule", "title", "severity"),
}


def at_level(event: Json, level: str) -> Json:
    """A captured event, less what the lowest level leaves out."""
    if level != METADATA:
        return event
    plain = _PLAIN | {"reason"} if event.get("hook_event_name") in _WITH_FIXED_REASONS else _PLAIN
    bare = _only(event, plain)
    if isinstance(calls := event.get("tool_calls"), list):
        bare["tool_calls"] = list(map(_call, calls))
    context = bare["hookwatch"] = dict(event["hookwatch"])
    for name in ("project", "kept"):
        context.pop(name, None)
    for part in _KEPT.keys() & context.keys():
        context[part] = {name: context[part][name] for name in _KEPT[part] if name in context[part]}
    if decision := event["hookwatch"].get("decision"):
        matches = [
            {name: match[name] for name in match if name != "repositories"} | {"excerpt": ""}
            for match in decision.get("matches", ())
        ]
        context["decision"] |= {"matches": matches, "effects": [], "level": METADATA}
    return bare


def _call(call: Json) -> Json:
    refusal = {"refusal": {"by": call["refusal"]["by"]}} if "refusal" in call else {}
    return _only(call, set(IDENTIFIERS)) | refusal


def _only(source: Json, plain: set[str]) -> Json:
    return {
        name: value if name in plain or isinstance(value, int | float | None) else _size(value)
        for name, value in source.items()
    }


def _size(value: object) -> Json:
    if isinstance(value, dict) and value.keys() == {"withheld"}:
        return value
    return {"withheld": len(str(value).encode(errors="surrogatepass"))}
