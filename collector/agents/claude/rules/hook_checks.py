"""Find the mistakes that make a well-formed hook useless or harmful. Claude Code reports few."""

import ipaddress
import json
import re
from collections.abc import Iterator
from itertools import starmap

from collector.agents.claude.events import EVENTS, FILTERED, HOLDING, JUDGES, REPLACING, TOOL
from collector.agents.claude.rules.command_checks import Faults, command_faults
from collector.agents.claude.rules.hook_rules import USUAL_TIMEOUTS
from collector.agents.claude.rules.permissions import TOOLS, deny_faults, entry_fault
from collector.model import Json, Rule, RuleAction
from collector.policy.patterns import split
from collector.policy.validators import PolicyError, Unpublishable
from collector.redaction.secrets import find_secrets

LONGEST_TIMEOUT = 600
_URL = re.compile(r"https?://(\[[0-9a-fA-F:]+\]|[\w.-]+)(?::(\d{1,5}))?(?:[/?#]\S*)?", re.ASCII)
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")


def rule_faults(rule: Rule) -> Iterator[PolicyError]:
    if rule.get("deny"):
        yield from deny_faults(rule)
    if "hook" not in rule or not rule["enabled"]:  # An import keeps a faulty hook, switched off.
        return
    hook, (wanted, left_out) = rule["hook"], split(rule.get("repositories", []))
    if left_out and not wanted:
        yield Unpublishable(
            "repositories",
            "Claude Code reads this hook from a settings file, which cannot leave a repository "
            "out. Name the repositories that it is for, such as acme/*, as well.",
        )
    checks = (_event, _timeout, _matcher, _filter, _prompt, _http)
    found = [*_blocking(hook, rule["action"]), *(each for check in checks for each in check(hook))]
    yield from starmap(PolicyError, found)
    yield from starmap(Unpublishable, secrets_in_hook(hook))
    if hook["type"] == "command":
        yield from starmap(PolicyError, command_faults(hook))


def _event(hook: Json) -> Faults:
    name, types = hook["event"], EVENTS[hook["event"]].types
    if name in REPLACING:
        yield "event", f"Any hook on {name} breaks Claude Code's work trees. Choose another event."
    elif hook["type"] not in types:
        cure = f"Use {' or '.join(types)}, or choose another event."
        yield "type", f"{name} does not take, or does not heed, {hook['type']} hooks. {cure}"


def _blocking(hook: Json, action: RuleAction) -> Faults:
    name = hook["event"]
    can_block, is_async = EVENTS[name].refusal, hook.get("async") or hook.get("asyncRewake")
    if action == "ask":
        yield "action", 'A hook gives its own answer. Use "block" or "flag".'
    elif action == "block" and not can_block:
        yield "action", f"{name} cannot block. Let the hook only observe, or use an earlier event."
    elif action == "block" and is_async:
        yield "async", "Nothing waits for a hook in the background, so it cannot block. Drop one."
    elif action == "flag" and can_block and hook["type"] in JUDGES:
        yield "action", f'On {name} the model\'s refusal takes effect. Use "block".'
    if hook.get("onFailure") == "block" and (action != "block" or is_async):
        yield "onFailure", "Only a hook that may block can block when it fails. Let it continue."
    elif hook.get("onFailure") == "block" and name in HOLDING:
        yield "onFailure", f"On {name}, a broken hook would never let work end. Let it continue."


def _timeout(hook: Json) -> Faults:
    cure = f"Give one of up to {LONGEST_TIMEOUT} seconds, such as {USUAL_TIMEOUTS[hook['type']]}."
    if "timeout" not in hook:
        yield "timeout", f"With no timeout, a stuck hook can hold Claude for minutes. {cure}"
    elif not 0 < hook["timeout"] <= LONGEST_TIMEOUT:
        yield "timeout", f"The timeout is in seconds, and {hook['timeout']} is out of range. {cure}"


def _matcher(hook: Json) -> Faults:
    name, matcher = hook["event"], hook.get("matcher", "*")
    subject = EVENTS[name].subject
    if matcher == "*":
        return
    if not subject:
        yield "matcher", f"{name} ignores a matcher, so the hook would always run. Remove it."
    elif subject == TOOL and (call := misplaced_filter(matcher)):
        cure = f'Make it {call[1]}, and put {call[0]} in "if".'
        yield "matcher", f"A matcher sees only {subject}, so {matcher} never matches. {cure}"
    elif name == "FileChanged":
        if re.search(r"[*?\[]", matcher):
            yield "matcher", "FileChanged watches names, not patterns. List them, as in .env|.envrc"
    elif not _is_portable_regex(matcher):
        yield "matcher", f"{matcher} is not a regex for Claude Code. List names, as in Edit|Write."
    elif subject == TOOL:
        yield from _tool_names(matcher)


def misplaced_filter(matcher: str) -> re.Match[str] | None:
    """Find something like `Bash(git *)` in a matcher. It belongs in `if`."""
    calls = re.finditer(r"(?<![^|])(\w+)\([^|]*?\)(?![^|])", matcher)
    return next((call for call in calls if call[1] in TOOLS), None)


def _is_portable_regex(matcher: str) -> bool:
    try:
        re.compile(matcher)
    except (re.error, OverflowError, RecursionError):
        return False
    return not re.search(r"\(\?[^:=!]|[*+?}]\+|\\[AZ]", matcher)  # JavaScript has none of these.


def _tool_names(matcher: str) -> Faults:
    if not re.fullmatch(r"[\w|-]+", matcher):
        return
    for name in matcher.split("|"):
        meant = next((tool for tool in TOOLS if tool.lower() == name.lower()), name)
        if meant != name:
            yield "matcher", f"A matcher minds letter case, so {name} never matches. Write {meant}."
        elif name.startswith("mcp__") and name.count("__") == 1:
            yield "matcher", f"{name} is a server, not a tool. For all its tools, write {name}__.*"


def _filter(hook: Json) -> Faults:
    if "if" not in hook:
        return
    name, matcher, tool = hook["event"], hook.get("matcher", "*"), hook["if"].partition("(")[0]
    if name not in FILTERED:
        yield "if", f'{name} has no tool call to filter, so the hook would never run. Remove "if".'
    elif fault := entry_fault(hook["if"]):
        yield "if", fault
    elif tool in TOOLS and re.fullmatch(r"[\w|]+", matcher) and not _covers(matcher, tool):
        yield "if", f"The matcher leaves {tool} out, so the hook would never run. Add {tool} to it."


def _covers(matcher: str, tool: str) -> bool:
    related = {"Edit": "Write MultiEdit NotebookEdit", "Read": "Grep Glob", "Bash": "Monitor"}
    return not {tool, *related.get(tool, "").split()}.isdisjoint(matcher.split("|"))


def _prompt(hook: Json) -> Faults:
    if wrong := misspelt_arguments(hook.get("prompt", "")):
        cure = "Write $ARGUMENTS, or leave it out: it is added for you."
        yield "prompt", f"{wrong[0]} is not filled in, and reaches the model as it is. {cure}"
    if re.search(r"""["']decision["']\s*:""", hook.get("prompt", "")):
        cure = "Remove that part, and say only when to refuse: the right format is added for you."
        yield "prompt", f'It asks for a "decision", but Claude Code reads only "ok". {cure}'
    if not re.fullmatch(r"[\w.:/@\[\]-]*", hook.get("model", "")):
        yield "model", "That is not a model's id. Give one such as claude-haiku-4-5, or none."


def misspelt_arguments(prompt: str) -> re.Match[str] | None:
    return re.search(
        r"(?!\$ARGUMENTS\b)\$(?:\{(?i:args|arguments?)\}|(?i:args|arguments?)\b)", prompt
    )


def _http(hook: Json) -> Faults:
    if "url" in hook and not _is_url(hook["url"]):
        yield "url", "Claude Code would not load that. Write it like https://hooks.example/check."
    elif _VARIABLE.search(hook.get("url", "")):
        yield "url", "Variables are filled in only in headers. Move it to one."
    allowed = hook.get("allowedEnvVars", [])
    for name, value in hook.get("headers", {}).items():
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not re.fullmatch(r"[ -~]*", value):
            yield "headers", f"{name!r} cannot be sent. Write each header as Name: value, in ASCII."
        for variable in _VARIABLE.findall(value):
            if variable not in allowed:
                cure = f"Add {variable} to the allowed variables."
                yield "allowedEnvVars", f"${variable} in {name} would be sent as nothing. {cure}"


def _is_url(url: str) -> bool:
    """Stricter than the client, which ignores the whole file for a URL that it cannot parse."""
    if not (parts := _URL.fullmatch(url)) or int(parts[2] or 80) not in range(1, 65536):
        return False
    try:
        if re.fullmatch(r"(?:[\w-]+\.)*[A-Za-z][\w-]*", parts[1]):
            parts[1].lower().encode().decode("idna")
        elif parts[1].startswith("["):
            ipaddress.IPv6Address(parts[1][1:-1])
        else:
            ipaddress.IPv4Address(parts[1])
    except ValueError:
        return False
    return True


def secrets_in_hook(hook: Json) -> Faults:
    """Find secrets, which would go to every device, into the trail and into git."""
    for field in ("command", "args", "url", "headers", "input"):
        if find_secrets(as_text(hook.get(field, ""))):
            cure = "Keep it in an environment variable on each device, and name that instead."
            yield field, f"This holds a secret, which every device and auditor could read. {cure}"


def as_text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)
