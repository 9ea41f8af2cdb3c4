"""The policy as files: each scope's settings.json, and import and export."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from collector.agents.claude.settings.compiler import (
    Installation,
    compile_entries,
    compile_shared,
    why_not_shared,
)
from collector.agents.claude.settings.scopes import SCOPES
from collector.effects.disk.repository import plain_name
from collector.policy.applicability import for_device
from dashboard.accounts.access import Request, admin_only
from dashboard.policies.rules import descriptions, drafts, importing, policy_file, sandbox
from dashboard.policies.rules.forms.fields import KeepSecretsField
from dashboard.policies.rules.forms.pages import ScopeForm, UploadForm
from dashboard.policies.rules.models import PublishedPolicy


@admin_only
def settings_json(request: Request) -> HttpResponse:
    form = ScopeForm(request.GET, label_suffix="")
    form.is_valid()  # A choice that is not understood is shown beside its field, and passed over.
    chosen = form.cleaned_data
    scope, device = chosen.get("scope") or "user", chosen.get("device")
    policy = (
        drafts.draft_policy() if chosen.get("policy") else PublishedPolicy.objects.latest().read()
    )
    repository = [plain_name(chosen.get("repository", ""))] if scope in ("project", "local") else []
    left_out = []
    if scope == "project":
        entries = compile_shared(policy, repository)
        reasons = (
            (rule["title"], why_not_shared(rule)) for rule in policy["rules"] if rule["enabled"]
        )
        left_out = [(title, why) for title, why in reasons if why]
    elif device:
        policy = for_device(policy, device.person.team, device.allows_commands)
        entries = compile_entries(policy, Installation(**device.installation), repository)
        why = "the device was enrolled without --allow-commands"
        left_out = [(title, why) for title in policy["device"]["skipped"]]
    else:
        entries = compile_entries(policy, descriptions.EXAMPLE, repository)
    # With made-up paths, the guard would be missing, and a missing guard blocks every call.
    can_download = scope == "project" or bool(device)
    if "download" in request.GET and can_download:
        return _attachment(descriptions.as_json(entries), SCOPES[scope].file.rpartition("/")[2])
    context = {
        "form": form,
        "scope": scope,
        "about": SCOPES[scope],
        "text": descriptions.as_json(entries),
        "left_out": left_out,
        "can_download": can_download,
    }
    return render(request, "rules/settings_json.html" + "#file" * bool(request.htmx), context)


def export(request: Request, version: int) -> HttpResponse:
    policy = get_object_or_404(PublishedPolicy.objects.exclude(signature=""), version=version)
    return _attachment(policy_file.write(policy.read()), f"hookwatch-policy-{version}.json")


def _attachment(text: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, content_type="application/json", headers=headers)


@admin_only
def upload(request: Request) -> HttpResponse:
    form, report = UploadForm(request.POST or None, request.FILES or None), None
    has_secret = False
    if form.is_valid():
        file, actor = form.cleaned_data["file"], request.user.username
        keep = form.cleaned_data["keeps_secrets"]
        try:
            data = file.read(policy_file.MAX_BYTES + 1)
            report = importing.import_file(
                data, file.name, publish=False, keep_secrets=keep, actor=actor
            )
        except importing.SecretInFile as error:
            has_secret = True
            form.add_error("file", f"{error} {KeepSecretsField.HINT}")
        except (importing.BadFile, sandbox.TooSlow) as error:
            form.add_error("file", str(error))
    latest = PublishedPolicy.objects.defer("document").latest()
    context = {"form": form, "report": report, "has_secret": has_secret, "latest": latest}
    return render(request, "rules/import.html", context)
