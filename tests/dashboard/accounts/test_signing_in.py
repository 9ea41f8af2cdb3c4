import time

import pyotp
import pytest
from django.test import Client, RequestFactory

from dashboard.accounts import throttle
from dashboard.accounts.models import Attempt, User
from dashboard.trail.models import Change, Entry

PASSWORD = "a long test phrase"


@pytest.fixture(autouse=True)
def sam(trail):
    user = User(username="sam", role="analyst")
    user.set_password(PASSWORD)
    user.save()
    return user


def enter(client, password=PASSWORD, name="sam", address="192.0.2.1", **more):
    sent = {"username": name, "password": password, **more}
    return client.post("/sign-in/", sent, headers={"X-Forwarded-For": address})


def logged():
    entries = Entry.objects.filter(kind__startswith="user.").order_by("seq")
    return [(each.kind, each.read_body().get("user")) for each in entries]


def test_signing_in_and_out_and_failing_are_logged_but_no_stray_password_is(client):
    enter(client, name=PASSWORD)
    enter(client, "wrong")
    assert enter(client, next="/rules/").url == "/rules/"
    client.post("/sign-out/")
    assert logged() == [
        ("user.sign_in_failed", "(unknown)"),
        ("user.sign_in_failed", "sam"),
        ("user.signed_in", "sam"),
        ("user.signed_out", "sam"),
    ]
    assert Entry.objects.get(kind="user.signed_in").read_body()["address"] == "192.0.2.1"
    assert PASSWORD not in repr(list(Attempt.objects.values()))


@pytest.mark.parametrize(
    "next", ["https://evil.example/", "//evil.example", "javascript:x", "feed", "a/b"]
)
def test_it_leads_only_to_our_own_pages(client, next):
    assert enter(client, next=next).url == "/"


def test_one_guesser_is_stopped_and_does_not_lock_the_user_out(client, travel):
    assert [
        enter(client, "wrong", name).status_code for name in ("sam", "SAM", " sam", "sam", "sam")
    ] == [200] * 5
    refusals = [enter(client), enter(client)]
    assert [(each.status_code, each["Retry-After"]) for each in refusals] == [(429, "900")] * 2
    assert Change.objects.filter(kind="user.throttled").count() == 1
    assert enter(Client(), address="192.0.2.2").status_code == 302
    travel("2091-01-01")
    assert enter(client).status_code == 302


def test_many_addresses_or_many_names_are_stopped_too(client):
    for number in range(throttle.MOST["name"]):
        enter(client, "wrong", address=f"192.0.2.{number}")
    assert enter(client, address="198.51.100.1").status_code == 429
    for number in range(throttle.MOST["address"]):
        enter(client, "wrong", f"user{number}", f"2001:db8::{number}")
    assert enter(client, name="another", address="2001:db8::ffff").status_code == 429


@pytest.mark.parametrize(
    ("peer", "forwarded", "found"),
    [
        ("192.0.2.1", "198.51.100.1", "192.0.2.1"),
        ("127.0.0.1", "198.51.100.1, 192.0.2.1", "192.0.2.1"),
        ("::ffff:127.0.0.1", "192.0.2.1, 127.0.0.1", "192.0.2.1"),
        ("127.0.0.1", "nonsense", "127.0.0.1"),
    ],
)
def test_only_our_own_proxies_are_believed(peer, forwarded, found):
    request = RequestFactory().get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)
    assert throttle.client_address(request) == found


@pytest.fixture
def phone(sign_in, client):
    """Sam's, set up because an admin has required it."""
    earlier = Client()
    enter(earlier)
    sign_in("admin").post("/users/rules/", {"requires_totp": "yes"})
    assert earlier.get("/").status_code == 302

    client.logout()
    assert enter(client).url == "/sign-in/code/"
    assert client.get("/").status_code == 302
    codes = pyotp.TOTP(client.get("/sign-in/code/").context["new"]["secret"])
    codes.used = codes.now()
    assert client.post("/sign-in/code/", {"code": codes.used}).url == "/"
    assert client.get("/").status_code == 200
    return codes


def test_a_code_is_needed_and_works_once(phone):
    enter(client := Client(), next="/alerts/")
    assert phone.secret not in client.get("/sign-in/code/").text + repr(list(User.objects.values()))
    assert "has been used" in client.post("/sign-in/code/", {"code": phone.used}).text
    assert client.get("/").status_code == 302
    code = phone.at(time.time() + 30)
    assert client.post("/sign-in/code/", {"code": f"{code[:3]} {code[3:]}"}).url == "/alerts/"


def test_the_password_buys_no_more_guesses_at_the_code(phone):
    client, statuses = Client(), []
    for _ in range(7):
        enter(client, address="")
        statuses.append(client.post("/sign-in/code/", {"code": "x"}).status_code)
    assert statuses == [200] * 5 + [429] * 2


def test_the_second_step_cannot_be_reached_without_the_first_or_outlast_a_change(phone, sam):
    assert Client().post("/sign-in/code/", {"code": phone.now()}).url == "/sign-in/"
    enter(client := Client())
    (admin := Client()).force_login(User.objects.get(username="admin"))
    admin.post(f"/users/{sam.pk}/", {"do": "reset"})
    assert client.get("/sign-in/code/").url == "/sign-in/"
    enter(client)
    assert client.get("/sign-in/code/").context["new"]["secret"] != phone.secret


def test_a_user_changes_their_own_password_and_may_add_a_code(client):
    enter(client)
    enter(other := Client())
    new = dict.fromkeys(("new_password1", "new_password2"), "another long phrase")
    assert "incorrectly" in client.post("/account/", {"old_password": "x", **new}).text
    client.post("/account/", {"old_password": PASSWORD, **new})
    assert [each.get("/").status_code for each in (client, other)] == [200, 302]

    secret = client.post("/account/", {"do": "totp"}, follow=True).context["new"]["secret"]
    assert client.post("/sign-in/code/", {"code": pyotp.TOTP(secret).now()}).url == "/account/"
    assert enter(other, "another long phrase").url == "/sign-in/code/"
