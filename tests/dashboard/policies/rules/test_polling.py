import asyncio
import json
from functools import partial

import pytest
from asgiref.sync import async_to_sync, sync_to_async

from collector.crypto.signing import open_envelope, public_key_text
from dashboard.devices.enrolment import revoke_device
from dashboard.devices.models import Device
from dashboard.devices.people import set_team
from dashboard.policies.rules.publishing import publish_draft
from dashboard.trail.keys import policy_key
from dashboard.trail.models import Entry
from tests.support.fleet import Laptop, ask, request


def test_a_device_gets_only_a_newer_policy_and_reports_its_own(laptop):
    _, answer, _ = ask("GET", "/api/v1/policy?have=0", token=laptop.token)
    assert open_envelope(answer["policy"], public_key_text(policy_key()))["version"] == 1

    assert ask("GET", "/api/v1/policy?have=1", token=laptop.token)[1] == {"policy": None}
    assert Device.objects.get().policy_version == 1


@pytest.mark.parametrize(
    ("method", "query", "status"),
    [("GET", "have=x", 400), ("GET", "have=1&wait=-1", 400), ("POST", "have=1", 405)],
)
def test_it_refuses_a_bad_request(laptop, method, query, status):
    assert ask(method, f"/api/v1/policy?{query}", token=laptop.token)[0] == status


def test_it_refuses_a_stranger(trail):
    assert ask("GET", "/api/v1/policy?have=0")[0] == 401


@async_to_sync
async def wait_through(laptop, *happenings):
    waiting = asyncio.create_task(
        request("GET", "/api/v1/policy?have=1&wait=45", token=laptop.token)
    )
    while not await Device.objects.filter(policy_version=1).aexists():
        await asyncio.sleep(0.01)
    assert not waiting.done()
    for happen in happenings:
        await sync_to_async(happen)()
    return await waiting


PUBLISH = partial(publish_draft, note="", actor="test")


@pytest.mark.django_db(transaction=True)
def test_a_waiting_device_hears_of_a_new_policy(laptop):
    assert '"version":2' in wait_through(laptop, PUBLISH)[1]["policy"]["document"]


@pytest.mark.django_db(transaction=True)
def test_a_device_that_is_revoked_while_it_waits_gets_nothing(laptop):
    revoke = partial(revoke_device, laptop.device, actor="test")
    assert wait_through(laptop, revoke)[0] == 403


def test_a_device_whose_team_has_changed_gets_the_policy_again(laptop):
    set_team(laptop.device.person, " Data  Science", actor="test")
    answer = ask("GET", "/api/v1/policy?have=1&team=", token=laptop.token)[1]
    assert (answer["team"], bool(answer["policy"])) == ("Data Science", True)
    assert not ask("GET", "/api/v1/policy?have=1&team=Data+Science", token=laptop.token)[1][
        "policy"
    ]


def report(laptop, **facts):
    where = {"python": "/usr/bin/python3", "state": "/home/dev/.hookwatch", "key": "k"}
    body = json.dumps({"policy": 1, "installation": where, **facts}).encode()
    return ask("POST", "/api/v1/report", body, token=laptop.token)[0]


def test_the_page_names_each_device_that_is_behind_and_why(laptop, admin):
    broken, _ = Laptop(name="broken"), Laptop(name="asleep")
    revoke_device(Laptop(name="gone").device, actor="test")
    report(laptop)
    report(broken, problem="settings.json was <left> untouched")

    page = admin.get("/rules/rollout/")

    assert "Policy 1 is enforced on 1 of 3 devices" in page.text
    assert [device.name for device in page.context["rollout"].behind] == ["asleep", "broken"]
    assert "settings.json was &lt;left&gt; untouched" in page.text


def test_agreeing_to_commands_is_in_the_trail_once(laptop):
    for allows in (False, True, True, False):
        assert report(laptop, allows_commands=allows) == 200
    kinds = Entry.objects.filter(kind__startswith="device.commands").order_by("seq")
    assert [entry.kind for entry in kinds] == ["device.commands_allowed", "device.commands_refused"]


@pytest.mark.parametrize("facts", [{"policy": "x"}, {"policy": [1]}, {"installation": 3}])
def test_a_report_that_cannot_be_read_is_refused(laptop, facts):
    assert report(laptop, **facts) == 400
