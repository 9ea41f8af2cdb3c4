from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import replace_url

from dashboard.accounts.access import Request
from dashboard.accounts.access_log import log_search
from dashboard.accounts.zones import zone_of
from dashboard.activity.models import FACETS
from dashboard.console.feed import facets, pages
from dashboard.console.summary import FeedSummary
from dashboard.devices.models import Device


@vary_on_headers("HX-Request")
def index(request: Request) -> HttpResponse:
    form = _search_form(request)
    query = form.query if form.is_valid() else request.GET.urlencode()
    if form.position:
        query = f"{query}&before={form.position}".lstrip("&")
    summary = FeedSummary(form)
    context = {
        "form": form,
        "query": query,
        "rows": pages.page(form),
        "chips": facets.chips(form),
        "facets": FACETS,
        "activity": summary,
        "counts_follow": summary.counter.is_slow,  # Then the browser fetches them afterwards.
        "limits": {"page": pages.PAGE_SIZE, "blocks": pages.MOST_BLOCKS},
        "has_devices": Device.objects.exists,
    }
    if not request.htmx:
        return render(request, "feed/index.html", context)
    address = f"{reverse('feed')}?{query}".rstrip("?")
    return replace_url(render(request, "feed/index.html#filtered", context), address)


def activity(request: Request) -> HttpResponse:
    form = _search_form(request)
    context = {"activity": FeedSummary(form), "query": request.GET.urlencode()}
    return render(request, "feed/index.html#strip", context)


def values(request: Request, facet: str) -> HttpResponse:
    if facet not in FACETS:
        raise Http404
    menu = facets.menu(_search_form(request), facet, request.GET.get("find", ""))
    return render(request, "feed/filters.html#values", {"facet": facet, "menu": menu})


def _search_form(request: Request) -> pages.FeedForm:
    """Counts reveal what a search would find, so asking for them is logged as a search too."""
    form = pages.FeedForm(request.GET, zone=zone_of(request))
    log_search(form, actor=request.user.username)
    return form
