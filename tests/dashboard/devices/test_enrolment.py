import io
import json
import re
import zipfile
from datetime import timedelta

import pytest
from django.core import serializers
from django.utils import timezone

from collector import __version__
from dashboard.compliance.retention.copies import forget_person
from dashboard.devices.enrolment import revoke_device
from dashboard.devices.invitations import invite_person, revoke_invitation
from dashboard.devices.models import Device, Invitation, Person
from dashboard.devices.tokens import find_device
from dashboard.devices.views.invitations import wheel_path
from dashboard.trail.models import Entry
from tests.support.fleet import ask

pytestmark = [pytest.mark.usefixtures("trail"), pytest.mark.django_db(transaction=True)]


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


def test_a_revoked_invitations_address_serves_only_the_client(client):
    invitation, _ = invite_person("dev@test.example", actor="test")
    revoke_invitation(invitation, actor="test")

    with zipfile.ZipFile(io.BytesIO(client.get(wheel_path(invitation)).content)) as wheel:
        info = f"hookwatch-{__version__}.dist-info"
        assert {name.split("/")[0] for name in wheel.namelist()} == {"collector", info}
        scripts = wheel.read(f"{info}/entry_points.txt").decode()
    assert re.findall(r"(\S+) =", scripts) == ["hookwatch"]


def test_a_used_up_invitation_can_be_revoked_while_it_serves_managed_machines(sign_in):
    admin, (invitation, token) = sign_in("admin"), invite_person("a@b.example", actor="", limit=2)
    Invitation.objects.update(used=2)
    page, path = admin.get("/devices/invitations/").text, f"/invitations/{invitation.pk}/change/"
    assert (path in page, ">Revoke<" in page, ">Rotate<" in page) == (True, True, False)

    admin.post(f"/devices{path}")

    assert path not in admin.get("/devices/invitations/").text
    assert ask("POST", "/api/v1/wheel", json.dumps({"invitation": token}).encode())[0] == 403


def test_inviting_a_removed_person_says_that_it_adds_them_again(sign_in):
    admin, sent = sign_in("admin"), {"email": "Dev@test.example"}
    Person.objects.create(email="dev@test.example", removed_at=timezone.now())
    assert "dev@test.example had been removed" in admin.post("/devices/invite/", sent).text
    assert "had been removed" not in admin.post("/devices/invite/", sent).text


def test_pages_do_not_show_an_erased_persons_placeholder_address(sign_in):
    enroll(invite())
    invite()
    forget_person(Person.objects.get(), "dev@test.example")
    for path in ("/devices/", "/devices/invitations/", Device.objects.get().get_absolute_url()):
        page = sign_in("admin").get(path).text
        assert ("An erased person" in page, "erased.invalid" in page) == (True, False)


def test_the_page_refuses_a_bad_address_and_shows_a_name_as_text(sign_in):
    enroll(invite(), name='"><b>mine')
    page = sign_in("admin").post("/devices/invite/", {"email": "nobody"}).text
    assert "Enter a valid email address" in page
    assert "<b>mine" not in page
    assert "&lt;b&gt;mine" in page
