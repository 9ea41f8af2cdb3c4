from itertools import chain, islice
from typing import Any

from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request
from dashboard.accounts.access_log import logged
from dashboard.accounts.zones import in_viewers_zone, zone_of
from dashboard.activity import counts
from dashboard.activity.filters import PeriodForm
from dashboard.activity.models import Session, Severity
from dashboard.activity.search import Search
from dashboard.activity.tallies import DAY
from dashboard.alerts.raising import unresolved
from dashboard.console.feed.activity import Activity
from dashboard.console.feed.timeline import NOTICED
from dashboard.console.overview import rankings
from dashboard.core.untrusted import storable
from dashboard.devices.models import Device, Person
from dashboard.devices.status import needing_attention
from dashboard.policies.rules import descriptions
from dashboard.policies.rules.models import DraftRule, PublishedPolicy

FEW = 5
LATEST = 10


@vary_on_headers("HX-Request")
def index(request: Request) -> HttpResponse:
    activity = Activity(PeriodForm(request.GET, zone=zone_of(request)))
    rules = rankings.places("rule", activity.period)
    severities = dict(unresolved().order_by().values_list("severity").annotate(Count("id")))
    gravest = (
        unresolved().filter(severity=each)[:FEW] for each in Severity.values if each in severities
    )
    return _page(
        request,
        "index",
        activity,
        rules=rankings.top(rules),
        noisiest=rankings.noisiest(rules),
        people=rankings.top(rankings.places("person", activity.period)),
        projects=rankings.top(rankings.places("project", activity.period)),
        servers=rankings.top(rankings.places("server", activity.period)),
        severities=[(each, severities[each]) for each in Severity.values if each in severities],
        alerts=list(islice(chain.from_iterable(gravest), FEW)),
        attention=needing_attention(),
        has_devices=Device.objects.exists,
    )


@vary_on_headers("HX-Request")
@logged
def person(request: Request, email: str) -> HttpResponse:
    person = get_object_or_404(Person, email=storable(email).lower())
    activity = Activity(
        PeriodForm(request.GET, zone=zone_of(request)), "person", person.email, 7 * DAY
    )
    noticed = Search(
        period=activity.period, included={"person": [person.email], "verdict": [*NOTICED]}
    )
    return _page(
        request,
        "person",
        activity,
        person=person,
        has_details=Person.objects.not_erased().contains(person),
        rules=rankings.top(rankings.rules_of(person.email, activity.period)),
        actions=noticed.newest(LATEST),
        sessions=Session.objects.filter(person=person.email).order_by("-started_at")[:LATEST],
        alerts=unresolved().filter(person=person.email)[:FEW],
    )


@vary_on_headers("HX-Request")
@in_viewers_zone
def rule(request: Request, id: str) -> HttpResponse:
    """A rule that has been deleted keeps its page, for as long as the trail has its actions."""
    rule = next(
        (each for each in PublishedPolicy.objects.latest().read()["rules"] if each["id"] == id),
        None,
    )
    is_in_draft = DraftRule.objects.filter(slug=storable(id)).exists()
    if not (rule or is_in_draft or id in counts.known_values("rule")):
        raise Http404
    activity = Activity(PeriodForm(request.GET, zone=zone_of(request)), "rule", id, 7 * DAY)
    own = counts.by_value("rule", activity.period, value=id)
    return _page(
        request,
        "rule",
        activity,
        id=id,
        rule=rule,
        is_in_draft=is_in_draft,
        state=descriptions.state_of(rule) if rule else "",
        reason=descriptions.reason_of(rule) if rule else "",
        limits=descriptions.limits(rule) if rule else [],
        conditions=descriptions.conditions(rule) if rule else [],
        place=rankings.Place("rule", id, own[id]) if own else None,
        people=rankings.top(rankings.people_of(id, activity.period)),
        actions=activity.search.newest(LATEST),
        alerts=unresolved().filter(rule=id)[:FEW],
    )


def _page(request: Request, name: str, activity: Activity, **context: Any) -> HttpResponse:
    template = f"overview/{name}.html" + "#live" * bool(request.htmx)
    # These pages start with different periods, so a link between them always names its own.
    query = f"from={activity.preset}" if activity.preset else activity.period_query
    context |= {"activity": activity, "form": activity.form, "period_query": query}
    return render(request, template, context)
