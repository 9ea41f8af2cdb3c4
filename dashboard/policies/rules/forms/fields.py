"""The kinds of field that the editor's forms are made of."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from django import forms

from collector.policy.validators import PolicyError

FieldValues = Mapping[str, object]  # What a form starts with, by the names of its fields.


def lines(text: str) -> list[str]:
    """The lines that are not blank, stripped, and each only once."""
    return list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))


def names(text: str) -> list[str]:
    """One per line, or with commas between them."""
    return lines(text.replace(",", "\n"))


class ProseField(forms.CharField):
    """The CR LF that a browser sends for a line break becomes LF."""

    def __init__(self, *, rows: int = 2, max_length: int = 2000, **options: Any) -> None:
        widget = forms.TextInput() if rows == 1 else forms.Textarea({"rows": rows})
        super().__init__(widget=widget, max_length=max_length, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class CodeField(ProseField):
    def __init__(self, *, placeholder: str = "", rows: int = 2, **options: Any) -> None:
        options = {"required": False, "max_length": 2000 if rows == 1 else 20_000, **options}
        super().__init__(rows=rows, **options)
        example = placeholder and f"e.g. {placeholder}"
        self.widget.attrs |= {"class": "mono", "spellcheck": "false", "placeholder": example}


WordField = partial(CodeField, rows=1)


class ListField(CodeField):
    """Text that stands for a list or a mapping. `parse` reads it, and `show` writes it.

    If the text comes back as it was shown, the value stays exactly as it was stored.
    """

    stored: Any = None

    def __init__(
        self,
        parse: Callable[[str], object] = lines,
        show: Callable[[Any], str] = "\n".join,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.parse, self.show = parse, show

    def prepare_value(self, value: Any) -> Any:
        return self.show(value) if isinstance(value, list | dict) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(self.prepare_value(initial)) != self.to_python(data)

    def clean(self, value: Any) -> object:
        if self.stored and not self.has_changed(self.stored, value):
            return self.stored
        try:
            return self.parse(super().clean(value))
        except PolicyError as error:
            raise forms.ValidationError(str(error)) from None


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


class KeepSecretsField(forms.BooleanField):
    HINT = "Take the secret out, or tick “Keep what looks like a secret” below."

    def __init__(self) -> None:
        super().__init__(
            label="Keep what looks like a secret",
            required=False,
            help_text="Only if it is made up, or every developer and auditor may see it.",
        )
