from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collector.policy.packs import PACKS
from collector.policy.rules import PolicyError
from dashboard.accounts.access import Request, admin_only
from dashboard.devices.models import Device
from dashboard.rules import drafts, preview, profiles
from dashboard.rules.forms import ProductionForm, PublishForm, RuleForm
from dashboard.rules.models import Policy, Rule

OWN_RULES = "Your own rules"
SAVED = "Saved in the draft. Devices get it once it is published."


def index(request: Request) -> HttpResponse:
    latest, draft = Policy.objects.latest(), drafts.draft_policy()
    published = latest.read()
    changes = drafts.changes(published, draft)
    deleted = [change.before for change in changes.values() if change.before and not change.after]
    packs = profiles.built_in()
    groups: dict[str, list[object]] = {name: [] for name in (OWN_RULES, *PACKS)}
    for rule in draft["rules"] + deleted:
        row = rule, preview.conditions(rule), changes.get(rule["id"])
        groups[packs.get(rule["id"], OWN_RULES)].append(row)
    devices = Device.objects.filter(revoked_at=None)
    context = {
        "latest": latest,
        "groups": {name: rows for name, rows in groups.items() if rows},
        "production": [name for name in draft["production"] if not name.startswith("!")],
        "exceptions": [name[1:] for name in draft["production"] if name.startswith("!")],
        "production_changed": draft["production"] != published["production"],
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
            messages.success(request, SAVED)
            return redirect("rules")
    context = {
        "form": form,
        "rule": rule,
        "conditions": rule and preview.conditions(rule),
        "pack": profiles.built_in().get(slug),
    }
    return render(request, "rules/edit.html", context)


@admin_only
def production(request: Request) -> HttpResponse:
    form = ProductionForm(request.POST or None, names=drafts.draft_policy()["production"])
    if form.is_valid():
        try:
            drafts.change_production(**form.cleaned_data, actor=request.user.username)
        except PolicyError as error:
            form.add_error(None, str(error))
        except drafts.Conflict:
            form.add_error(None, "Someone changed this list meanwhile. Reload it to see how.")
        else:
            messages.success(request, SAVED)
            return redirect("rules")
    return render(request, "rules/production.html", {"form": form})


@require_POST
@admin_only
def delete(request: Request, slug: str) -> HttpResponse:
    rule = get_object_or_404(Rule, slug=slug)
    if slug in profiles.built_in():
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
        except PolicyError as error:
            form.add_error(None, str(error))
        else:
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
        "production_diff": preview.production_diff(published, draft),
        "settings_json": settings_json,
        "settings_diff": preview.diff(preview.settings_json(published), settings_json),
    }
    return render(request, "rules/publish.html", context)
