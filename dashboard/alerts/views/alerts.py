from datetime import timedelta
from urllib.parse import urlencode

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import trigger_client_event

from dashboard.accounts.access import Request, admin_only, not_auditors
from dashboard.accounts.looks import logged
from dashboard.alerts import triage
from dashboard.alerts.forms.alerts import PAGE_SIZE, AlertsForm, ThresholdsForm, TriageForm
from dashboard.alerts.models import Alert, Cause, Message, Thresholds
from dashboard.trail.models import Action, Verdict

MOST_ACTIONS = MOST_MESSAGES = 20


@vary_on_headers("HX-Request")
def index(request: Request) -> HttpResponse:
    form = AlertsForm(request.GET)
    alerts = list(form.alerts())
    context = {
        "form": form,
        "alerts": alerts[:PAGE_SIZE],
        "page": form.cleaned_data.get("page") or 1,
        "has_older": len(alerts) > PAGE_SIZE,
        "is_filtered": any(form.cleaned_data.values()) or not form.is_valid(),
        "triage": TriageForm(),
    }
    return render(request, "alerts/index.html" + "#list" * bool(request.htmx), context)


@vary_on_headers("HX-Request")
@logged
def detail(request: Request, pk: int) -> HttpResponse:
    alert = get_object_or_404(Alert.objects.select_related("owner"), pk=pk)
    latest = alert.occurrences.order_by("-pk").values_list("action", flat=True)[:MOST_ACTIONS]
    sent = alert.messages.select_related("destination")[:MOST_MESSAGES]
    around = {
        "from": alert.first_at.replace(microsecond=0).isoformat(),
        "to": (alert.last_at + timedelta(seconds=1)).replace(microsecond=0).isoformat(),
        "person": alert.person,
        "rule": alert.rule if alert.cause == Cause.RULE else "",
        "verdict": Verdict.BLOCKED if alert.cause in (Cause.BURST, Cause.RAN) else "",
    }
    context = {
        "alert": alert,
        "action": Action.objects.filter(key=alert.action).first(),
        "actions": Action.objects.filter(key__in=list(latest)),
        "sent": sent,
        "is_sending": any(message.state == Message.State.WAITING for message in sent),
        "around": urlencode(around),
        "triage": TriageForm(),
    }
    return render(request, "alerts/detail.html" + "#live" * bool(request.htmx), context)


@require_POST
@not_auditors
def change(request: Request) -> HttpResponse:
    """The answer is only a message, so whatever was typed stays in a form that was refused."""
    form = TriageForm(request.POST)
    if not form.is_valid():
        return render(request, "alerts/parts.html#answer", {"errors": form.errors.values()})
    ids, note = form.cleaned_data["alerts"], form.cleaned_data["note"]
    count = triage.triage(ids, form.changes, note, actor=request.user.username)
    said = f"{count} alert{pluralize(count)} changed." if count else "It was so already."
    answer = render(request, "alerts/parts.html#answer", {"said": said})
    return trigger_client_event(answer, "triaged")


@admin_only
def thresholds(request: Request) -> HttpResponse:
    initial = model_to_dict(Thresholds.current())
    form = ThresholdsForm(request.POST or None, initial=initial, label_suffix="")
    if form.is_valid():
        triage.set_thresholds(form.cleaned_data, actor=request.user.username)
        messages.success(request, "Saved. It applies to actions from now on.")
        return redirect("alerts")
    return render(request, "alerts/thresholds.html", {"form": form})
