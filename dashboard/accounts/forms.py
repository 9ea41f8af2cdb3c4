from django.contrib.auth.forms import UserCreationForm

from dashboard.accounts.models import User


class NewUserForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {
            "username": "Letters, digits and @ . + - _",
            "email": "Optional. If you enrol a device too, its address.",
        }
