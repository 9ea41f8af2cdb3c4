"""Turn the hooks in a settings.json into rules, correcting the faults that have only one fix."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from collector.agents.claude.events import EVENTS, FILTERED, JUDGES, TOOL
from collector.agents.claude.rules.hook_checks import (
    as_text,
    misplaced_filter,
    misspelt_arguments,
)
from collector.agents.claude.rules.hook_rules import COMMON, FIELDS, USUAL_TIMEOUTS
from collector.agents.claude.settings import merging
from collector.agents.claude.settings.compiler import names_a_home
from collector.model import Json, Rule
from collector.policy.schema import faults
from collector.redaction.secrets import redact

_COMMAND_START = r"""(?:^|[;&|(\n]|-c )[\s"']{0,20}+(?:\w++=[^\s;&|(]*+ ++){0,20}+"""
_IN_THE_PROJECT = re.compile(
    r"""(?:CLAUDE_PROJECT_DIR(?::-[^}]{0,40})?\}?|--show-toplevel\)|\$\{?PWD\}?|\$\(pwd\))"?/"""
    rf"|{_COMMAND_START}(?:cd [\"']?\$\{{?CLAUDE_PROJECT_DIR"
    r"|(?:make|just|task|rake|yarn|pnpm(?! dlx)|(?:npm|bun) (?:run|test))(?![\w.-]))"
    r"|(?:^|[\s\"'])(?:\./)?\.claude/"
)
_HOME = r"""(?:~|\$\{?HOME\}?"?|/(?:Users|home)/[^/\s]+)/"""
_IN_A_HOME = re.compile(
    rf"{_COMMAND_START}{_HOME}|{_HOME}\S{{0,300}}\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php)\b"
)


@dataclass
class ImportedHook:
    """One hook in the file, and what became of it."""

    place: str  # Its path in the file, such as hooks.Stop[0].hooks[1].
    rule: Rule | None = None  # It is None if the hook cannot be a rule at all.
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # With any of these, the rule is switched off.


def hooks_in(settings: Json, source: str) -> Iterator[ImportedHook]:
    for event, groups in merging.without_ours(settings).get("hooks", {}).items():
        place = f"hooks.{event:.60}"
        if event not in EVENTS:
            yield ImportedHook(place, faults=[_unknown_event(event)])
        elif not isinstance(groups, list):
            yield ImportedHook(
                place, faults=["It is not a list. Put its entries in square brackets."]
            )
        else:
            for number, group in enumerate(groups):
                yield from _in_group(event, group, f"{place}[{number}]", source)


def _unknown_event(event: str) -> str:
    meant = next((name for name in EVENTS if name.lower() == event.strip().lower()), "")
    advice = f"Write {meant}." if meant else "It never ran. Make the rule in the editor."
    return f"Claude Code has no such event. {advice}"


def _in_group(event: str, group: object, place: str, source: str) -> Iterator[ImportedHook]:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        yield ImportedHook(place, faults=['It has no "hooks" list. Put the handler in one.'])
        return
    for number, handler in enumerate(group["hooks"]):
        found = ImportedHook(f"{place}.hooks[{number}]")
        if isinstance(handler, dict) and str(handler.get("type")) in FIELDS:
            hook = {**handler, "event": event, "matcher": group.get("matcher")}
            _make_rule(found, _corrected(hook, found.notes), source)
        else:
            found.faults.append(f'Its "type" must be one of {", ".join(FIELDS)}.')
        yield found


def _corrected(given: Json, notes: list[str]) -> Json:
    kind, event = given["type"], given["event"]
    hook = {name: value for name, value in given.items() if value not in (None, "")}
    for name in [name for name in hook if name not in (*COMMON, *FIELDS[kind])]:
        if hook[name] == "powershell":
            continue  # Leaving this out would hand its command to another shell.
        del hook[name]
        if name == "once":
            notes.append("once: It works only in a skill's own hooks, so it was left out.")
        elif name != "continueOnBlock":  # The compiler adds this where it is needed.
            notes.append(f"{name:.60}: It does nothing on this {kind} hook, so it was left out.")
    if "timeout" not in hook:
        hook["timeout"] = USUAL_TIMEOUTS[kind]
        notes.append(f"timeout: There was none. It is now {hook['timeout']} seconds.")
    if isinstance(hook.get("prompt"), str):
        while wrong := misspelt_arguments(hook["prompt"]):
            hook["prompt"] = hook["prompt"].replace(wrong[0], "$ARGUMENTS", 1)
            notes.append(f"prompt: {wrong[0]} is never filled in. It is now $ARGUMENTS.")
    if isinstance(matcher := hook.get("matcher"), str):
        call = misplaced_filter(matcher) if EVENTS[event].subject == TOOL else None
        if matcher == "*" or not EVENTS[event].subject:
            del hook["matcher"]
            if matcher not in ("*", ".*"):
                notes.append(f"matcher: {event} ignores it, so it was left out.")
        elif call and call[0] == matcher and event in FILTERED and "if" not in hook:
            hook |= {"matcher": call[1], "if": matcher}
            notes.append(f'matcher: {matcher} never matched, so it was moved to "if".')
    return hook


def _make_rule(found: ImportedHook, hook: Json, source: str) -> None:
    is_async = hook.get("async") or hook.get("asyncRewake")
    rule: Rule = {
        "id": "imported",
        "title": _title(hook),
        "reason": f"Imported from {source}.",
        "severity": "medium",
        "action": "block" if EVENTS[hook["event"]].refusal and not is_async else "flag",
        "enabled": True,
        "hook": hook,
    }
    found.faults = [f"{fault.field}: {fault}" for fault in faults(rule)]
    if not any(faults(rule | {"enabled": False})):  # Even a rule that is off must be well formed.
        if hook["type"] == "command":
            found.faults += _needs_local_files(" ".join([hook["command"], *hook.get("args", ())]))
        found.rule = rule | {"enabled": not found.faults, "hook": _without_secrets(hook)}
    if names_a_home(repr(hook)) and not _IN_A_HOME.search(str(hook.get("command"))):
        found.notes.append("It names one person's home folder, which other devices will not have.")


def _needs_local_files(command: str) -> list[str]:
    """Where its file is missing, Python or make exits with 2, which refuses the call."""
    if _IN_THE_PROJECT.search(command):
        return [
            "It needs files of the project that it came from. In any other project it would fail, "
            "which can refuse every call. Name that project under Repositories, then switch it on."
        ]
    if _IN_A_HOME.search(command):
        return [
            "It runs a script in one person's home folder. On any other device it would fail, "
            "which can refuse every call. Install the script on every device, then switch it on."
        ]
    return []


def _without_secrets(hook: Json) -> Json:
    """Each value is redacted after the key or argument before it, which may mark it as a secret."""

    def clean(value: Any, lead: str = "") -> Any:
        if isinstance(value, dict):
            return {name: clean(item, f'"{name}": "') for name, item in value.items()}
        if isinstance(value, list):
            leads = (f"{before} " for before in ["", *value])
            return [clean(item, lead) for item, lead in zip(value, leads, strict=False)]
        return redact(lead + value).removeprefix(redact(lead)) if isinstance(value, str) else value

    return {name: value if name == "prompt" else clean(value) for name, value in hook.items()}


def _title(hook: Json) -> str:
    if isinstance(hook.get("statusMessage"), str):
        return redact(hook["statusMessage"])[:100]
    names = ("tool", "url", "command", "prompt")
    what = redact(" ".join(str(hook[name]) for name in names if name in hook))
    arguments = hook.get("args") if isinstance(hook.get("args"), list) else []
    script = re.search(r"[\w.-]{1,60}\.(?:sh|py|[cm]?[jt]s|rb)\b", f"{what} {as_text(arguments)}")
    what = script[0] if script and hook["type"] not in JUDGES else " ".join(what.split())
    return f"{hook['event']}: {what[:60]}"
