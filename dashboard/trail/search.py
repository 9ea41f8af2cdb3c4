"""The filters that the feed, its socket and the exports share."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from dashboard.trail.models import Action, Outcome, Verdict


class AnyCaseChoiceField(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return str(value or "").strip().lower()


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=500)
    verdict = AnyCaseChoiceField(choices=[("", "Any verdict"), *Verdict.choices], required=False)
    outcome = AnyCaseChoiceField(choices=[("", "Any outcome"), *Outcome.choices], required=False)
    person = forms.CharField(required=False, max_length=254)
    tool = forms.CharField(required=False, max_length=200)

    @property
    def chosen(self) -> dict[str, str]:
        return {
            name: value for name in FilterForm.base_fields if (value := self.cleaned_data[name])
        }

    def actions(self) -> QuerySet[Action]:
        """The matching actions, newest first. An invalid filter matches nothing."""
        if not self.is_valid():
            return Action.objects.none()
        lookups = self.chosen
        if "q" in lookups:
            lookups["text__contains"] = lookups.pop("q").casefold()
        if "person" in lookups:
            lookups["person"] = lookups["person"].lower()
        if "tool" in lookups:
            lookups["tool__iexact"] = lookups.pop("tool")
        return Action.objects.filter(**lookups)
