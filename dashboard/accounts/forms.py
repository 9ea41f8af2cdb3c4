from django import forms
from django.contrib.auth.forms import UserCreationForm

from dashboard.accounts.models import User


class NewUserForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {
            "username": "An email address, or letters, digits and @ . + - _ '",
            "email": "Optional. If you enrol a device too, its address.",
        }


class AddUserForm(NewUserForm):
    class Meta(NewUserForm.Meta):
        fields = ["username", "email", "role"]


class UserForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["email", "role"]
        help_texts = NewUserForm.Meta.help_texts


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=20,
        widget=forms.TextInput(
            {"autocomplete": "one-time-code", "inputmode": "numeric", "autofocus": True}
        ),
    )
