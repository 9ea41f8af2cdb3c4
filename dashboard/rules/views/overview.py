"""The list of rules, and the policy's settings."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from collector.policy.packs import PACKS
from collector.policy.rules import PolicyError
from dashboard.accounts.access import Request, admin_only
from dashboard.rules import drafts, preview, profiles
from dashboard.rules.coverage import coverage
from dashboard.rules.differences import changes, differs, revision
from dashboard.rules.forms.pages import CaptureForm, ProductionForm, SafeguardsForm, SettingsForm
from dashboard.rules.models import Policy, Proposal, Rule

OWN_RULES = "Your own rules"
SAVED = "Saved in the draft. Devices get it once it is published."


def index(request: Request) -> HttpResponse:
    latest, draft = Policy.objects.latest(), drafts.draft_policy()
    published = latest.read()
    changed = changes(published, draft)
    deleted = [change.before for change in changed.values() if change.before and not change.after]
    editors = dict(Rule.objects.values_list("slug", "edited_by"))
    groups: dict[str, list[object]] = {name: [] for name in (OWN_RULES, *PACKS)}
    for rule in draft["rules"] + deleted:
        words = preview.conditions(rule), preview.limits(rule)
        row = rule, *words, changed.get(rule["id"]), editors.get(rule["id"])
        groups[profiles.pack_of(rule) or OWN_RULES].append(row)
    context = {
        "latest": latest,
        "groups": {name: rows for name, rows in groups.items() if rows},
        "production": [name for name in draft["production"] if not name.startswith("!")],
        "exceptions": [name[1:] for name in draft["production"] if name.startswith("!")],
        "production_changed": draft["production"] != published["production"],
        "profile": draft["profile"],
        "profile_changed": draft["profile"] != published["profile"],
        "has_changes": differs(published, draft),
        "seen": revision(draft),
        "is_behind": profiles.is_behind(draft),
        "proposal": Proposal.objects.first(),
        "coverage": coverage(latest.version),
    }
    return render(request, "rules/index.html", context)


def history(request: Request) -> HttpResponse:
    policies = Paginator(Policy.objects.defer("document"), 50).get_page(request.GET.get("page"))
    context = {"policies": policies, "latest": Policy.objects.latest()}
    return render(request, "rules/history.html", context)


def rollout(request: Request) -> HttpResponse:
    latest = Policy.objects.defer("document").latest()
    context = {"latest": latest, "coverage": coverage(latest.version)}
    return render(
        request, "rules/rollout.html#live" if request.htmx else "rules/rollout.html", context
    )


@admin_only
def production(request: Request) -> HttpResponse:
    return _change_settings(request, ProductionForm, "rules/production.html")


@admin_only
def safeguards(request: Request) -> HttpResponse:
    return _change_settings(request, SafeguardsForm, "rules/safeguards.html")


@admin_only
def capture(request: Request) -> HttpResponse:
    return _change_settings(request, CaptureForm, "rules/safeguards.html")


def _change_settings(request: Request, form_class: type[SettingsForm], page: str) -> HttpResponse:
    form, theirs = form_class(request.POST or None, values=drafts.draft_policy()), None
    if form.is_valid():
        values = form.cleaned_data
        base = values.pop("base")
        try:
            drafts.change_settings(values, base=base, actor=request.user.username)
        except PolicyError as error:
            form.add_error(None, str(error))
        except drafts.Clash as clash:
            form = form_class(values=clash.merged, base=clash.theirs)
            theirs = preview.settings_diff(base, clash.theirs)
        else:
            messages.success(request, SAVED)
            return redirect("rules")
    return render(request, page, {"form": form, "theirs": theirs})


@require_POST
@admin_only
def discard(request: Request) -> HttpResponse:
    try:
        latest = drafts.discard_draft(
            seen=request.POST.get("seen", ""), actor=request.user.username
        )
    except drafts.Conflict:
        messages.error(request, "The draft changed meanwhile, so nothing was discarded.")
    else:
        messages.success(request, f"The draft is back to {latest}.")
    return redirect("rules")


@require_POST
@admin_only
def upgrade(request: Request) -> HttpResponse:
    profiles.upgrade_draft(actor=request.user.username)
    messages.success(request, SAVED)
    return redirect("rules")


@require_POST
@admin_only
def profile(request: Request) -> HttpResponse:
    if (name := request.POST.get("profile", "")) not in drafts.PROFILES:
        raise BadRequest
    profiles.choose_profile(name, actor=request.user.username)
    messages.success(request, SAVED)
    return redirect("rules")
