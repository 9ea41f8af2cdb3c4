"""What the forms of all kinds of rule share."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, ClassVar, Self
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.http import QueryDict
from django.utils import timezone

from collector.policy.applicability import TIME_FORMAT
from collector.policy.match import SEVERITIES
from collector.policy.patterns.repositories import listed_name
from collector.policy.schema import PolicyError, defects, faults
from collector.policy.schema.fields import KINDS
from dashboard.core.edits import Posted, conflict_message, initial_values, with_values
from dashboard.devices.people import teams
from dashboard.policies.rules import descriptions
from dashboard.policies.rules.forms.fields import (
    CodeField,
    KeepSecretsField,
    MinuteField,
    ProseField,
    TicksField,
    names,
)
from dashboard.policies.rules.merging import merge_rule
from dashboard.policies.rules.secrets import HOLDS_SECRET, keys_with_secrets

Json = dict[str, Any]
# For each key of a rule: the fields that it is made from, and how.
Makers = dict[str, tuple[tuple[str, ...], Callable[[], Any]]]


UNSAVED_FIELDS = {"trial", "keeps_secrets"}


def opened_rule(data: QueryDict, slug: str) -> Json | None:
    """The rule as the posted form had it. Someone else may have changed or deleted it since."""
    try:
        rule: Json = json.loads(data.get("base", ""))
        return rule if rule["id"] == slug and not any(defects(rule)) else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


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
    enabled = forms.BooleanField(label="Enabled", required=False, initial=True)
    teams = TicksField({}, help_text="Select none to apply it to everyone.")
    repositories = CodeField(
        placeholder="acme/shop",
        help_text="One per line: shop, acme/shop, acme/* or a clone URL. A ! in front leaves one "
        "out, so !acme/shop alone means all but that one. Leave it empty for all.",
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
                lambda: list(map(listed_name, names(data["repositories"]))),
            ),
        }

    def only_trying(self) -> None:
        """A rule can be tried before it has a name."""
        self._is_only_trying = True
        for name in self.fields.keys() & {"title", "reason"}:
            self.fields[name].required = False

    def reopened(self, stored: Json, values: dict[str, Posted] | None = None) -> Self:
        """This form with its typing, as an edit of the rule that is stored now."""
        data = with_values(self, {**(values or {}), "base": json.dumps(stored)})
        return type(self)(data, rule=stored)

    def with_conflicts(self, stored: Json) -> Self:
        """The form after a clash: both admins' changes, and both values where they differ."""
        is_same_kind = stored.keys() & KINDS == self.rule.keys() & KINDS
        if not is_same_kind or type(self)(rule=stored).fields.keys() != self.fields.keys():
            return self._replaced_by(stored)
        mine, theirs, opened = (
            initial_values(type(self)(rule=rule))
            for rule in (
                merge_rule(self.rule, self.definition, stored).merged,
                merge_rule(self.rule, stored, self.definition).merged,
                self.rule,
            )
        )
        form = self.reopened(stored, {name: mine[name] for name in mine.keys() - UNSAVED_FIELDS})
        for name in mine.keys() & theirs.keys():
            if theirs[name] not in (mine[name], opened[name]):
                message = conflict_message(form[name], theirs=theirs[name], mine=mine[name])
                form.add_error(name, message)
        return form if form.errors else self._replaced_by(stored)

    def _replaced_by(self, stored: Json) -> Self:
        self.add_error(
            None,
            "Someone else changed this rule in a way that this form cannot merge. It now applies "
            f"when: {'; '.join(descriptions.conditions(stored))}. Nothing is saved. Open the "
            "rule in another tab, and copy your changes there.",
        )
        return self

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

    starts = MinuteField(label="From")
    until = MinuteField()
    zone = forms.CharField(
        label="Time zone", required=False, initial=timezone.get_current_timezone_name, max_length=64
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if isinstance(field, MinuteField):
                field.stored = self.initial.get(name)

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
        return when.astimezone(UTC).strftime(TIME_FORMAT) if when else ""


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
