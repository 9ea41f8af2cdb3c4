from collections.abc import Mapping

from django import forms
from django.core.exceptions import ValidationError

from dashboard.accounts.models import User
from dashboard.activity.counts import Period
from dashboard.activity.filters import PeriodForm
from dashboard.compliance.retention import secret_matcher
from dashboard.compliance.retention.models import Hold, Retention
from dashboard.core.edits import EditForm
from dashboard.devices.models import Person
from dashboard.trail.masks import MASK


class PersonField(forms.CharField):
    def clean(self, value: object) -> Person | None:
        email = super().clean(value)
        person = Person.objects.filter(email=email.lower()).first()
        if email and not person:
            raise ValidationError("No person has that email address.")
        return person


class RetentionForm(EditForm, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Retention
        fields = ["days"]
        help_texts = {"days": "PCI DSS requires 12 months. The default is 400 days."}


class HoldForm(PeriodForm):
    reason = forms.CharField(label="Matter", max_length=300)
    person = PersonField(
        required=False, max_length=254, help_text="An email address. Leave it empty for everyone."
    )

    def __init__(self, data: Mapping[str, object] | None, *, zone: str = "") -> None:
        super().__init__(data, zone=zone)
        self.fields["from"].help_text = "Leave it empty to start at the oldest entry."
        self.fields["to"].help_text = "Leave it empty to cover future entries too."

    def hold(self) -> Hold:
        ends = zip(self.period.moments, self.period, Period(), strict=True)
        start, end = (None if given == unbounded else at for at, given, unbounded in ends)
        data = self.cleaned_data
        return Hold(reason=data["reason"], person=data["person"], starts_at=start, ends_at=end)


class ErasureForm(forms.Form):
    secret = forms.CharField(
        label="A leaked secret",
        required=False,
        min_length=secret_matcher.SHORTEST,
        max_length=secret_matcher.LONGEST,
        widget=forms.Textarea(
            {"rows": 2, "class": "mono", "autocomplete": "off", "spellcheck": "false"}
        ),
        help_text="Exactly as it was written. Entries that contain it are kept, with it masked.",
    )
    person = PersonField(
        label="Or one person's data",
        required=False,
        max_length=254,
        help_text="Their email address. Their entries are erased, and their devices are revoked.",
    )
    reason = forms.CharField(max_length=500, help_text="This is recorded in the audit log.")

    def __init__(self, data: Mapping[str, object] | None, user: User | None = None) -> None:
        super().__init__(data)
        self.user = user

    def clean(self) -> None:
        if self.errors:
            return
        secret, person, reason = (self.cleaned_data[name] for name in self.fields)
        if bool(secret) == bool(person):
            raise ValidationError("Give either a secret or a person.")
        if person and self.user and self.user.is_person(person.email):
            self.add_error("person", "Another admin has to erase your own data.")
        elif secret.lower() in (MASK, "restates"):
            self.add_error("secret", "That is a marker that erasures add. It cannot be erased.")
        elif secret and secret_matcher.SecretMatcher(secret).is_in(reason):
            self.add_error("reason", "The reason is kept, so it must not contain the secret.")
