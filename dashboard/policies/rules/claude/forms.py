"""The forms of the rules that Claude Code runs itself: judgements, and external hooks."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms

from collector.agents.claude.events import EVENTS, FILTERED, REPLACING
from collector.agents.claude.rules.hook_rules import COMMON, FIELDS, group_of
from collector.model import Json, Rule
from collector.policy.schema import faults
from dashboard.policies.rules.drafts import unique_ids
from dashboard.policies.rules.forms.base import Builder, RuleForm
from dashboard.policies.rules.forms.fields import CodeField, ListField, ProseField, WordField, lines


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise forms.ValidationError("A quote is not closed. Close it.") from None


def _pairs(text: str) -> dict[str, str]:
    pairs = [line.partition(":") for line in lines(text)]
    if not all(name.strip() and colon for name, colon, _ in pairs):
        raise forms.ValidationError("Write each line as name: value.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _as_typed(value: object) -> str:
    """The text that `_value` reads back as `value`, with no quotes if it needs none."""
    is_plain = isinstance(value, str) and value != "" and _value(value) == value
    return str(value) if is_plain else json.dumps(value)


def _value(typed: str) -> object:
    try:
        return json.loads(typed)
    except (ValueError, RecursionError):
        return typed.strip().replace("\n", " ")


class HookForm(RuleForm):
    """Its fields are named as in settings.json."""

    type: ClassVar[str]
    page = "rules/claude/hook.html"
    error_fields = {"type": "event"}
    help_texts = {
        "reason": "Why this rule exists, for other admins and auditors.",
        "safer": "Optional. The model can pass this on to Claude.",
        "repositories": "One per line. If you name any, the hook goes only into those "
        "repositories' project and local settings, which “hookwatch install” writes.",
    }

    matcher = WordField(
        placeholder="Edit|Write",
        help_text="Names with | between them, or a regex. On a tool's event it sees only the "
        "tool's name. Leave it empty for all.",
    )
    timeout = forms.FloatField(label="Timeout, in seconds", required=False)
    statusMessage = forms.CharField(
        label="Status message",
        required=False,
        max_length=200,
        help_text="Optional. The developer sees this while it runs, or else the rule's name.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["if"] = WordField(
            label="Only if",
            placeholder="Bash(git push *)",
            help_text="Optional. One permission rule, which saves running the hook on other "
            "calls. It misses a program given by its path, and one inside bash -c.",
        )
        offered = (n for n, e in EVENTS.items() if self.type in e.types and n not in REPLACING)
        events = dict.fromkeys([*offered, *filter(None, [self.initial.get("event")])])
        choices = [(name, f"{EVENTS[name].when} ({name})") for name in events]
        self.fields["event"] = forms.ChoiceField(label="When", choices=choices)
        matched = (name for name in events if EVENTS[name].subject)
        self.fields["matcher"].widget.attrs["data-events"] = " ".join(matched)
        self.fields["if"].widget.attrs["data-events"] = " ".join(FILTERED)

    def clean_timeout(self) -> float | None:
        seconds: float | None = self.cleaned_data["timeout"]
        return int(seconds) if seconds is not None and seconds.is_integer() else seconds

    def values_for(self, rule: Rule) -> Mapping[str, object]:
        return {**super().values_for(rule), **rule["hook"]}

    def builders(self) -> dict[str, Builder]:
        fields = tuple(name for name in (*COMMON, *FIELDS[self.type]) if name in self.fields)
        return super().builders() | {"hook": Builder(fields, lambda: self._hook(fields))}

    def _hook(self, fields: tuple[str, ...]) -> Json:
        hook = dict(self.rule["hook"]) if self.rule else {"type": self.type}
        for name in filter(self.was_edited, fields):
            hook.pop(name, None)
            if (value := self.cleaned_data[name]) or (name == "timeout" and value is not None):
                hook[name] = value
        return hook

    def preview(self) -> dict[str, object]:
        """The entry that devices would get in settings.json."""
        rule = self.definition
        if not self.rule:
            rule = rule | {"id": unique_ids([rule["title"]], set())[0]}
        event = rule["hook"]["event"]
        return {
            "rule": rule,
            "entry": json.dumps({event: [group_of(rule)]}, indent=2, ensure_ascii=False),
            "event": EVENTS[event],
            "faults": faults(rule | {"enabled": True}),
        }


class PromptForm(HookForm):
    type = "prompt"

    prompt = ProseField(
        label="What to check, and when to refuse",
        rows=6,
        max_length=10_000,
        help_text="Write only the question. The event, the format of the answer and a way out "
        "of loops are added for you.",
    )
    model = WordField(
        placeholder="claude-haiku-4-5",
        help_text="Optional. A model's full id: a short name such as haiku may be sent as it is. "
        "Without one, Claude Code picks a fast model, or behind a gateway the session's own.",
    )

    def builders(self) -> dict[str, Builder]:
        return super().builders() | {"action": Builder(["event"], self._action)}

    def _action(self) -> str:
        return "block" if EVENTS[self.cleaned_data["event"]].refusal else "flag"


class AgentForm(PromptForm):
    type = "agent"


class ExternalForm(HookForm):
    omitted = ("safer",)

    action = forms.ChoiceField(
        label="What it is for",
        choices=[("block", "It may refuse"), ("flag", "It only observes, or comments")],
    )
    onFailure = forms.ChoiceField(
        label="If it fails or times out",
        required=False,
        choices=[("", "Go on"), ("block", "Block")],
    )


class CommandForm(ExternalForm):
    type = "command"

    command = CodeField(
        required=True,
        placeholder='"$CLAUDE_PROJECT_DIR"/scripts/check.sh',
        help_text="Run by /bin/sh, with the event as JSON on standard input. Exit 2 refuses, and "
        "what it wrote to standard error is the reason.",
    )
    args = ListField(
        _words,
        shlex.join,
        rows=1,
        label="Arguments",
        help_text="Optional. With any, there is no shell, and the command is only a program.",
    )
    asyncRewake = forms.BooleanField(
        label="Run it in the background, and wake Claude if it exits 2", required=False
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["async"] = forms.BooleanField(label="Run it in the background", required=False)


class HttpForm(ExternalForm):
    type = "http"

    url = WordField(
        label="URL",
        required=True,
        placeholder="https://hooks.example/check",
        help_text="The whole event is posted to it, and Claude waits for the answer.",
    )
    headers = ListField(
        _pairs,
        lambda pairs: "\n".join(f"{name}: {value}" for name, value in pairs.items()),
        placeholder="Authorization: Bearer $HOOK_TOKEN",
        help_text="One per line.",
    )
    allowedEnvVars = ListField(
        lambda text: [name.strip("${}") for name in lines(re.sub("[ ,]", "\n", text))],
        ", ".join,
        rows=1,
        label="Allowed variables",
        placeholder="HOOK_TOKEN",
        help_text="Only these are filled in, from the developer's environment.",
    )


class McpToolForm(ExternalForm):
    type = "mcp_tool"

    server = WordField(
        required=True, help_text="It must already be connected. If it is not, the call goes on."
    )
    tool = WordField(required=True, help_text="Its text is read as a command hook's output.")
    input = ListField(
        lambda text: {name: _value(value) for name, value in _pairs(text).items()},
        lambda pairs: "\n".join(f"{name}: {_as_typed(value)}" for name, value in pairs.items()),
        label="Arguments",
        placeholder="command: ${tool_input.command}",
        help_text="One per line, as name: value. A value such as 3 or true is read as JSON.",
    )


HOOK_FORMS = {
    form.type: form for form in (PromptForm, AgentForm, CommandForm, HttpForm, McpToolForm)
}
