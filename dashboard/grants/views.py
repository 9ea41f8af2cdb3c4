from datetime import UTC

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request, not_auditors
from dashboard.accounts.looks import logged
from dashboard.accounts.zones import zone_of
from dashboard.alerts.concerns import judged_events
from dashboard.grants import requests
from dashboard.grants.forms import AnswerForm
from dashboard.grants.models import ExceptionRequest
from dashboard.rules.models import Policy
from dashboard.trail.filters import zone_named
from dashboard.trail.models import Action

MOST_LISTED = 100
MOST_OVER = 30
CONTEXT = 5


@vary_on_headers("HX-Request")
def index(request: Request) -> HttpResponse:
    waiting, in_force = ExceptionRequest.waiting(), ExceptionRequest.in_force()
    over = ExceptionRequest.objects.exclude(pk__in=waiting).exclude(pk__in=in_force)
    lists = {
        "Waiting": waiting.order_by("asked_at")[:MOST_LISTED],
        "In force": in_force[:MOST_LISTED],
        "Latest that are over": over.order_by("-changed_at")[:MOST_OVER],
    }
    context = {
        "lists": {title: own.select_related("device__person") for title, own in lists.items()}
    }
    return render(request, "grants/index.html" + "#live" * bool(request.htmx), context)


@vary_on_headers("HX-Request")
@logged
def detail(request: Request, key: str) -> HttpResponse:
    asked = get_object_or_404(ExceptionRequest, key=key)
    return _page(request, asked, AnswerForm(None, asked, UTC))


@require_POST
@not_auditors
def answer(request: Request, key: str) -> HttpResponse:
    asked = get_object_or_404(ExceptionRequest, key=key)
    form = AnswerForm(request.POST, asked, zone_named(zone_of(request)) or UTC)
    try:
        if "revoke" in request.POST:
            requests.revoke(key, user=request.user)
        elif not form.is_valid():
            return _page(request, asked, form)
        elif form.is_declining:
            requests.decline(key, form.cleaned_data["note"], user=request.user)
        else:
            scope, until, note = (form.cleaned_data[name] for name in ("scope", "until", "note"))
            requests.grant(key, scope, until, note, user=request.user)
    except requests.Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(asked)


def _page(request: Request, asked: ExceptionRequest, form: AnswerForm) -> HttpResponse:
    action = Action.objects.filter(key=asked.action).first()
    events = judged_events([action]) if action else {}
    before = (
        Action.objects.filter(session=action.session, id__lt=action.id)
        if action and action.session
        else Action.objects.none()
    )
    rules = (rule for rule in Policy.objects.latest().read()["rules"] if rule["id"] in asked.rules)
    context = {
        "asked": asked,
        "form": form,
        "action": action,
        "matches": events[asked.action].matches if events else [],
        "cause": requests.unchecked_because(events[asked.action]) if events else "",
        "before": list(before[:CONTEXT])[::-1],
        "uses": asked.uses()[:20],
        "is_own": request.user.is_person(asked.device.person.email),
        "is_also_denied": any(rule.get("deny") for rule in rules),
    }
    return render(request, "grants/detail.html" + "#live" * bool(request.htmx), context)
