"""A form that arrives twice, after a double click or a reload, does its work once."""

import re

import pytest

from dashboard.devices.invitations import BadInvitation, find_invitation, invite_person
from dashboard.devices.models import Invitation, Person
from dashboard.trail.models import Entry


@pytest.fixture
def admin(sign_in):
    return sign_in("admin")


def nonce_on(client, path):
    return {"nonce": re.findall(r'name="nonce" value="([^"]+)"', client.get(path).text)[-1]}


def token_on(response):
    return re.search(r"hwi_[\w-]+", response.context["commands"])[0]


def changes(kind):
    bodies = (each.read_body() for each in Entry.objects.filter(kind=kind))
    return [(body.get("before"), body.get("after")) for body in bodies]


@pytest.mark.parametrize(
    ("page", "target", "sent"),
    [
        ("", "invite/", {"email": "ann@test.example"}),
        ("people/", "people/{}/invite/", {}),
        ("people/{}/", "people/{}/invite/", {}),
        (
            "invitations/",
            "invitations/",
            {"purpose": "MDM", "domain": "test.example", "limit": 9, "days": 1},
        ),
    ],
)
def test_inviting_twice_shows_one_invitations_token(admin, page, target, sent):
    ann = Person.objects.create(email="ann@test.example")
    page, target = (f"/devices/{each.format(ann.pk)}" for each in (page, target))
    sent = sent | nonce_on(admin, page)

    first, second = (token_on(admin.post(target, sent)) for _ in range(2))

    assert first == second
    assert find_invitation(first) == Invitation.objects.get()
    assert token_on(admin.post(target, sent | nonce_on(admin, page))) != first


def test_rotating_twice_rotates_once_and_no_old_form_brings_a_token_back(admin):
    inviting = {"email": "ann@test.example"} | nonce_on(admin, "/devices/")
    leaked = token_on(admin.post("/devices/invite/", inviting))
    url = f"/devices/invitations/{Invitation.objects.get().pk}/change/"

    def rotation():
        fingerprint = Invitation.objects.get().fingerprint
        return {"rotate": fingerprint} | nonce_on(admin, "/devices/invitations/")

    mine, theirs = rotation(), rotation()
    [rotated] = {token_on(admin.post(url, mine)) for _ in range(2)}
    assert "rotated after you opened" in admin.post(url, theirs, follow=True).text
    assert find_invitation(rotated)
    assert changes("invitation.rotated") == [({"token": "in use"}, {"token": "replaced"})]

    admin.post(url, rotation())
    admin.post(url, mine)
    admin.post("/devices/invite/", inviting)
    for old in (leaked, rotated):
        with pytest.raises(BadInvitation):
            find_invitation(old)


def test_an_invitation_is_revoked_once_and_then_cannot_be_rotated(admin):
    invitation, _ = invite_person("ann@test.example", actor="test")
    url = f"/devices/invitations/{invitation.pk}/change/"
    admin.post(url)
    admin.post(url)
    refused = admin.post(url, {"rotate": invitation.fingerprint}, follow=True)
    assert "is revoked, so it cannot be rotated" in refused.text
    assert changes("invitation.revoked") == [({"state": "open"}, {"state": "revoked"})]


def test_a_device_is_rotated_and_revoked_once(admin, laptop):
    url = laptop.device.get_absolute_url()
    for verb in ("rotate", "rotate", "revoke"):
        admin.post(f"{url}{verb}/")
    assert "was already revoked" in admin.post(f"{url}revoke/", follow=True).text
    assert "no token to rotate" in admin.post(f"{url}rotate/", follow=True).text
    assert len(changes("device.rotation_asked")) == 1
    assert changes("device.revoked") == [({"state": "enrolled"}, {"state": "revoked"})]
