from django import forms

from dashboard.devices.models import Device
from dashboard.trail.events import mapping, text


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
        help_text="Rules can be limited to teams. A connected device follows within a minute.",
    )


class ReportForm(forms.Form):
    """What a device says that it runs."""

    policy = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    allows_commands = forms.BooleanField(required=False)
    problem = forms.CharField(required=False)
    python = forms.CharField(max_length=4096)
    state = forms.CharField(max_length=4096)
    key = forms.CharField(max_length=100)

    def __init__(self, sent: dict[str, object]) -> None:
        plain = {name: sent.get(name) for name in ("policy", "allows_commands")}
        where = mapping(sent, "installation")
        paths = {name: text(where, name) for name in ("python", "state", "key")}
        super().__init__({**plain, **paths, "problem": text(sent, "problem")[:1000]})


class DeviceFactsForm(forms.ModelForm):  # type: ignore[type-arg]
    """What a machine says about itself as it enrols."""

    class Meta:
        model = Device
        fields = ["name", "system", "version", "client_version"]
