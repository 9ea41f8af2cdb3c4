import json
from datetime import UTC, timedelta

import pytest
from django.utils import timezone

from collector.crypto.signing import GRANTS, open_envelope, public_key_text
from collector.device import DeviceError
from collector.device.state import Enrolment, State
from collector.device.updates import grants
from dashboard.accounts.models import User
from dashboard.alerts import watching
from dashboard.alerts.models import Alert
from dashboard.devices.models import Device
from dashboard.policies.grants.forgeries import forgeries
from dashboard.policies.grants.models import ExceptionRequest
from dashboard.trail.keys import policy_key
from dashboard.trail.models import Entry
from tests.support import release
from tests.support.fleet import Laptop, ask, call, refusal

SHOP = "github.com/acme/shop"


def request(laptop, reference="AB12", reason="I need it"):
    body = json.dumps({"reference": reference, "reason": reason}).encode()
    status, answer, _ = ask("POST", "/api/v1/requests", body, laptop.token)
    return status, answer.get("error", "")


def envelope(laptop):
    return ask("GET", "/api/v1/policy?have=1&grants=0", token=laptop.token)[1]["grants"]


def granted(laptop):
    return open_envelope(envelope(laptop), public_key_text(policy_key()), GRANTS)["grants"]


def refusal_in(repositories):
    blocked = refusal("git push -f", "AB12")
    blocked["hookwatch"]["decision"]["matches"][0]["repositories"] = repositories
    return blocked


def answer_to(client, **sent):
    url = f"{ExceptionRequest.objects.get().get_absolute_url()}answer/"
    return client.post(url, {"scope": "once", "hours": 1, **sent}, follow=True).text


def logged(kind):
    return [entry.read_body() for entry in Entry.objects.filter(kind=f"exception.{kind}")]


@pytest.fixture
def answer(laptop, sign_in):
    laptop.store(refusal_in([SHOP]))
    assert request(laptop) == request(laptop) == (200, "")
    return lambda client=None, **sent: answer_to(client or sign_in("analyst"), **sent)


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
        == {"once": {"call"}, "person": set(), "project": {"project", "repositories"}}[scope]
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
    assert (granted(laptop), ExceptionRequest.objects.get().status, Alert.objects.count()) == (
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
    assert "You cannot grant your own request" in answer(client)
    assert granted(laptop) == []


def test_declining_takes_a_note_and_the_first_answer_stands(laptop, answer):
    assert "Say why" in answer(decline="")
    assert "within the next 90 days" in answer(until="2001-01-01T00:00")
    answer(decline="", note="Use a lease")
    assert "analyst has already declined this request" in answer()
    assert ExceptionRequest.objects.values_list("state", "note").get() == (
        "declined",
        "Use a lease",
    )


def test_a_request_lapses(answer):
    ExceptionRequest.objects.update(until=timezone.now() - timedelta(seconds=1))
    assert "This request has expired" in answer()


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


def test_a_corrected_reason_replaces_the_first_and_is_read_before_it_is_granted(laptop, answer):
    seen = ExceptionRequest.objects.get().revision
    assert request(laptop, reason="The key leaked") == (200, "")
    [entry] = logged("amended")
    assert (entry["before"], entry["after"]) == (
        {"reason": "I need it"},
        {"reason": "The key leaked"},
    )

    page = answer(seen=seen, note="Be careful")

    assert all(text in page for text in ("changed the reason", "The key leaked", "Be careful"))
    assert granted(laptop) == []
    assert "Exception granted" in answer(seen=ExceptionRequest.objects.get().revision)


@pytest.mark.parametrize("end", ["revoked", "uninstalled"])
def test_a_request_from_a_device_that_is_gone_can_only_be_declined(answer, sign_in, end):
    Device.objects.update(**{f"{end}_at": timezone.now()})
    assert f"device {end}" in sign_in("auditor").get("/exceptions/").text

    page = answer(scope="person")

    assert f"The device that made this request was {end}" in page
    assert 'name="grant"' not in page
    assert ExceptionRequest.objects.get().state == "waiting"
    assert "Request declined" in answer(decline="", note="Stolen", scope="", hours="")


@pytest.mark.parametrize(
    ("sent", "kind", "said"),
    [
        ({}, "granted", "Exception granted"),
        ({"decline": "", "note": "No"}, "declined", "Request declined"),
        ({"revoke": ""}, "revoked", "Exception revoked"),
    ],
)
def test_an_answer_sent_twice_counts_once_and_a_second_analyst_is_told(
    answer, sign_in, sent, kind, said
):
    if kind == "revoked":
        answer()
    assert [said in answer(**sent) for _ in range(2)] == [True, True]
    assert f"analyst has already {kind} this" in answer(sign_in("admin"), **sent)
    [entry] = logged(kind)
    assert entry["after"]["state"] == kind != entry["before"]["state"]


def test_an_end_is_read_in_the_zone_that_the_form_named(answer):
    day = timezone.now().date() + timedelta(days=3)
    answer(until=f"{day}T12:00", zone="Asia/Kolkata")
    assert f"{ExceptionRequest.objects.get().until.astimezone(UTC):%F %R}" == f"{day} 06:30"


def test_every_request_can_be_reached_from_the_list(laptop, sign_in):
    admin = sign_in("admin")
    ExceptionRequest.objects.bulk_create(
        ExceptionRequest(device=laptop.device, rules=[], until=timezone.now() + timedelta(1))
        for _ in range(51)
    )
    pages = [admin.get(f"/exceptions/{query}").text for query in ("", "?list=waiting&page=2")]
    assert "?list=waiting&amp;page=2" in pages[0]
    assert [page.count("<tr data-row>") for page in pages] == [50, 1]


def test_a_repository_with_no_remote_is_granted_only_on_its_own_device(laptop, sign_in):
    laptop.store(refusal_in(["/home/dev/notes"]))
    request(laptop)
    assert "in /home/dev/notes on" in answer_to(sign_in("analyst"), scope="project")
    assert [len(granted(each)) for each in (laptop, Laptop(name="second"))] == [1, 0]


@pytest.mark.parametrize("name", ["…", "a/b\ngithub.com/acme/blog", "a/" + "b" * 300])
def test_a_repository_that_is_not_known_cannot_be_granted(laptop, sign_in, name):
    laptop.store(refusal_in([SHOP, name]))
    request(laptop)
    assert 'value="project"' not in answer_to(sign_in("analyst"), scope="project")
    assert granted(laptop) == []


AS_THE_FIRST_RELEASE = """
import json, pathlib, sys
from collector.hooks.exceptions import reconsider
state, cases = json.load(sys.stdin)
pathlib.Path(state, "salt").write_text("salt")
refusal = {"verdict": "blocked", "matches": [{"rule": "force-push", "action": "block"}]}
for grants, project in cases:
    pathlib.Path(state, "grants.json").write_text(json.dumps({"v": 1, "grants": grants}))
    print(reconsider(state, {}, project, refusal, spends=False)["verdict"])
"""


def test_the_first_release_applies_a_repositorys_grant_only_where_it_asked(
    laptop, sign_in, tmp_path
):
    blocked = refusal("git push -f", "AB12")
    blocked["hookwatch"]["project"] = "/home/dev/shop"
    blocked["hookwatch"]["decision"]["repository"] = [SHOP, "shop"]
    laptop.store(blocked)
    request(laptop)
    answer_to(sign_in("analyst"), scope="project")
    own, others = granted(laptop), granted(Laptop("other@test.example"))
    assert own[0]["repositories"] == others[0]["repositories"] == [SHOP]

    cases = [(own, "/home/dev/shop"), (own, "/home/dev/blog"), (others, "/home/eve/shop")]
    done = release.python("-c", AS_THE_FIRST_RELEASE, stdin=json.dumps([str(tmp_path), cases]))

    assert done.stdout.split() == ["allowed", "blocked", "blocked"]


def test_a_grant_that_the_first_release_made_for_a_folder_holds_until_it_ends(laptop, answer):
    answer(scope="project")
    ExceptionRequest.objects.update(repositories="", project="shop")
    [grant] = granted(Laptop("other@test.example"))
    assert (grant["project"], "repositories" in grant) == ("shop", False)
