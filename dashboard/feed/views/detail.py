import json

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request, not_auditors
from dashboard.accounts.looks import logged
from dashboard.alerts.models import Alert
from dashboard.feed import effects, sessions
from dashboard.grants.models import ExceptionRequest
from dashboard.rules.models import Policy
from dashboard.trail.events import DEVICE_KINDS, Event, text
from dashboard.trail.marks import mark_actions
from dashboard.trail.models import Action, Review, Session
from dashboard.trail.sessions import figures

FOLLOWING = 5
MOST_FILES = 200


class PlaceForm(forms.Form):
    page = forms.IntegerField(required=False, min_value=1)
    at = forms.SlugField(required=False)


@vary_on_headers("HX-Request")
@logged
def action(request: Request, key: str) -> HttpResponse:
    action = get_object_or_404(Action, key=key)
    later = Action.objects.filter(session=action.session, id__gt=action.id).order_by("id")
    following = list(later[:FOLLOWING]) if action.session else []
    alerts = list(Alert.objects.filter(occurrences__action=action))
    seen = f"{max(each.changed_seq for each in (action, *following))}-{len(alerts)}"
    if request.GET.get("seen") == seen:
        return HttpResponse(status=204)  # htmx leaves the panel as its reader has it.

    stored = [(entry, Event(entry.read_body())) for entry in action.entries.order_by("seq")]
    events = [event for entry, event in stored if entry.kind in DEVICE_KINDS]
    judged = next((event for entry, event in stored if entry.seq == action.judged_seq), None)
    judged = judged or Event({**events[0].body, "hookwatch": events[0].context | {"decision": {}}})
    version = judged.decision.get("policy")
    context = {
        "action": action,
        "seen": seen,
        "judged": judged,
        "parts": [text(match, "excerpt").removesuffix(" …") for match in judged.matches],
        "policy": Policy.objects.defer("document").filter(pk=version).first()
        if type(version) is int
        else None,
        "rulings": [event.ruling for event in events if "title" in event.ruling],
        "reports": [event.report for event in events if event.report],
        "effects": effects.in_words(judged.effects),
        "following": following,
        "alerts": alerts,
        "grant": action.exception and ExceptionRequest.objects.filter(pk=action.exception).first(),
        "asked": action.reference and ExceptionRequest.objects.filter(action=action.key).first(),
        "stored": [
            (entry, event, json.dumps(event.body, indent=2, ensure_ascii=False))
            for entry, event in stored
        ],
    }
    return render(request, "feed/detail.html" + "#panel" * bool(request.htmx), context)


@require_POST
@not_auditors
def mark(request: Request, key: str) -> HttpResponse:
    action = get_object_or_404(Action, key=key)
    if (mark := request.POST.get("mark")) not in (Review.TRUE.value, Review.FALSE.value, ""):
        raise BadRequest
    mark_actions([action.key], mark, actor=request.user.username)
    return redirect(action)


@vary_on_headers("HX-Request")
@logged
def session(request: Request, key: str) -> HttpResponse:
    session, place = get_object_or_404(Session, key=key), PlaceForm(request.GET)
    place.is_valid()  # What is not valid is left out, and the session opens at its start.
    at = Action.objects.filter(key=place.cleaned_data.get("at", ""), session=key).first()
    counted = figures(session, session.last_at)
    context = {
        "session": session,
        "at": at,
        "outline": sessions.outline(session, place.cleaned_data.get("page") or 1, at),
        "figures": counted,
        "files": [path.removeprefix(f"{session.project}/") for path in counted.files[:MOST_FILES]],
        "alerts": Alert.objects.filter(occurrences__action__session=key).distinct()[:10],
    }
    return render(request, "feed/session.html" + "#live" * bool(request.htmx), context)
