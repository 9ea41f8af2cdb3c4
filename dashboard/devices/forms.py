from django import forms

from dashboard.devices.models import Device


class InviteForm(forms.Form):
    email = forms.EmailField(label="Developer's email address", max_length=254)


class DeviceFactsForm(forms.ModelForm):  # type: ignore[type-arg]
    """What a machine says about itself as it enrols."""

    class Meta:
        model = Device
        fields = ["name", "system", "version", "client_version"]
