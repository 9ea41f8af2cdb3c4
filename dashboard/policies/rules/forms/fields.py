from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import forms

FieldValues = Mapping[str, object]  # What a form starts with, by the names of its fields.


class ProseField(forms.CharField):
    """Text of several lines. The CR LF that a browser sends for a line break becomes LF."""

    def __init__(self, *, rows: int = 2, max_length: int = 2000, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), max_length=max_length, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def _as_code(example: str) -> dict[str, str]:
    return {"class": "mono", "spellcheck": "false", "placeholder": example and f"e.g. {example}"}


class CodeField(ProseField):
    def __init__(self, *, placeholder: str = "", required: bool = False, **options: Any) -> None:
        super().__init__(required=required, **{"max_length": 20_000, **options})
        self.widget.attrs |= _as_code(placeholder)


class WordField(forms.CharField):
    def __init__(self, *, placeholder: str = "", required: bool = False, **options: Any) -> None:
        widget = forms.TextInput(_as_code(placeholder))
        super().__init__(widget=widget, required=required, max_length=2000, **options)


class CheckboxesField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, choices: Mapping[Any, str], **options: Any) -> None:
        super().__init__(choices=list(choices.items()), required=False, **options)


class MinuteField(forms.DateTimeField):
    """A time in the current zone. If it is sent back as it was shown, it stays as it was stored.

    That matters because the field shows no seconds, and an hour repeats when clocks go back.
    """

    FORMAT = "%Y-%m-%dT%H:%M"
    stored: datetime | None = None

    def __init__(self, **options: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, self.FORMAT)
        super().__init__(widget=widget, required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        try:
            return super().prepare_value(value)
        except OverflowError:  # A policy file can say "never" with the end of the year 9999.
            return value.replace(tzinfo=None)

    def to_python(self, value: Any) -> datetime | None:
        if self.stored and value == self.prepare_value(self.stored).strftime(self.FORMAT):
            return self.stored
        return super().to_python(value)


def lines(text: str) -> list[str]:
    """The lines that are not blank, stripped, and each only once."""
    return list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))


def names(text: str) -> list[str]:
    """One per line, or with commas between them."""
    return lines(text.replace(",", "\n"))


class KeepSecretsField(forms.BooleanField):
    HINT = "Take the secret out, or tick “Keep what looks like a secret” below."

    def __init__(self) -> None:
        super().__init__(
            label="Keep what looks like a secret",
            required=False,
            help_text="Only if it is made up, or every developer and auditor may see it.",
        )
