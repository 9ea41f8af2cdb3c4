import time

import pyotp
import pytest
from django.test import Client, RequestFactory

from dashboard.accounts import throttle
from dashboard.accounts.models import Attempt, User
from dashboard.trail.models import Entry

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
    assert [name for kind, name in logged() if kind == "user.throttled"] == ["sam"]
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
    codes = pyotp.TOTP(client.get("/sign-in/code/").context["new"].secret)
    codes.used = codes.now()
    codes.recovery = client.post("/sign-in/code/", {"code": codes.used}).context["codes"]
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
    assert client.get("/sign-in/code/").context["new"].secret != phone.secret


def test_cancelling_the_second_step_forgets_the_password(phone):
    enter(client := Client())
    assert client.post("/sign-in/code/", {"cancel": ""}).url == "/sign-in/"
    assert client.post("/sign-in/code/", {"code": phone.recovery[0]}).url == "/sign-in/"


def test_a_second_tabs_sign_in_form_leads_on_once_the_first_has_signed_in():
    client = Client(enforce_csrf_checks=True)
    token = str(client.get("/sign-in/").context["csrf_token"])
    assert enter(client).status_code == 403
    enter(client, csrfmiddlewaretoken=token)

    page = enter(client, csrfmiddlewaretoken=token, next="/devices/").text
    assert "You are already signed in" in page
    assert 'href="/devices/">Continue' in page
    refused = client.post("/sign-out/", {"csrfmiddlewaretoken": token})
    assert (refused.status_code, "That form is out of date" in refused.text) == (403, True)


@pytest.mark.parametrize("path", ["/sign-in/check/", "/rules/freeze/banner/"])
def test_a_poll_that_overlaps_a_password_change_does_not_sign_the_user_out(client, path):
    enter(client)
    (poll := Client()).cookies["hookwatch_session"] = client.cookies["hookwatch_session"].value
    change_password(client)

    late = poll.get(path)
    client.cookies.update(late.cookies)

    assert late.status_code in (302, 401)
    assert client.get("/account/").status_code == 200


def change_password(client, old=PASSWORD, new="another long phrase"):
    sent = {"old_password": old, "new_password1": new, "new_password2": new}
    return client.post("/account/", sent)


def test_a_user_changes_their_own_password_after_any_number_of_rejected_ones(client):
    enter(client)
    enter(other := Client())
    assert "incorrectly" in change_password(client, old="x").text
    assert all("too short" in change_password(client, new="short").text for _ in range(7))
    change_password(client)
    assert [each.get("/").status_code for each in (client, other)] == [200, 302]
    assert enter(other, "another long phrase", address="").url == "/"


def test_the_account_page_is_no_way_to_guess_the_password(client):
    enter(client)
    for _ in range(5):
        client.post("/account/", {"do": "totp", "password": "wrong"})
    for refused in (
        client.post("/account/", {"do": "totp", "password": PASSWORD}),
        change_password(client),
        change_password(client, old="wrong"),
    ):
        assert "Too many attempts" in refused.text
        assert "incorrectly" not in refused.text
    assert User.objects.get().check_password(PASSWORD)


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ({"do": "unlock"}, "sam is no longer locked out"),
        (
            {"do": "password", "new_password1": PASSWORD, "new_password2": PASSWORD},
            "sam has a new password",
        ),
    ],
)
def test_an_admin_sees_a_lockout_and_lifts_it(sign_in, sam, sent, said):
    admin, own = sign_in("admin"), Client()
    for _ in range(5):
        enter(own, "wrong")
    assert enter(own).status_code == 429
    assert admin.get("/users/").context["locked"] == {"sam"}

    done = admin.post(f"/users/{sam.pk}/", sent, follow=True)

    assert (said in done.text, done.context["locked"]) == (True, set())
    assert enter(own).url == "/"
    assert ("user.unlocked", "sam") in logged()


def confirm(client, do, password=PASSWORD):
    return client.post("/account/", {"do": do, "password": password}, follow=True)


def set_up_an_app(client):
    app = pyotp.TOTP(confirm(client, "totp").context["new"].secret)
    return client.post("/sign-in/code/", {"code": app.now()}).context["codes"]


def test_two_factor_is_turned_on_and_off_only_with_the_password(client):
    enter(client)
    enter(other := Client())
    assert "not your current password" in confirm(client, "totp", "wrong").text
    assert "required" in client.post("/account/", {"do": "totp"}).text
    assert client.get("/sign-in/code/").url == "/account/"

    set_up_an_app(client)
    assert [each.get("/").status_code for each in (client, other)] == [200, 302]
    assert "not your current password" in confirm(client, "turn-off", "wrong").text
    assert enter(other).url == "/sign-in/code/"

    assert "Two-factor authentication is off." in confirm(client, "turn-off").text
    assert enter(other).url == "/"
    assert User.objects.get().recovery_codes == []


def test_two_factor_stays_on_while_it_is_required(phone, client):
    assert "so it stays on" in confirm(client, "turn-off").text
    assert enter(Client()).url == "/sign-in/code/"


def test_an_admin_needs_their_password_for_their_own_account_too(sign_in):
    admin = sign_in("admin")
    User.objects.update(totp_sealed="sealed")
    own = User.objects.get(username="admin")
    assert admin.post(f"/users/{own.pk}/", {"do": "reset"}).url == "/account/"
    assert not User.objects.filter(totp_sealed="").exists()


def with_code(code):
    enter(client := Client())
    return client, client.post("/sign-in/code/", {"code": code}, follow=True).text


def test_a_recovery_code_works_once_and_leads_to_a_new_phone(phone):
    first, second = phone.recovery[:2]
    stored = [*User.objects.values(), *(each.read_body() for each in Entry.objects.all())]
    assert not any(spelling in repr(stored) for spelling in (first, first.replace("-", "")))

    client, page = with_code(first.upper().replace("-", " "))
    assert "have 9 left" in page
    assert "wrong, or has been used" in with_code(first)[1]

    fresh = set_up_an_app(client)
    for old in (second, phone.at(time.time() + 30)):
        assert "wrong, or has been used" in with_code(old)[1]
    newest = confirm(client, "recovery-codes").context["codes"]
    assert "wrong, or has been used" in with_code(fresh[0])[1]
    assert "have 9 left" in with_code(newest[0])[1]
