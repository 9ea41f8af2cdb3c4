from datetime import UTC, datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import models

from dashboard.exports.models import Format
from dashboard.proofs import checkpoint
from dashboard.proofs.notes import BadNote
from dashboard.trail.counts import Period
from dashboard.trail.filters import FilterForm, zone_named
from dashboard.trail.models import Head
from dashboard.trail.tree import Tree
from dashboard.trail.typed import cleaned

PERIOD = ("from", "to", "zone", "clock")


class Clock(models.TextChoices):
    LOGGED = "logged", "When the server logged it"
    HAPPENED = "happened", "When it happened, as in the feed"


class AnyCaseChoiceField(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return str(value or "").strip().lower()


class SelectionForm(FilterForm):
    clock = AnyCaseChoiceField(
        label="The period goes by",
        choices=Clock,
        required=False,
        help_text="Only the server's clock lets a pack prove that nothing is missing.",
    )

    @property
    def ends(self) -> tuple[datetime | None, datetime | None]:
        """The period holds the first, and not the second."""
        zone = zone_named(self.cleaned_data["zone"]) or UTC
        start, end = (
            None if own == none else datetime.fromtimestamp(own, zone)
            for own, none in zip(self.period, Period(), strict=True)
        )
        return start, end

    @property
    def settled(self) -> dict[str, Any]:
        """The filters, with times that will mean the same tomorrow."""
        chosen = self.chosen
        ends = {name: end.isoformat() for name, end in zip(PERIOD, self.ends, strict=False) if end}
        clock = self.cleaned_data["clock"] or Clock.LOGGED.value
        return chosen | ends | ({"zone": chosen.get("zone", "UTC"), "clock": clock} if ends else {})


class ExportForm(SelectionForm):
    format = AnyCaseChoiceField(
        choices=Format,
        widget=forms.RadioSelect,
        help_text="A pack is a zip with a report, which an auditor verifies offline.",
    )
    since = forms.CharField(
        label="An earlier checkpoint",
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 3, "class": "mono"}),
        help_text="A pack proves that it extends earlier packs and downloaded checkpoints. "
        "Paste one from a device or a SIEM to have it prove that too.",
    )

    def __init__(self, data: Any, *, zone: str = "") -> None:
        super().__init__(data, zone=zone)
        self.fields["from"].help_text = "Included. Like 2027-01-01, or 90d."
        self.fields["to"].help_text = "A day is included whole; a time is not included."
        self.fields["zone"].label = "Time zone"

    @property
    def settled(self) -> dict[str, Any]:
        """An export keeps its filters, and a pack quotes them, so they must hold no secret."""
        return cleaned(super().settled)

    def clean_since(self) -> int | None:
        if not self.cleaned_data["since"]:
            return None
        try:
            earlier = checkpoint.read(self.cleaned_data["since"])
        except BadNote as error:
            raise ValidationError(str(error)) from None
        if not Tree().extends(earlier, Head.objects.get().size):
            raise ValidationError(
                "The trail does not agree with that checkpoint. Either it is another server's, or "
                "history was rewritten or lost since. Keep it as evidence."
            )
        return earlier.size
