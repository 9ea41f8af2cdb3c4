"""The form of a rule that does a task. Each task has the fields that its settings name."""

import re
from typing import Any

from django import forms

from collector.effects.disk.repository import plain_name
from collector.policy.schema import PolicyError
from collector.policy.tasks import TASKS, runs_programs_unnamed
from dashboard.policies.rules.forms.base import Makers, TimedRuleForm
from dashboard.policies.rules.forms.conditions import lines
from dashboard.policies.rules.forms.fields import CodeField

Json = dict[str, Any]

SETTINGS = list(dict.fromkeys(name for task in TASKS.values() for name in task.settings))
# For each task that takes commands: what comes before the colon, the label, and an example.
COMMANDS = {
    "gate": ("repository", "Test commands", "github.com/acme/shop: pytest -q"),
    "format": ("files", "More formatters", "*.tf: terraform fmt {file}"),
    "lint": ("files", "More linters", "*.rb *.rake: rubocop {file}"),
}


class TaskForm(TimedRuleForm):
    commands = CodeField(rows=4)
    timeout = forms.IntegerField(label="Time limit, in seconds")
    attempts = forms.IntegerField(label="Most times in one turn")
    action = forms.ChoiceField(
        label="If tests fail, or fewer pass",
        choices=[("block", "Send Claude back to work"), ("flag", "Only flag it in the feed")],
    )
    pull_requests = forms.BooleanField(
        label="List open pull requests, where gh works", required=False
    )
    after = forms.IntegerField(label="A turn is long from this many seconds")
    desktop = forms.BooleanField(label="On the desktop", required=False)
    slack = forms.BooleanField(label="In Slack, through this server", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.task = self.rule["task"]["name"]
        unused = {"safer", "action", *SETTINGS} - TASKS[self.task].settings.keys()
        for name in unused - {"action" if self.task == "gate" else ""}:
            del self.fields[name]
        self.fields["reason"].help_text = "For other admins."
        if self.task in COMMANDS:
            _, self.fields["commands"].label, example = COMMANDS[self.task]
            self.fields["commands"].widget.attrs["placeholder"] = f"e.g. {example}"
        if self.task in ("format", "lint"):
            self.fields["repositories"].label = "Repositories whose programs may run"
            self.fields["repositories"].widget.attrs["placeholder"] = "e.g. github.com/acme/*"
            self.fields["repositories"].help_text = (
                "One per line: github.com/acme/shop, github.com/acme/* or a clone URL. It is "
                "compared with the origin remote. With no host, it matches on any host."
            )

    def check(self, rule: Json) -> None:
        super().check(rule)
        if runs_programs_unnamed(rule):
            self.blame(
                "commands" if self.task == "gate" else "repositories",
                "This runs a project's own programs with no prompt. Name each repository with its "
                "owner, like github.com/acme/shop.",
            )

    def typed(self, rule: Json) -> Json:
        task = rule["task"]
        commands = (f"{e[COMMANDS[task['name']][0]]}: {e['run']}" for e in task.get("commands", ()))
        return super().typed(rule) | dict(task, commands="\n".join(commands))

    def makers(self) -> Makers:
        return super().makers() | {"task": (tuple(TASKS[self.task].settings), self._task)}

    def _task(self) -> Json:
        settings = {name: self.cleaned_data[name] for name in TASKS[self.task].settings}
        if "commands" in settings:
            settings["commands"] = list(map(self._command, lines(settings["commands"])))
        return {"name": self.task, **settings}

    def _command(self, line: str) -> Json:
        subject, _, example = COMMANDS[self.task]
        # A clone URL has a colon of its own, with no blank after it.
        if not (parts := re.fullmatch(r"(.+?)\s*:\s+(.+)", line)):
            message = f"Write the {subject}, a colon, a space and the command, like {example}"
            raise PolicyError("commands", message)
        if subject == "repository":
            if len(parts[1].split()) > 1 or "," in parts[1]:
                raise PolicyError("commands", "Give each repository a line of its own.")
            return {subject: plain_name(parts[1]), "run": parts[2]}
        names = re.split(r"[\s,;]+", parts[1])
        if re.search("[/{]", parts[1]):
            raise PolicyError("commands", "Name files like *.rb *.rake, with no folders or braces.")
        patterns = (f"*{name}" if name.startswith(".") else name for name in filter(None, names))
        return {subject: " ".join(patterns), "run": parts[2]}
