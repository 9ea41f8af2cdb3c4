import json

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request
from dashboard.devices.models import Device, Person
from dashboard.feed import effects, pages
from dashboard.trail.events import Event
from dashboard.trail.models import Action

COMMON_TOOLS = (
    *("Bash", "Read", "Edit", "Write", "Grep", "Glob", "WebFetch", "Agent"),
    *("Prompt", "Settings", "Stop", "Loop", "Gate", "Context", "Notice", "Session"),
)


@vary_on_headers("HX-Request")
def index(request: Request) -> HttpResponse:
    form = pages.FeedForm(request.GET)
    context = {
        "form": form,
        "rows": pages.page(form),
        "query": request.GET.urlencode(),
        "page_size": pages.PAGE_SIZE,
        "people": Person.objects.all(),
        "tools": COMMON_TOOLS,
        "has_devices": Device.objects.exists,
    }
    return render(request, "feed/index.html#table" if request.htmx else "feed/index.html", context)


@vary_on_headers("HX-Request")
def detail(request: Request, key: str) -> HttpResponse:
    action = get_object_or_404(Action, key=key)
    if request.GET.get("seen") == str(action.changed_seq):
        return HttpResponse(status=204)  # htmx leaves the panel as its reader has it.
    stored = [(entry, Event(entry.read_body())) for entry in action.entries.order_by("seq")]
    events = [event for _, event in stored]
    judged = next((event for entry, event in stored if entry.seq == action.judged_seq), None)
    judged = judged or Event({**events[0].body, "hookwatch": events[0].context | {"decision": {}}})
    context = {
        "action": action,
        "judged": judged,
        "rulings": [event.ruling for event in events if "title" in event.ruling],
        "reports": [event.report for event in events if event.report],
        "effects": effects.in_words(judged.effects),
        "stored": [
            (entry, event, json.dumps(event.body, indent=2, ensure_ascii=False))
            for entry, event in stored
        ],
    }
    return render(
        request, "feed/detail.html#panel" if request.htmx else "feed/detail.html", context
    )
