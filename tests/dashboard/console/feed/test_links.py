"""A link, or a saved view, means the same later and in another time zone."""

import html
import re
import zoneinfo
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.http import QueryDict
from hypothesis import given
from hypothesis import strategies as st

from dashboard.activity.filters import PeriodForm
from dashboard.console.feed.models import SavedView
from dashboard.core.times import read_time, spelling_for_links
from dashboard.trail.models import milliseconds_of
from tests.support.fleet import call

WEDNESDAY = datetime(2027, 2, 10, 12, 30, tzinfo=UTC)
ZONES = ["UTC", "Europe/Paris", "Asia/Kathmandu", "America/Santiago", "Australia/Lord_Howe"]
WORDS = ["yesterday", "today", "last Tuesday", "Sun 2:30", "2:30", "0:00", "31 Jan", "October"]


def viewer(sign_in, zone):
    client = sign_in("analyst")
    client.cookies["hookwatch_zone"] = zone
    return client


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("last Tuesday", "02-09 00:00"),
        ("Last  tue", "02-09 00:00"),
        ("tues 18:00", "02-09 18:00"),
        ("Wednesday", "02-10 00:00"),
        ("last Wednesday", "02-03 00:00"),
        ("last thursday at 6 pm", "02-04 18:00"),
        ("yesterday, 9:15", "02-09 09:15"),
        ("tomorrow", "02-11 00:00"),
        ("9:00 Monday", "02-08 09:00"),
    ],
)
def test_a_day_can_be_typed_by_its_name(typed, meant):
    assert f"{read_time(typed, WEDNESDAY, UTC):%m-%d %H:%M}" == meant


@given(
    st.sampled_from([*WORDS, "0:30 UTC", "31 Oct 1:30 UTC"]),
    st.sampled_from(ZONES).map(ZoneInfo),
    st.integers(0, 365 * 24),
    st.booleans(),
)
def test_a_time_in_a_link_is_the_same_moment_years_later(typed, zone, hours, is_end):
    now = WEDNESDAY + timedelta(hours=hours)
    meant = read_time(typed, now, zone, is_end=is_end)

    spelled = spelling_for_links(typed, meant, zone, is_end=is_end)

    assert read_time(spelled, now + timedelta(days=1000), zone, is_end=is_end) == meant


def test_a_saved_view_keeps_the_date_that_yesterday_was(sign_in, travel):
    travel("2027-02-10 20:00")  # It is already the 11th in Tokyo.
    client = viewer(sign_in, "Asia/Tokyo")

    client.post("/feed/views/", {"name": "Day", "from": "yesterday", "to": "yesterday"})
    client.post("/feed/views/", {"name": "Week", "from": "7d"})

    assert [QueryDict(view.query).dict() for view in SavedView.objects.all()] == [
        {"from": "2027-02-10", "to": "2027-02-10", "zone": "Asia/Tokyo"},
        {"from": "7d", "zone": "Asia/Tokyo"},
    ]


def test_a_view_is_replaced_only_when_its_user_says_so(sign_in):
    def save(**fields):
        return sign_in("analyst").post("/feed/views/", {"name": "Stops", **fields}).text

    assert all("Saved “Stops”" in save(verdict="asked") for _ in range(2))

    for agreed in ("", "Another name"):
        refusal = save(verdict="blocked", replace=agreed)
        assert "You already have a view named “Stops”" in refusal
        assert 'required value="Stops"' in refusal
    assert SavedView.objects.get().query == "verdict=asked"

    save(verdict="blocked", replace="Stops")
    assert SavedView.objects.get().query == "verdict=blocked"


def test_a_mistyped_date_keeps_the_links_zone(sign_in):
    page = viewer(sign_in, "Europe/Paris").get("/?from=2027-13-45&zone=Asia/Tokyo").text

    assert 'name="zone" value="Asia/Tokyo"' in page


@pytest.mark.parametrize("query", ["", "from=yesterday&to=today", "from=7d", "to=today"])
def test_the_overviews_links_open_its_period_in_any_zone(sign_in, laptop, travel, query):
    travel("2027-02-10 20:00")
    laptop.store(call("ls", time=milliseconds_of(datetime(2027, 2, 10, 19, tzinfo=UTC))))
    overview = viewer(sign_in, "Asia/Tokyo").get(f"/overview/?{query}")
    link = html.unescape(re.search(r'href="(/people/[^"]+)"', overview.text)[1])

    opened = viewer(sign_in, "America/Lima").get(link)

    assert opened.context["activity"].period == overview.context["activity"].period


def test_the_zones_that_browsers_name_need_no_data_from_the_system():
    zoneinfo.reset_tzpath([])
    try:
        assert ZoneInfo.no_cache("Asia/Calcutta").utcoffset(WEDNESDAY) == timedelta(hours=5.5)
    finally:
        zoneinfo.reset_tzpath()


def test_a_period_that_is_wrong_gives_no_link():
    assert PeriodForm({"from": "soon"}, zone="UTC").period_query == ""


def test_a_mistyped_date_is_not_counted_as_no_actions_of_all_time(laptop, sign_in):
    laptop.store(call("ls"))
    client = viewer(sign_in, "UTC")
    for path in ("/", "/feed/activity/"):
        page = client.get(path, {"to": "31/31"}).text
        assert "Nothing is counted, because a filter is not valid" in page
        assert "0 actions" not in page
