import io

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from dashboard import urls
from dashboard.accounts import users
from dashboard.accounts.models import User
from dashboard.alerts.models import Alert, Destination
from dashboard.alerts.raising import report_failure
from dashboard.devices.models import Invitation
from dashboard.grants import requests
from dashboard.rules import backtests, drafts
from dashboard.trail.models import Action, Entry
from tests.support.fleet import refusal

PUBLIC = {"sign-in", "setup", "healthz", "wheel", "privacy"}
EVERY_ROLE = {"feed", "action", "export", "devices", "rules", "sign-out"}
EVERY_ROLE |= {"policies", "policy", "export-policy", "rollout", "banner"}
EVERY_ROLE |= {"activity", "values", "save-view", "forget-view", "session", "alerts", "alert"}
EVERY_ROLE |= {"overview", "person", "rule-activity"}
EVERY_ROLE |= {"device", "inventory", "people", "requests", "request"}
ANALYSTS = {"mark", "triage", "answer"}
ADMINS = {"invite", "arrival", "revoke", "team", "thresholds", "capture", "rotate"}
ADMINS |= {"invitations", "change-invitation", "import-people"}
ADMINS |= {"new-rule", "rule", "delete-rule", "production", "publish", "discard"}
ADMINS |= {"safeguards", "upgrade", "reset-rule", "proposal", "roll-back", "settings-json"}
ADMINS |= {"import", "start-backtest", "advance-backtest"}
ADMINS |= {"profile", "freeze", "destinations", "new-destination", "destination"}
ADMINS |= {"test-destination", "remove-destination"}
POSTED = {"export", "sign-out", "invite", "revoke", "delete-rule", "discard", "upgrade"}
POSTED |= {"reset-rule", "roll-back", "start-backtest", "advance-backtest"}
POSTED |= {"profile", "test-destination", "remove-destination"}
POSTED |= {"save-view", "forget-view", "mark", "triage", "answer", "rotate", "change-invitation"}
SIGNED_IN = EVERY_ROLE | ANALYSTS | ADMINS
NEW_USER = {
    "username": "first",
    "password1": "a long test phrase",
    "password2": "a long test phrase",
}


@pytest.fixture
def visit(laptop):
    laptop.store(refusal("ls", "AB12"))
    asked = requests.ask(laptop.device, "AB12", "Why not")
    report_failure("Trouble", "")
    chat = Destination.objects.create(name="Chat", kind="slack")
    arguments = {
        "new-destination": ["slack"],
        **{name: [chat.pk] for name in ("destination", "test-destination")},
        "remove-destination": [Destination.objects.create(name="Old", kind="slack").pk],
        **{name: [Action.objects.get().key] for name in ("action", "mark")},
        "session": [Action.objects.get().session],
        "values": ["tool"],
        "alert": [Alert.objects.get().pk],
        "person": [laptop.device.person.email],
        **{name: [Invitation.objects.get().pk] for name in ("arrival", "change-invitation")},
        **{name: [laptop.device.pk] for name in ("device", "revoke", "rotate")},
        **{name: [asked.key] for name in ("request", "answer")},
        "team": [laptop.device.person_id],
        "advance-backtest": [backtests.start(drafts.draft_policy(), days=1).pk],
        **{name: ["force-push"] for name in ("rule", "delete-rule", "reset-rule", "rule-activity")},
        **{
            name: [1]
            for name in ("policy", "export-policy", "roll-back", "proposal", "forget-view")
        },
    }

    sent = {"format": "csv", "profile": "lite", "mark": ""}

    def visit(client, name):
        url = reverse(name, args=arguments.get(name))
        return client.post(url, sent) if name in POSTED else client.get(url)

    return visit


def test_every_route_is_accounted_for():
    assert {route.name for route in urls.urlpatterns} == PUBLIC | SIGNED_IN


def test_a_stranger_is_sent_to_sign_in(visit, client):
    for name in SIGNED_IN:
        assert visit(client, name).url.startswith("/sign-in/"), name


@pytest.mark.parametrize("role", ["admin", "analyst", "auditor"])
def test_each_role_reaches_only_its_own(visit, sign_in, role):
    statuses = {name: visit(sign_in(role), name).status_code for name in SIGNED_IN}
    refused = {name for name, status in statuses.items() if status >= 400}
    assert refused == {"admin": set(), "analyst": ADMINS, "auditor": ADMINS | ANALYSTS}[role]
    assert set(statuses.values()) <= {200, 302, 403}


def test_a_change_needs_a_csrf_token(trail):
    client = Client(enforce_csrf_checks=True)
    client.force_login(User.objects.create(username="admin", role="admin"))
    refused = client.post(reverse("invite"), {"email": "a@test.example"})
    assert refused.status_code == 403
    assert "Nothing was changed" in refused.text


def test_an_address_that_is_not_the_servers_names_the_setting(trail, client):
    refused = client.get("/", headers={"Host": "elsewhere.example"})
    assert refused.status_code == 400
    assert "HOOKWATCH_URL" in refused.text


def test_signing_in_after_an_expired_post_leads_back_to_its_page(trail, client):
    assert client.post("/export/", headers={"Referer": "/rules/"}).url == "/sign-in/?next=/rules/"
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
    assert body == {"actor": "(command line)", "user": "sam", "role": "auditor"}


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
    assert body == {"actor": "(command line)", "user": "analyst"}
