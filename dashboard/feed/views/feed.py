from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import replace_url

from dashboard.accounts.access import Request
from dashboard.accounts.looks import note_search
from dashboard.accounts.zones import zone_of
from dashboard.devices.models import Device
from dashboard.feed import facets, pages
from dashboard.feed.activity import Activity
from dashboard.trail.filters import LABELS, PeriodForm


@vary_on_headers("HX-Request")
def index(request: Request) -> HttpResponse:
    form = pages.FeedForm(request.GET, zone=zone_of(request))
    note_search(form, actor=request.user.username)
    query = form.query if form.is_valid() else request.GET.urlencode()
    if before := form.is_valid() and form.cleaned_data["before"]:
        query = f"{query}&before={before}".lstrip("&")
    context = {
        "form": form,
        "query": query,
        "rows": pages.page(form),
        "chips": facets.chips(form),
        "labels": LABELS,
        "activity": Activity(form),
        "limits": {"page": pages.PAGE_SIZE, "blocks": pages.MOST_BLOCKS},
        "has_devices": Device.objects.exists,
    }
    if not request.htmx:
        return render(request, "feed/index.html", context)
    address = f"{reverse('feed')}?{query}".rstrip("?")
    return replace_url(render(request, "feed/index.html#filtered", context), address)


def activity(request: Request) -> HttpResponse:
    form = PeriodForm(request.GET, zone=zone_of(request))
    context = {"activity": Activity(form), "query": request.GET.urlencode()}
    return render(request, "feed/index.html#strip", context)


def values(request: Request, facet: str) -> HttpResponse:
    if facet not in LABELS:
        raise Http404
    offered, more = facets.offered(facet, request.GET.get("find", ""))
    context = {"facet": facet, "offered": offered, "more": more}
    return render(request, "feed/filters.html#values", context)
