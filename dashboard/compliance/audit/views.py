import json
from itertools import islice

from django.http import HttpResponse
from django.shortcuts import render

from dashboard.accounts.access import Request
from dashboard.accounts.access_log import log_access
from dashboard.accounts.models import User
from dashboard.accounts.zones import zone_of
from dashboard.activity.following import derive_changes
from dashboard.activity.models import Change
from dashboard.compliance.audit.descriptions import Description
from dashboard.compliance.audit.forms import LogForm
from dashboard.compliance.audit.links import link_for
from dashboard.trail.models import Head, moment_of

PAGE_SIZE = 50
DETAILS_IN_A_ROW = 8


class Row:
    def __init__(self, change: Change, user: User, most_details: int | None = None) -> None:
        description = Description(change.entry)
        self.change, self.time = change, moment_of(change.at)
        self.sentence, self.link = description.sentence, link_for(description, user)
        details = description.details()
        self.details = list(islice(details, most_details))
        self.has_more = next(details, None) is not None


def audit_log(request: Request) -> HttpResponse:
    log_access("trail.viewed", actor=request.user.username, path=request.path)
    derive_changes()
    form = LogForm(request.GET, zone=zone_of(request))
    if form.is_valid() and (place := form.cleaned_data["entry"]) is not None:
        return _entry(request, place)
    found = list(islice(form.changes(), PAGE_SIZE + 1))
    context = {
        "form": form,
        "rows": [Row(each, request.user, DETAILS_IN_A_ROW) for each in found[:PAGE_SIZE]],
        "older": found[PAGE_SIZE - 1].place if len(found) > PAGE_SIZE else None,
        "pruned_until": Head.objects.get().pruned_until(1000 * form.period.start),
    }
    return render(request, "compliance/log.html", context)


def _entry(request: Request, place: int) -> HttpResponse:
    change = Change.objects.filter(place=place).first()
    if change is None:
        return render(request, "compliance/log_entry.html", {"place": place}, status=404)
    context = {
        "place": place,
        "row": Row(change, request.user),
        "recorded": json.dumps(change.entry.read_body(), indent=2, ensure_ascii=False),
    }
    return render(request, "compliance/log_entry.html", context)
