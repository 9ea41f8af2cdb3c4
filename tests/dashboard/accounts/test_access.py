import io

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from dashboard.accounts import users
from dashboard.accounts.models import User
from dashboard.trail.models import Entry

NEW_USER = {
    "username": "first",
    "password1": "a long test phrase",
    "password2": "a long test phrase",
}


def test_a_change_needs_a_csrf_token(trail):
    client = Client(enforce_csrf_checks=True)
    client.force_login(User.objects.create(username="admin", role="admin"))
    refused = client.post(reverse("invite"), {"email": "a@test.example"})
    assert refused.status_code == 403
    assert "Nothing was changed" in refused.text


@pytest.mark.parametrize(
    ("role", "path", "reason", "own", "other"),
    [
        ("analyst", "/users/", "Only admins can", "Analysts can", "Auditors"),
        ("auditor", "/users/", "Only admins can", "Auditors can", "Analysts"),
        ("auditor", "/alerts/triage/", "Only admins and analysts can", "Auditors can", "Analysts"),
    ],
)
def test_a_refusal_describes_the_users_own_role(sign_in, role, path, reason, own, other):
    refused = sign_in(role).post(path)
    assert refused.status_code == 403
    assert [words in refused.text for words in (reason, own, other)] == [True, True, False]


def test_an_address_that_is_not_the_servers_names_the_setting(trail, client):
    refused = client.get("/", headers={"Host": "elsewhere.example"})
    assert refused.status_code == 400
    assert "HOOKWATCH_URL" in refused.text


def test_signing_in_after_an_expired_post_leads_back_to_its_page(trail, client):
    assert (
        client.post("/exports/new/", headers={"Referer": "/rules/"}).url == "/sign-in/?next=/rules/"
    )
    assert client.post("/sign-out/").url == "/sign-in/?next=/"


def test_an_expired_fragment_request_reloads_the_whole_page(trail, client):
    assert client.get("/", headers={"HX-Request": "true"})["HX-Redirect"] == "/sign-in/"


def test_a_new_server_has_no_user_and_says_where_to_start(trail, client):
    assert not User.objects.exists()
    assert "one-time link" in client.get("/sign-in/").text


def test_the_setup_link_cannot_be_guessed_or_used_twice(trail, client):
    assert client.post("/setup/guess/", NEW_USER).status_code == 410
    assert client.post(users.setup_path(), NEW_USER).url == "/"
    assert client.post(users.setup_path(), {**NEW_USER, "username": "second"}).status_code == 410
    assert list(User.objects.values_list("username", "role")) == [("first", "admin")]


def test_the_setup_link_expires(trail, client, monkeypatch):
    monkeypatch.setattr(users, "SETUP_LINK_LIFE", -1)
    assert client.get(users.setup_path()).status_code == 410


def add_user(monkeypatch, name, password):
    monkeypatch.setattr("sys.stdin", io.StringIO(password))
    call_command("adduser", name, "--role=Auditor", "--password-stdin")


def test_adduser_makes_a_user_and_an_entry(trail, client, monkeypatch):
    add_user(monkeypatch, "sam", "a long test phrase\r\n")

    assert client.login(username="sam", password="a long test phrase")
    body = Entry.objects.get(kind="user.added").read_body()
    assert body == {
        "actor": "(command line)",
        "user": "sam",
        "name": "sam",
        "role": "auditor",
        "after": {"role": "auditor"},
    }


@pytest.mark.parametrize(
    ("name", "password", "message"),
    [
        ("SAM", "a long test phrase", "already exists"),
        ("new", "short", "too short"),
        ("new", "", "empty"),
    ],
)
def test_adduser_refuses(trail, monkeypatch, name, password, message):
    User.objects.create(username="sam")
    with pytest.raises(CommandError, match=message):
        add_user(monkeypatch, name, password)


def test_a_new_password_is_an_entry_and_ends_the_users_sessions(sign_in, monkeypatch):
    client = sign_in("analyst")
    monkeypatch.setattr("sys.stdin", io.StringIO("a long test phrase\n"))

    call_command("changepassword", "analyst", "--password-stdin")

    assert client.get("/").status_code == 302
    assert client.login(username="analyst", password="a long test phrase")
    body = Entry.objects.get(kind="user.password_changed").read_body()
    assert body == {"actor": "(command line)", "user": "analyst", "name": "analyst"}
