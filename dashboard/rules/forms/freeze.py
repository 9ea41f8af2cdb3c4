from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from dashboard.rules.forms.base import TimedRuleForm
from dashboard.rules.forms.fields import ProseField
from dashboard.rules.freeze import SWITCHED
from dashboard.trail.typed import cleaned

Json = dict[str, Any]

OPENING = "A code freeze is on until "


class FreezeForm(TimedRuleForm):
    why = ProseField(required=False, help_text="Optional. Claude and the developer are told this.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("title", "reason", "safer", "severity", "enabled", "base"):
            del self.fields[name]
        self.fields["until"].required = True
        self.fields["starts"].help_text = "Leave it empty to start now."

    def typed(self, rule: Json) -> Json:
        why = rule["reason"].partition(" UTC.")[2] if rule["reason"].startswith(OPENING) else ""
        return super().typed(rule) | {"why": why.strip()}

    def clean_until(self) -> datetime:
        until: datetime = self.cleaned_data["until"]
        if until <= timezone.now():
            raise ValidationError("That time has passed. Check the date and the time zone.")
        return until

    def clean_why(self) -> str:
        return cleaned(str(self.cleaned_data["why"]))

    @property
    def settings(self) -> Json:
        ends = self.cleaned_data["until"].astimezone(UTC)
        reason = f"{OPENING}{ends:%Y-%m-%d %H:%M} UTC. {self.cleaned_data['why']}".strip()
        chosen = {name: self.definition[name] for name in SWITCHED if name in self.definition}
        return chosen | {"enabled": True, "reason": reason}
