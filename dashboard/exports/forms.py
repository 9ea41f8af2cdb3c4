from typing import Any

from django import forms

from dashboard.exports.formats import FORMATS
from dashboard.trail.filters import FilterForm


class AnyCaseChoiceField(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return str(value or "").strip().lower()


class ExportForm(FilterForm):
    format = AnyCaseChoiceField(choices=[(name, name) for name in FORMATS])
