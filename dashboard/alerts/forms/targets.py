"""What the forms for a destination and for a forwarder share."""

from contextlib import suppress
from typing import Any, ClassVar

from cryptography.fernet import InvalidToken
from django import forms
from django.core.exceptions import ValidationError

from dashboard.activity.events import digest
from dashboard.core.edits import EditForm, with_values
from dashboard.core.outbound.connections import Forbidden, checked_addresses
from dashboard.trail import keys


class TargetForm(EditForm, forms.ModelForm):  # type: ignore[type-arg]
    """A secret is never in the page, so a digest of its ciphertext shows whether it changed."""

    secret_field: ClassVar[str]
    secret_version = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["secret_version"] = digest(self.instance.sealed)
        self._stored = vars(self.instance).copy()

    def clean(self) -> None:
        super().clean()
        model = type(self.instance)
        if not self.instance.pk and model.objects.count() >= model.LIMIT:
            kind = model._meta.verbose_name_plural
            raise ValidationError(f"The limit is {model.LIMIT} {kind}. Remove one first.")

    def full_clean(self) -> None:
        """A form with errors is shown without its secret, so ask for the secret again."""
        super().full_clean()
        name = self.secret_field
        if self.errors and self[name].data and not self.has_error(name):
            self.add_error(name, "Enter this again. It is not saved yet, and is never shown.")

    @property
    def changed_fields(self) -> list[str]:
        """The model's fields to which this form gave another value."""
        names = (field.attname for field in self.instance._meta.fields)
        return [name for name in names if getattr(self.instance, name) != self._stored[name]]

    def is_new_secret(self, secret: str) -> bool:
        """Raises `ValidationError` if it would replace a secret that changed during this edit."""
        with suppress(InvalidToken):
            if self.instance.sealed and keys.unseal(self.instance.sealed) == secret:
                return False
        version = self.initial["secret_version"]
        if self["secret_version"].data not in (None, version):
            self.data = with_values(self, {"secret_version": version})
            raise ValidationError(
                "Someone else replaced this while you were editing. Nothing is saved yet. "
                "Enter yours again to use it, or leave this empty to keep theirs."
            )
        return True


def require_permitted(host: str) -> None:
    """A name that cannot be looked up now passes, since it is checked again for each delivery."""
    try:
        with suppress(OSError):
            checked_addresses(host)
    except Forbidden as error:
        raise ValidationError(str(error)) from None
