from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from dashboard.accounts.models import User
from dashboard.core.edits import EditForm


class NewUserForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {
            "username": "An email address, or a name with no spaces.",
            "email": "Optional. The address under which this user's own devices are enrolled.",
        }


class AddUserForm(NewUserForm):
    class Meta(NewUserForm.Meta):
        fields = ["username", "email", "role"]


class UserForm(EditForm, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["email", "role"]
        help_texts = NewUserForm.Meta.help_texts


class ConfirmPasswordForm(forms.Form):
    password = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your current password.")


class CodeForm(forms.Form):
    """It takes a recovery code too, which has letters."""

    code = forms.CharField(
        max_length=40,
        widget=forms.TextInput(
            {"autocomplete": "one-time-code", "autocapitalize": "none", "autofocus": True}
        ),
    )
