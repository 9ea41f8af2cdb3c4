from typing import Any

from django import forms

from collector.policy.rules import SEVERITIES, PolicyError, validate_rule
from dashboard.rules import conditions, production
from dashboard.rules.drafts import revision

Json = dict[str, Any]

ACTIONS = {
    "block": "Block it",
    "ask": "Ask the developer first",
    "flag": "Let it go on, and flag it in the feed",
}


class LinesField(forms.CharField):
    """A browser sends each line break as CR LF."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class RuleForm(forms.Form):
    """A rule's fields. The conditions of a built-in rule are too rich for it, and are kept."""

    title = forms.CharField(label="Name", max_length=100)
    kind = forms.ChoiceField(label="When", choices=conditions.KINDS.items())
    pattern = forms.CharField(
        max_length=5000,
        widget=forms.Textarea({"rows": 3, "class": "mono", "spellcheck": "false"}),
        help_text="One a line; any of them is enough. For a program, write it with the arguments "
        "that matter, such as “terraform destroy”: it is also found behind sudo, in a pipeline "
        "and with other flags. Plain text ignores letter case, and a regex does not.",
    )
    action = forms.ChoiceField(label="Then", choices=ACTIONS.items(), initial="block")
    severity = forms.ChoiceField(choices=[(s, s.title()) for s in SEVERITIES], initial="medium")
    reason = LinesField(
        max_length=500,
        widget=forms.Textarea({"rows": 2}),
        help_text="Claude and the developer are told this.",
    )
    safer = LinesField(
        label="Safer way",
        required=False,
        max_length=500,
        widget=forms.Textarea({"rows": 2}),
        help_text="Optional. What to do instead, so that Claude does not look for a way around.",
    )
    enabled = forms.BooleanField(label="Switched on", required=False, initial=True)
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any = None, *, rule: Json | None = None) -> None:
        super().__init__(data, initial=rule and {**rule, "seen": revision(rule)}, label_suffix="")
        self.rule = rule or {"id": "new"}
        if rule and (typed := conditions.from_clauses(rule["when"])):
            self.initial = {**self.initial, "kind": typed[0], "pattern": typed[1]}
        elif rule:
            del self.fields["kind"], self.fields["pattern"]

    def clean(self) -> None:
        if self.errors:
            return
        try:
            rule = self.definition()
            validate_rule(rule)
            if "pattern" in self.fields:
                conditions.check_selective(rule["when"])
        except PolicyError as error:
            self.add_error(error.field if error.field in self.fields else "pattern", str(error))

    def definition(self) -> Json:
        data = self.cleaned_data
        plain = ("title", "reason", "safer", "severity", "action", "enabled")
        rule = self.rule | {name: data[name] for name in plain}
        if "kind" in data:
            rule["when"] = conditions.to_clauses(data["kind"], data["pattern"])
        return rule


class ProductionForm(forms.Form):
    names = forms.CharField(
        required=False,
        strip=False,  # An error gives the number of its line.
        max_length=20_000,
        widget=forms.Textarea({"rows": 15, "class": "mono", "spellcheck": "false"}),
        help_text="One a line, or with commas between them. Of a URL, only the host is kept.",
    )
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any = None, *, names: list[str]) -> None:
        initial = {"names": "\n".join(names), "seen": revision(names)}
        super().__init__(data, initial=initial, label_suffix="")

    def clean_names(self) -> list[str]:
        try:
            return production.read_names(self.cleaned_data["names"])
        except PolicyError as error:
            raise forms.ValidationError(str(error)) from None


class PublishForm(forms.Form):
    note = forms.CharField(
        label="What changed, and why", max_length=200, required=False, label_suffix=""
    )
    seen = forms.CharField(widget=forms.HiddenInput)
