"""The page that shows each scope's settings.json."""

from django import forms
from django.http import HttpResponse

from collector.agents.claude.settings.compiler import (
    compile_entries,
    compile_shared,
    why_not_shared,
)
from collector.agents.claude.settings.scopes import SCOPES
from collector.agents.installation import Installation
from collector.effects.disk.repository import plain_name
from collector.policy.applicability import for_device
from dashboard.accounts.access import Request, admin_only
from dashboard.core.pages import render_live
from dashboard.devices.models import Device
from dashboard.policies.rules import drafts
from dashboard.policies.rules.claude.settings_json import EXAMPLE, as_json
from dashboard.policies.rules.forms.fields import WordField
from dashboard.policies.rules.models import published_policy
from dashboard.policies.rules.views.files import attachment


class DeviceField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Device) -> str:
        return f"{obj.name}, {obj.person}"


class ScopeForm(forms.Form):
    scope = forms.ChoiceField(choices=[(name, name.title()) for name in SCOPES], required=False)
    policy = forms.ChoiceField(
        choices=[("", "As published"), ("draft", "The draft")], required=False
    )
    device = DeviceField(
        Device.objects.active().exclude(installation={}).select_related("person"),
        empty_label="Any device",
        required=False,
    )
    repository = WordField(placeholder="acme/shop")


@admin_only
def settings_json(request: Request) -> HttpResponse:
    form = ScopeForm(request.GET, label_suffix="")
    form.is_valid()  # An invalid field is shown with its error, and is otherwise ignored.
    chosen = form.cleaned_data
    scope, device = chosen.get("scope") or "user", chosen.get("device")
    policy = drafts.draft_policy() if chosen.get("policy") else published_policy()
    repository = [plain_name(chosen.get("repository", ""))] if scope in ("project", "local") else []
    left_out = []
    if scope == "project":
        entries = compile_shared(policy, repository)
        enabled = (rule for rule in policy["rules"] if rule["enabled"])
        left_out = [(rule["title"], why) for rule in enabled if (why := why_not_shared(rule))]
    elif device:
        its_policy = for_device(policy, device.person.team, device.allows_commands)
        entries = compile_entries(its_policy, Installation(**device.installation), repository)
        why = "the device was enrolled without --allow-commands"
        left_out = [(title, why) for title in its_policy["device"]["skipped"]]
    else:
        entries = compile_entries(policy, EXAMPLE, repository)
    # With the example's paths the guard would be missing, and a missing guard blocks every call.
    can_download = scope == "project" or bool(device)
    if "download" in request.GET and can_download:
        return attachment(as_json(entries), SCOPES[scope].file.rpartition("/")[2])
    context = {
        "form": form,
        "scope": scope,
        "about": SCOPES[scope],
        "text": as_json(entries),
        "left_out": left_out,
        "can_download": can_download,
    }
    return render_live(request, "rules/claude/settings_json.html#file", context)
