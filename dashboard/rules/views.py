from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collector.policy.packs import lite
from collector.policy.rules import PolicyError
from dashboard.accounts.access import Request, admin_only
from dashboard.devices.models import Device
from dashboard.rules import drafts, preview
from dashboard.rules.forms import PublishForm, RuleForm
from dashboard.rules.models import Policy, Rule


def _is_built_in(slug: str) -> bool:
    return any(rule["id"] == slug for rule in lite())


def index(request: Request) -> HttpResponse:
    latest, draft = Policy.objects.latest(), drafts.draft_policy()
    published = latest.read()
    changes = drafts.changes(published, draft)
    deleted = [change.before for change in changes.values() if change.before and not change.after]
    devices = Device.objects.filter(revoked_at=None)
    context = {
        "latest": latest,
        "rules": [
            (rule, preview.conditions(rule), changes.get(rule["id"]))
            for rule in draft["rules"] + deleted
        ],
        "has_changes": drafts.differs(published, draft),
        "settings_json": preview.settings_json(published),
        "history": Policy.objects.defer("document")[:10],
        "devices": devices.count(),
        "enforcing": devices.filter(policy_version=latest.version).count(),
    }
    return render(request, "rules/index.html", context)


@admin_only
def edit(request: Request, slug: str = "") -> HttpResponse:
    rule = get_object_or_404(Rule, slug=slug).definition if slug else None
    form = RuleForm(request.POST or None, rule=rule)
    actor = request.user.username
    if form.is_valid():
        try:
            if rule:
                seen = form.cleaned_data["seen"]
                drafts.change_rule(slug, form.definition(), seen=seen, actor=actor)
            else:
                drafts.add_rule(form.definition(), actor=actor)
        except PolicyError as error:
            form.add_error(None, str(error))
        except drafts.Conflict:
            form.add_error(None, "Someone changed this rule meanwhile. Reload it to see how.")
        else:
            messages.success(request, "Saved in the draft. Devices get it once it is published.")
            return redirect("rules")
    context = {
        "form": form,
        "rule": rule,
        "conditions": rule and preview.conditions(rule),
        "is_built_in": _is_built_in(slug),
    }
    return render(request, "rules/edit.html", context)


@require_POST
@admin_only
def delete(request: Request, slug: str) -> HttpResponse:
    rule = get_object_or_404(Rule, slug=slug)
    if _is_built_in(slug):
        messages.error(request, "A built-in rule can be switched off, but not deleted.")
    else:
        drafts.delete_rule(rule, actor=request.user.username)
    return redirect("rules")


@require_POST
@admin_only
def discard(request: Request) -> HttpResponse:
    latest = drafts.discard_draft(actor=request.user.username)
    messages.success(request, f"The draft is back to {latest}.")
    return redirect("rules")


@admin_only
def publish(request: Request) -> HttpResponse:
    published, draft = Policy.objects.latest().read(), drafts.draft_policy()
    if not drafts.differs(published, draft):
        messages.info(request, "There is nothing new to publish.")
        return redirect("rules")
    form = PublishForm(request.POST or None, initial={"seen": drafts.revision(draft)})
    if form.is_valid():
        try:
            policy = drafts.publish_draft(**form.cleaned_data, actor=request.user.username)
        except drafts.Conflict:
            messages.error(request, "The draft changed while you read it. Review it again.")
            return redirect("publish")
        messages.success(request, f"Policy {policy.version} is published.")
        return redirect("rules")
    settings_json = preview.settings_json(draft)
    context = {
        "form": form,
        "draft": draft,
        "published": published,
        "changes": [
            (
                change,
                preview.diff(preview.rule_text(change.before), preview.rule_text(change.after)),
            )
            for change in drafts.changes(published, draft).values()
        ],
        "settings_json": settings_json,
        "settings_diff": preview.diff(preview.settings_json(published), settings_json),
    }
    return render(request, "rules/publish.html", context)
