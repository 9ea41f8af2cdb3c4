from collections.abc import Mapping
from datetime import UTC, datetime

from django import forms
from django.core.exceptions import ValidationError
from django.db import models

from dashboard.activity import filters
from dashboard.activity.counts import Period
from dashboard.activity.filters import FilterForm, Filters, zone_named
from dashboard.compliance.exports.models import Format
from dashboard.proofs import checkpoint
from dashboard.proofs.notes import BadNote
from dashboard.trail.cleaning import cleaned
from dashboard.trail.models import Head
from dashboard.trail.tree import Tree

PERIOD = (*filters.PERIOD, "clock")
_PURPOSES = {
    Format.EVIDENCE: "a signed zip with a report, for an auditor",
    Format.CSV: "one row for each row of the feed",
    Format.CSV_ENTRIES: "one row for each hook event, sign-in and change",
    Format.JSONL: "entries exactly as they were logged",
    Format.OCSF: "entries as events for a SIEM",
}


class Clock(models.TextChoices):
    LOGGED = "logged", "When the server logged each entry"
    HAPPENED = "happened", "When each action happened, as in the feed"


class AnyCaseChoiceField(forms.ChoiceField):
    def to_python(self, value: object) -> str:
        return str(value or "").strip().lower()


class ExportForm(FilterForm):
    format = AnyCaseChoiceField(
        choices=[(each, f"{each.label}: {_PURPOSES[each]}") for each in Format],
        widget=forms.RadioSelect,
    )
    clock = AnyCaseChoiceField(
        label="The period goes by",
        choices=Clock,
        required=False,
        widget=forms.RadioSelect,
        help_text="The two differ when a device was offline. The feed's time leaves out sign-ins, "
        "changes and other entries that belong to no action.",
    )
    since = forms.CharField(
        label="An earlier checkpoint",
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 3, "class": "mono"}),
        help_text="Every pack can be checked against earlier packs and downloaded checkpoints. "
        "To check it against a checkpoint from a device or a SIEM, paste that here.",
    )

    def __init__(self, data: Mapping[str, object], *, zone: str = "") -> None:
        super().__init__(data, zone=zone)
        self.fields["from"].help_text = "Such as 2027-01-01 or 90d. Leave it blank for all time."
        self.fields["to"].help_text = "A date includes that whole day. A time of day is excluded."

    @property
    def stored_filters(self) -> Filters:
        """The filters with fixed times. They are stored and quoted, so they must hold no secret."""
        chosen = self.chosen
        zone = self.cleaned_data["zone"] or "UTC"
        for name, end, open_end in zip(("from", "to"), self.period, Period(), strict=True):
            if end != open_end:
                moment = datetime.fromtimestamp(end, zone_named(zone) or UTC)
                chosen |= {name: moment.isoformat(), "zone": zone}
        # A CSV of actions has only the feed's clock, and a pack covers the period by both clocks.
        if "zone" in chosen and self.cleaned_data["format"] not in (Format.CSV, Format.EVIDENCE):
            chosen["clock"] = self.cleaned_data["clock"] or Clock.LOGGED.value
        return cleaned(chosen)

    def clean_since(self) -> int | None:
        if not self.cleaned_data["since"] or self.cleaned_data.get("format") != Format.EVIDENCE:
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
