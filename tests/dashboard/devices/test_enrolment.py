import io
import json
import re
import zipfile
from datetime import timedelta

import pytest
from django.core import serializers
from django.utils import timezone

from collector import __version__
from dashboard.devices.enrolment import revoke_device
from dashboard.devices.invitations import invite_person
from dashboard.devices.models import Device, Invitation
from dashboard.devices.tokens import find_device
from dashboard.trail.models import Entry
from tests.support.fleet import ask

pytestmark = pytest.mark.usefixtures("trail")


def invite(email="dev@test.example"):
    return invite_person(email, actor="test")[1]


def enroll(invitation, token="", name="laptop"):
    body = json.dumps({"invitation": invitation, "name": name}).encode()
    return ask("POST", "/api/v1/enroll", body, token)[:2]


def test_an_invitation_works_once_and_no_token_is_stored():
    invitation = invite("Dev@Test.example")
    status, answer = enroll(invitation)

    assert (status, answer["person"]) == (200, "dev@test.example")
    assert find_device(answer["token"]).name == "laptop"
    assert enroll(invitation) == (
        403,
        {"error": "That invitation has already been used. Ask an admin for a new one."},
    )
    stored = serializers.serialize("json", [*Device.objects.all(), *Invitation.objects.all()])
    stored += str([entry.read_body() for entry in Entry.objects.all()])
    assert invitation not in stored
    assert answer["token"] not in stored
    assert Entry.objects.filter(kind="device.enrolled").count() == 1


def test_it_names_a_wrong_or_expired_token():
    invitation = invite()
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "expired" in enroll(invitation)[1]["error"]
    assert "did not issue" in enroll(invitation[:-1])[1]["error"]


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b"[" * 100_000, b'{"name": 1}'], ids=len)
def test_it_refuses_a_malformed_request(body):
    assert ask("POST", "/api/v1/enroll", body)[0] == 400


def test_a_machine_that_enrols_again_is_the_same_device():
    first = invite()
    token = enroll(first)[1]["token"]
    assert enroll(first, token)[1]["token"] == token

    rotated = enroll(invite(), token)[1]["token"]
    assert (find_device(token), find_device(rotated)) == (None, Device.objects.get())


def test_a_revoked_device_needs_a_new_invitation(laptop):
    spent = invite()
    token = enroll(spent, laptop.token)[1]["token"]
    revoke_device(laptop.device, actor="test")

    assert enroll(spent, token)[0] == 403
    assert enroll(invite(), token)[0] == 200
    assert Device.objects.get().revoked_at is None


def test_a_machine_that_changes_hands_becomes_a_new_device(laptop):
    enroll(invite("next@test.example"), laptop.token)
    assert Device.objects.get(revoked_at=None).person.email == "next@test.example"
    assert Device.objects.count() == 2


def test_the_page_offers_a_wheel_to_whoever_has_the_link(sign_in, settings):
    settings.PUBLIC_URL = "https://hookwatch.example"
    client = sign_in("admin")
    page = client.post("/devices/invite/", {"email": "dev@test.example"})
    assert "no-store" in page["Cache-Control"]
    assert "hookwatch enroll https://hookwatch.example hwi_" in page.text
    [path] = re.findall(r"https://hookwatch.example(/install/\S+\.whl)", page.text)
    client.logout()

    with zipfile.ZipFile(io.BytesIO(client.get(path).content)) as wheel:
        assert {"collector/hooks/guard.py", "dashboard/static/js/feed.js"} < set(wheel.namelist())
    assert client.get(path.replace("/install/", "/install/x")).status_code == 404
    assert client.get(path.replace(f"-{__version__}-", "-999.0.0-")).status_code == 404


def test_the_page_refuses_a_bad_address_and_shows_a_name_as_text(sign_in):
    enroll(invite(), name='"><b>mine')
    page = sign_in("admin").post("/devices/invite/", {"email": "nobody"}).text
    assert "Enter a valid email address" in page
    assert "<b>mine" not in page
    assert "&lt;b&gt;mine" in page
