"""Writing one rule."""

import json
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collector.agents.claude.events import EVENTS
from collector.agents.claude.settings.hook_rules import group_of
from collector.agents.claude.settings.permissions import deny_entries
from collector.policy.schema import PolicyError, faults
from dashboard.accounts.access import Request, admin_only
from dashboard.accounts.zones import in_viewers_zone
from dashboard.activity.models import Action
from dashboard.policies.rules import descriptions, drafts, sandbox
from dashboard.policies.rules.builtin import profiles
from dashboard.policies.rules.differences import by_id
from dashboard.policies.rules.forms import presets
from dashboard.policies.rules.forms.base import ContextForm, RuleForm, opened_rule
from dashboard.policies.rules.forms.freeze import FreezeRuleForm
from dashboard.policies.rules.forms.guard import GuardForm
from dashboard.policies.rules.forms.hooks import HOOK_FORMS
from dashboard.policies.rules.forms.suggestions import suggestion
from dashboard.policies.rules.forms.tasks import TaskForm
from dashboard.policies.rules.freeze.rule import FREEZE, freeze_in, has_ended, with_switch_of
from dashboard.policies.rules.models import Draft, DraftRule, PublishedPolicy
from dashboard.policies.rules.sandbox import trials
from dashboard.policies.rules.search import customised_fields
from dashboard.policies.rules.views.overview import SAVED

Json = dict[str, Any]

OUR_FORMS: dict[str, type[RuleForm]] = {
    "guard": GuardForm,
    "context": ContextForm,
    "task": TaskForm,
}
FORMS = OUR_FORMS | HOOK_FORMS
MERGED = "Someone else changed the rule meanwhile, and their changes were kept too."


@admin_only
@in_viewers_zone
def new(request: Request) -> HttpResponse:
    if request.method == "GET" and not request.GET:
        choices = {"goals": presets.GOALS, "templates": presets.TEMPLATES, "ways": presets.WAYS}
        return render(request, "rules/new.html", choices)
    name, way, start = _starting_point(request)
    form = FORMS[way](request.POST or None, start=start)
    if request.htmx:
        return _tried(request, form)
    if form.is_valid():
        try:
            drafts.add_rule(form.definition, actor=request.user.username)
        except PolicyError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, SAVED)
            return redirect("rules")
    goal = presets.GOALS[name]
    ways = {each: presets.WAYS[each] for each in goal.ways}
    built_in = DraftRule.objects.filter(slug__in=goal.built_in)
    return _page(request, form, way, heading=goal.title, goal=name, ways=ways, built_in=built_in)


def _starting_point(request: Request) -> tuple[str, str, Json]:
    """The goal, the way, and what the form starts with."""
    asked = request.GET
    template = presets.TEMPLATES.get(asked.get("template", ""))
    name, way, typed = template or (asked.get("goal", "call"), asked.get("way", ""), {})
    goal = presets.GOALS.get(name)
    if not goal or way not in ("", *goal.ways):
        raise Http404
    if "action" in asked:
        typed = suggestion(get_object_or_404(Action, key=asked["action"]))
    way = way or goal.ways[0]
    return name, way, presets.start_of(goal, way) | typed


@admin_only
@in_viewers_zone
def edit(request: Request, slug: str) -> HttpResponse:
    rule = _as_opened(request, slug)
    way = rule["hook"]["type"] if "hook" in rule else next(filter(rule.get, OUR_FORMS), "guard")
    is_freeze = slug == FREEZE and bool(profiles.pack_of(rule))
    form = (FreezeRuleForm if is_freeze else FORMS[way])(request.POST or None, rule=rule)
    if request.htmx:
        return _tried(request, form)
    if form.is_valid():
        definition = form.definition
        if profiles.pack_of(rule):
            definition = profiles.tuned(definition, rule, _as_shipped(slug))
        try:
            saved = drafts.change_rule(slug, definition, base=rule, actor=request.user.username)
        except PolicyError as error:
            form.add_error(None, f"This conflicts with someone else's change: {error}")
        except drafts.Clash as clash:
            form = form.with_conflicts(clash.theirs)
        else:
            messages.success(request, SAVED if saved == definition else f"{SAVED} {MERGED}")
            return redirect("rules")
    published = _as_published(slug)
    about = {
        "rule": rule,
        "conditions": descriptions.conditions(rule),
        "pack": profiles.pack_of(rule),
        "is_freeze": is_freeze,
        "has_ended": not is_freeze and has_ended(rule),
        "is_changed": published not in (None, rule),
        "customised": customised_fields(rule),
    }
    return _page(request, form, way, heading=rule["title"], **about)


def _as_opened(request: Request, slug: str) -> Json:
    return opened_rule(request.POST, slug) or dict(
        get_object_or_404(DraftRule, slug=slug).definition
    )


def _as_published(slug: str) -> Json | None:
    return by_id(PublishedPolicy.objects.latest().read()).get(slug)


def _as_shipped(slug: str) -> Json:
    return drafts.shipped_rules(Draft.objects.get().profile)[slug]


def _page(request: Request, form: RuleForm, way: str, **context: object) -> HttpResponse:
    page = f"rules/edit/{way if way in OUR_FORMS else 'hook'}.html"
    return render(request, page, {"form": form, "way": way, **context})


def _tried(request: Request, form: RuleForm) -> HttpResponse:
    """What the form would do as it stands, while the admin types."""
    form.only_trying()
    context: Json = {"form": form}
    if form.is_valid() and "hook" in (rule := form.definition):
        event = rule["hook"]["event"]
        if rule["id"] == "new":
            rule["id"] = drafts.free_ids([rule["title"]], set())[0]
        context["entry"] = json.dumps({event: [group_of(rule)]}, indent=2, ensure_ascii=False)
        context |= {
            "rule": rule,
            "event": EVENTS[event],
            "faults": faults(rule | {"enabled": True}),
        }
    elif form.is_valid() and "when" in rule:
        typed, draft = form.cleaned_data["trial"], drafts.draft_policy()
        try:
            context["trials"], context["examples"] = sandbox.run(
                trials.try_rule, rule, draft, typed
            )
        except sandbox.TooSlow as error:
            form.add_error(None, str(error))
        context["holding"] = sum(example.holds for example in context.get("examples", ()))
        context["deny"] = deny_entries(rule)
    return render(request, "rules/edit/tried.html", context)


@require_POST
@admin_only
def delete(request: Request, slug: str) -> HttpResponse:
    rule = _as_opened(request, slug)
    if profiles.pack_of(rule):
        messages.error(request, "A built-in rule can be switched off, but not deleted.")
        return redirect("rules")
    try:
        drafts.delete_rule(slug, base=rule, actor=request.user.username)
    except drafts.Conflict:
        messages.error(request, "Someone else has just changed this rule, so it was not deleted.")
        return redirect("rule", slug)
    messages.success(
        request, f"Deleted “{rule['title']}” from the draft. You can restore it below."
    )
    return redirect("rules")


@require_POST
@admin_only
def restore(request: Request, slug: str) -> HttpResponse:
    try:
        rule = drafts.restore_rule(slug, actor=request.user.username)
    except PolicyError as error:
        messages.error(request, f"The rule cannot be restored. {error}")
    else:
        if rule:
            messages.success(request, f"Restored “{rule.definition['title']}” in the draft.")
        else:
            messages.error(request, "That rule is gone. If it was ever published, see History.")
    return redirect("rules")


@require_POST
@admin_only
def reset(request: Request, slug: str) -> HttpResponse:
    """Back to the published version of a rule, or to a built-in rule's defaults."""
    rule = _as_opened(request, slug)
    if "published" in request.POST:
        target = _as_published(slug)
    elif not profiles.pack_of(rule):
        target = None
    elif slug == FREEZE:
        target = freeze_in(with_switch_of({"rules": [rule]}, {"rules": [_as_shipped(slug)]}))
    else:
        target = _as_shipped(slug)
    if target is None:
        raise Http404
    try:
        saved = drafts.change_rule(slug, target, base=rule, actor=request.user.username)
    except (drafts.Conflict, PolicyError):
        messages.error(request, "Someone else has just changed this rule, so it was not reset.")
        return redirect("rule", slug)
    said = f"Reset “{target['title']}” in the draft."
    messages.success(request, said if saved == target else f"{said} {MERGED}")
    return redirect("rules")
