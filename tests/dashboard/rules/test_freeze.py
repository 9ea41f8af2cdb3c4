import time
from datetime import UTC, datetime, timedelta

import pytest

from collector.policy.scope import for_device, in_force
from dashboard.devices.models import Person
from dashboard.rules import drafts
from dashboard.rules.differences import by_id
from dashboard.rules.models import Policy

TOMORROW = f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%d %H:%M}"
URL = "/rules/freeze/"


@pytest.fixture(autouse=True)
def teams(trail):
    for number, team in enumerate(("Payments", "<i>Payments")):
        Person.objects.create(email=f"{number}@test.example", team=team)


def is_frozen(team="", repository="shop", after=0):
    """As a device works it out, from the policy that it already has."""
    policy = for_device(Policy.objects.latest().read(), team, allows_commands=False)
    rules = by_id(in_force(policy, [repository], time.time() + after))
    return rules.get("code-freeze", {}).get("enabled", False)


def test_it_holds_for_its_scope_and_ends_by_the_devices_own_clock(admin, form_at):
    admin.post(
        URL, {**form_at(URL), "until": TOMORROW, "teams": "Payments", "repositories": "shop"}
    )

    assert is_frozen("payments")
    assert not is_frozen("web")
    assert not is_frozen("payments", "blog")
    assert not is_frozen("payments", after=86_500)


def test_every_role_sees_the_banner_until_it_ends(admin, form_at, sign_in, monkeypatch):
    admin.post(URL, {**form_at(URL), "until": TOMORROW, "teams": "<i>Payments"})

    assert "for &lt;i&gt;Payments. No pushes" in sign_in("auditor").get("/devices/").text
    assert "No pushes" in sign_in("auditor").get(f"{URL}banner/").text
    later = time.gmtime(time.time() + 86_500)
    monkeypatch.setattr("time.gmtime", lambda *_: later)
    assert "No pushes" not in sign_in("auditor").get("/devices/").text


def test_it_needs_an_end_that_is_still_to_come(admin, form_at):
    assert "required" in admin.post(URL, form_at(URL)).text
    assert "has passed" in admin.post(URL, {**form_at(URL), "until": "2020-01-01 10:00"}).text
    assert Policy.objects.count() == 1


def test_it_publishes_nothing_else_and_nothing_else_lifts_it(admin, form_at):
    admin.post("/rules/profile/", {"profile": "full"})
    admin.post(URL, {**form_at(URL), "until": TOMORROW})
    assert not by_id(Policy.objects.latest().read())["notify"]["enabled"]
    assert by_id(drafts.draft_policy())["notify"]["enabled"]

    admin.post("/rules/publish/", form_at("/rules/publish/"))
    admin.post("/rules/policies/1/roll-back/")
    assert (Policy.objects.count(), is_frozen()) == (4, True)

    admin.post(URL, {"lift": ""})
    assert not is_frozen()
