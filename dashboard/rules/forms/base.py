"""What the forms of all kinds of rule share."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, ClassVar
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.utils import timezone

from collector.effects.repository import plain_name
from collector.policy.rules import SEVERITIES, PolicyError, faults
from collector.policy.scope import MOMENT
from dashboard.devices.people import teams
from dashboard.rules.forms.fields import CodeField, KeepSecretsField, ProseField, TicksField, names
from dashboard.rules.secrets import HOLDS_SECRET, keys_with_secrets

Json = dict[str, Any]
# For each key of a rule: the fields that it is made from, and how.
Makers = dict[str, tuple[tuple[str, ...], Callable[[], Any]]]


class RuleForm(forms.Form):
    """Only the keys whose fields were changed are rewritten, so the rest of a rule stays exact."""

    # Which field shows the fault of a key that has none of its own name.
    blames: ClassVar[dict[str, str]] = {}

    title = forms.CharField(label="Name", max_length=200)
    reason = ProseField(help_text="Claude and the developer are told this.")
    safer = ProseField(
        label="Safer way",
        required=False,
        help_text="Optional. What to do instead, so that Claude does not look for a way around.",
    )
    severity = forms.ChoiceField(choices=[(s, s.title()) for s in SEVERITIES], initial="medium")
    enabled = forms.BooleanField(label="Switched on", required=False, initial=True)
    teams = TicksField({}, help_text="With none ticked, it is for everyone.")
    repositories = CodeField(
        placeholder="acme/shop",
        help_text="One a line: a name, owner/name, acme/* or a clone URL. With none, for all.",
    )
    keeps_secrets = KeepSecretsField()
    base = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(
        self, data: Any = None, *, rule: Json | None = None, start: Json | None = None
    ) -> None:
        """`rule` is what is being edited, and `start` what a new one's fields begin with."""
        super().__init__(data, label_suffix="")
        self.rule = rule or {}
        self.has_secret, self._is_only_trying = False, False
        self.initial = {**self.typed(rule), "base": json.dumps(rule)} if rule else {**(start or {})}
        known = sorted({*teams(), *self.rule.get("teams", ())})
        self.fields["teams"].choices = [(team, team) for team in known]  # type: ignore[attr-defined]
        if not known:
            self.fields["teams"].help_text = "No one is in a team yet. Set them under Devices."

    def typed(self, rule: Json) -> Json:
        """What the fields hold for a rule."""
        return {**rule, "repositories": "\n".join(rule.get("repositories", ()))}

    def makers(self) -> Makers:
        data = self.cleaned_data
        plain = ("title", "reason", "safer", "severity", "enabled", "teams", "action", "monitor")
        return {
            **{
                name: ((name,), lambda name=name: data[name])  # type: ignore[misc]
                for name in plain
                if name in self.fields
            },
            "repositories": (
                ("repositories",),
                lambda: list(map(plain_name, names(data["repositories"]))),
            ),
        }

    def only_trying(self) -> None:
        """A rule can be tried before it has a name."""
        self._is_only_trying = True
        for name in ("title", "reason"):
            self.fields[name].required = False

    def clean(self) -> None:
        rule = {"id": "new", "action": "flag", **self.rule}
        for key, (fields, make) in self.makers().items():
            is_new_or_changed = not self.rule or not set(fields).isdisjoint(self.changed_data)
            if is_new_or_changed and self.errors.keys().isdisjoint(fields):
                try:
                    rule[key] = make()
                except PolicyError as fault:
                    self.add_error(fault.field if fault.field in fields else fields[0], str(fault))
                else:
                    if not rule[key] and key != "enabled":
                        del rule[key]
        self.definition = {"title": "New rule", "reason": "Not given yet.", **rule}
        if self.errors.keys() <= {"title", "reason"}:
            self.check(self.definition)
        if not self.errors and not self._is_only_trying:
            self._check_for_secrets(rule)

    def _check_for_secrets(self, rule: Json) -> None:
        keys = keys_with_secrets(rule, self.rule)
        self.has_secret = bool(keys)
        for key in () if self.cleaned_data["keeps_secrets"] else keys:
            self.blame(key, f"This {HOLDS_SECRET} {KeepSecretsField.HINT}")

    def check(self, rule: Json) -> None:
        for fault in faults(rule):
            self.blame(fault.field, str(fault))

    def blame(self, key: str, message: str) -> None:
        field = self.blames.get(key, key)
        self.add_error(field if field in self.fields else None, message)


class TimedRuleForm(RuleForm):
    """A rule that our own hooks apply, and so can have a time window."""

    starts = forms.DateTimeField(
        label="From",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )
    until = forms.DateTimeField(
        required=False, widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    )
    zone = forms.CharField(label="Time zone", required=False, initial="UTC", max_length=64)

    def typed(self, rule: Json) -> Json:
        keys = {"starts": "from", "until": "until"}
        times = {
            name: datetime.fromisoformat(rule[key]) for name, key in keys.items() if key in rule
        }
        return super().typed(rule) | times

    def full_clean(self) -> None:
        typed = self.data.get("zone", "").strip().replace(" ", "_").lower() or "utc"
        known = ["UTC"] if typed == "utc" else available_timezones()
        self.zone_name = next((name for name in known if name.lower() == typed), "")
        with timezone.override(ZoneInfo(self.zone_name or "UTC")):
            super().full_clean()

    def clean_zone(self) -> str:
        if not self.zone_name:
            raise forms.ValidationError("Write a time zone like UTC or Europe/Berlin.")
        return self.zone_name

    def makers(self) -> Makers:
        return super().makers() | {
            "from": (("starts", "zone"), lambda: self._moment("starts")),
            "until": (("until", "zone"), lambda: self._moment("until")),
        }

    def _moment(self, field: str) -> str:
        when = self.cleaned_data[field]
        if when and not 2000 <= when.year < 3000:
            raise PolicyError(field, "Write the year in full, such as 2027.")
        return when.astimezone(UTC).strftime(MOMENT) if when else ""


class ContextForm(TimedRuleForm):
    context = ProseField(
        label="What Claude is told",
        rows=10,
        max_length=10_000,
        help_text="It is given when a session starts or resumes, and again after compaction. No "
        "code runs. Claude may still overlook it, so back what matters with a rule that blocks.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["safer"]
        self.fields["reason"].help_text = "For other admins."

    def makers(self) -> Makers:
        return super().makers() | {"context": (("context",), lambda: self.cleaned_data["context"])}
