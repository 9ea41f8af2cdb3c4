from datetime import datetime, timedelta, tzinfo
from typing import Any, cast

from django import forms
from django.utils import timezone
from django.utils.text import capfirst

from dashboard.grants.models import ExceptionRequest

Scope = ExceptionRequest.Scope

LONGEST = timedelta(days=90)
HOURS = {1: "1 hour", 8: "8 hours", 24: "24 hours", 168: "7 days"}


class AnswerForm(forms.Form):
    scope = forms.ChoiceField(label="Allow", widget=forms.RadioSelect)
    hours = forms.TypedChoiceField(
        label="Within", choices=list(HOURS.items()), coerce=int, initial=8
    )
    until = forms.DateTimeField(
        label="Or until", required=False, widget=forms.DateTimeInput({"type": "datetime-local"})
    )
    note = forms.CharField(
        max_length=1000,
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="The developer sees this.",
    )

    def __init__(self, data: Any, request: ExceptionRequest, zone: tzinfo) -> None:
        super().__init__(data, label_suffix="")
        self.zone = zone
        scopes = (
            [Scope.ONCE] * bool(request.call)
            + [Scope.PERSON] * bool(request.rules)
            + [Scope.PROJECT] * bool(request.rules and request.project)
        )
        scope = cast(forms.ChoiceField, self.fields["scope"])
        scope.choices = [(each.value, capfirst(request.reach_of(each))) for each in scopes]
        scope.initial = scopes[0].value

    @property
    def is_declining(self) -> bool:
        return "decline" in self.data

    def full_clean(self) -> None:
        with timezone.override(self.zone):
            super().full_clean()

    def clean_note(self) -> str:
        note: str = self.cleaned_data["note"]
        if self.is_declining and not note:
            raise forms.ValidationError("Say why, or what to do instead.")
        return note

    def clean_until(self) -> datetime:
        now = timezone.now()
        until: datetime = self.cleaned_data["until"] or now + timedelta(
            hours=self.cleaned_data.get("hours", 1)
        )
        if not now < until <= now + LONGEST:
            raise forms.ValidationError(f"Choose a time within the next {LONGEST.days} days.")
        return until
