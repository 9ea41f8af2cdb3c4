from datetime import timedelta
from typing import Any

from django import forms
from django.core.validators import validate_domain_name

from dashboard.devices.models import Device


class InviteForm(forms.Form):
    email = forms.EmailField(label="Developer's email address", max_length=254)
    team = forms.CharField(
        label="Team (optional)",
        max_length=100,
        required=False,
        widget=forms.TextInput({"list": "teams"}),
    )


class TeamForm(forms.Form):
    team = forms.CharField(
        max_length=100,
        required=False,
        widget=forms.TextInput({"list": "teams"}),
        help_text="Rules can be limited to teams. A connected device follows at once.",
    )


class FleetInviteForm(forms.Form):
    """An invitation that many machines can use."""

    purpose = forms.CharField(label="What it is for", max_length=100)
    email = forms.EmailField(
        label="Whose devices",
        max_length=254,
        required=False,
        help_text="An email address. Leave it empty, and each machine says whose it is.",
    )
    domain = forms.CharField(
        label="Or anyone at",
        max_length=200,
        required=False,
        validators=[validate_domain_name],
        help_text="A domain. A managed machine's users become LOGIN@domain.",
    )
    team = InviteForm.base_fields["team"]
    limit = forms.IntegerField(label="Most devices", min_value=1, max_value=1_000_000, initial=50)
    days = forms.IntegerField(
        label="Expires after, in days", min_value=1, max_value=366, initial=30
    )
    retire_hours = forms.IntegerField(
        label="Retire after, in silent hours",
        min_value=1,
        max_value=24 * 366,
        required=False,
        help_text="For CI runners. Leave it empty for laptops.",
    )

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, label_suffix="")

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["email"]) == bool(
            self.cleaned_data["domain"]
        ):
            self.add_error("domain", "Give either a person's address or a domain.")

    @property
    def terms(self) -> dict[str, Any]:
        terms = self.cleaned_data | {"domain": self.cleaned_data["domain"].lower()}
        hours = terms.pop("retire_hours")
        life = timedelta(days=terms.pop("days"))
        return terms | {"life": life, "retires_after": timedelta(hours=hours) if hours else None}


class RevokeForm(forms.Form):
    reason = forms.CharField(
        label="Why", max_length=200, required=False, help_text="The developer is told this."
    )


class DeviceFactsForm(forms.ModelForm):  # type: ignore[type-arg]
    """What a machine says about itself as it enrols."""

    class Meta:
        model = Device
        fields = ["name", "host", "system", "version", "client_version"]
