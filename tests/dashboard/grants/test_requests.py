import json
from datetime import timedelta

import pytest
from django.utils import timezone

from collector.delivery import DeviceError, grants
from collector.delivery.state import Enrolment, State
from collector.policy.signing import GRANTS, open_envelope, public_key_text
from dashboard.accounts.models import User
from dashboard.alerts import watching
from dashboard.alerts.models import Alert
from dashboard.grants.forgeries import forgeries
from dashboard.grants.models import ExceptionRequest
from dashboard.trail.keys import policy_key
from dashboard.trail.models import Entry
from tests.support.fleet import Laptop, ask, call, refusal


def request(laptop, reference="AB12", reason="I need it"):
    body = json.dumps({"reference": reference, "reason": reason}).encode()
    status, answer, _ = ask("POST", "/api/v1/requests", body, laptop.token)
    return status, answer.get("error", "")


def envelope(laptop):
    return ask("GET", "/api/v1/policy?have=1&grants=0", token=laptop.token)[1]["grants"]


def granted(laptop):
    return open_envelope(envelope(laptop), public_key_text(policy_key()), GRANTS)["grants"]


@pytest.fixture
def answer(laptop, sign_in):
    laptop.store(refusal("git push -f", "AB12"))
    assert request(laptop) == request(laptop) == (200, "")
    url = f"{ExceptionRequest.objects.get().get_absolute_url()}answer/"
    return lambda client=None, **sent: (
        (client or sign_in("analyst"))
        .post(url, {"scope": "once", "hours": 1, **sent}, follow=True)
        .text
    )


def test_a_call_that_could_not_be_checked_is_granted_only_as_that_exact_action(laptop, sign_in):
    asked = refusal("eval 'if ('", "AB12")
    asked["hookwatch"]["decision"] |= {"verdict": "asked", "matches": [], "cause": "a bracket"}
    laptop.store(asked)
    assert request(laptop) == (200, "")
    url, analyst = ExceptionRequest.objects.get().get_absolute_url(), sign_in("analyst")
    assert "could not check all of this call: a bracket" in analyst.get(url).text

    analyst.post(f"{url}answer/", {"scope": "person", "hours": 1})
    assert granted(laptop) == []
    analyst.post(f"{url}answer/", {"scope": "once", "hours": 1})
    [grant] = granted(laptop)
    assert (grant["unchecked"], grant["call"]) == (True, asked["hookwatch"]["decision"]["call"])


@pytest.mark.parametrize(
    ("scope", "reached"), [("once", [1, 0, 0]), ("person", [1, 1, 0]), ("project", [1, 1, 1])]
)
def test_a_grant_reaches_those_it_is_for_until_it_is_revoked(laptop, answer, scope, reached):
    laptops = laptop, Laptop(name="second"), Laptop("other@test.example")
    answer(scope=scope)
    assert [len(granted(each)) for each in laptops] == reached
    [grant] = granted(laptop)
    assert (
        grant.keys() - {"id", "rules", "until"}
        == {"once": {"call"}, "person": set(), "project": {"project"}}[scope]
    )

    answer(revoke="")
    assert [granted(each) for each in laptops] == [[], [], []]
    kinds = (
        Entry.objects.filter(kind__startswith="exception.")
        .order_by("seq")
        .values_list("kind", flat=True)
    )
    assert list(kinds) == ["exception.requested", "exception.granted", "exception.revoked"]


def test_a_use_spends_the_grant_and_raises_no_alert(laptop, answer):
    answer()
    watching.review()
    Alert.objects.all().delete()
    used = call("git push -f", rule="force-push")
    used["hookwatch"]["decision"]["matches"][0]["exception"] = granted(laptop)[0]["id"]
    laptop.store(used)
    watching.review(forgeries)
    assert (granted(laptop), ExceptionRequest.objects.get().standing, Alert.objects.count()) == (
        [],
        "used",
        0,
    )


@pytest.mark.parametrize(
    "names",
    [
        {"username": "DEV"},
        {"username": "dev@test.example"},
        {"username": "x", "email": "Dev@test.example"},
    ],
)
def test_no_one_approves_their_own_request(laptop, answer, client, names):
    client.force_login(User.objects.create(role="admin", **names))
    assert "No one approves their own request" in answer(client)
    assert granted(laptop) == []


def test_declining_takes_a_note_and_the_first_answer_stands(laptop, answer):
    assert "Say why" in answer(decline="")
    assert "within the next 90 days" in answer(until="2001-01-01T00:00")
    answer(decline="", note="Use a lease")
    assert "answered meanwhile" in answer()
    assert ExceptionRequest.objects.values_list("state", "note").get() == (
        "declined",
        "Use a lease",
    )


def test_a_request_lapses(answer):
    ExceptionRequest.objects.update(until=timezone.now() - timedelta(seconds=1))
    assert "has lapsed" in answer()


def test_what_cannot_be_requested_names_the_cause(laptop):
    laptop.store(refusal("a", "AB12"), refusal("b", "CD34", rule="hooks-off"))
    assert "No refusal on this device" in request(Laptop(name="second"))[1]
    assert "take no exceptions" in request(laptop, "CD34")[1]
    assert [
        request(laptop, *odd)[0]
        for odd in (("", "x"), ("AB12", " "), ("AB12", "x" * 1001), ([1], "x"))
    ] == [400] * 4
    assert not ExceptionRequest.objects.exists()


def test_a_device_takes_no_list_that_is_old_forged_or_anothers(laptop, answer, tmp_path):
    state = State(tmp_path)
    own = Enrolment(
        "", "", "", public_key_text(policy_key()), "", "", [], device_id=laptop.device.id.hex
    )
    state.save_enrolment(own)
    answer()
    old = envelope(laptop)
    answer(revoke="")

    for each in (old, envelope(laptop), old):
        grants.accept(state, each)
    assert grants.current(state)["grants"] == []
    policy = ask("GET", "/api/v1/policy?have=0", token=laptop.token)[1]["policy"]
    for bad in (
        policy,
        old | {"document": old["document"].replace("force", "other")},
        envelope(Laptop()),
    ):
        with pytest.raises(DeviceError, match="were refused"):
            grants.accept(state, bad)


def test_a_use_of_an_exception_that_was_never_granted_is_critical(laptop):
    used = call("git push -f", rule="force-push")
    used["hookwatch"]["decision"]["matches"][0]["exception"] = "made-up"
    laptop.store(used)
    watching.review(forgeries)
    assert Alert.objects.values_list("cause", "severity").get() == ("tampering", "critical")
