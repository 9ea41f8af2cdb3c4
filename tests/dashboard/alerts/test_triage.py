import pytest

from dashboard.alerts import delivery, watching
from dashboard.alerts.destinations import send_test
from dashboard.alerts.models import Alert, Thresholds
from dashboard.trail.marks import mark_actions
from dashboard.trail.models import Action, Entry
from tests.support.fleet import call


@pytest.fixture
def ids(laptop):
    laptop.store(*(call(name, verdict="blocked", rule=name) for name in ("one", "two", "three")))
    watching.review()
    return list(Alert.objects.order_by("id").values_list("id", flat=True))


@pytest.fixture
def post(sign_in):
    return lambda **sent: sign_in("analyst").post("/alerts/triage/", sent).text


def listed(client, query=""):
    return [alert.rule for alert in client.get(f"/alerts/?{query}").context["alerts"]]


def test_triage_in_bulk_is_in_the_trail_and_in_each_history(ids, post, sign_in):
    assert "2 alerts changed" in post(alerts=ids[:2], owner="analyst", state="false", note="<i>Ok")

    entry = Entry.objects.filter(kind="alert.triaged").earliest("seq").read_body()
    assert entry == {
        "actor": "analyst",
        "alert": ids[0],
        "before": {"owner": "", "status": "open", "resolution": ""},
        "after": {"owner": "analyst", "status": "resolved", "resolution": "false"},
        "note": "<i>Ok",
    }
    auditor = sign_in("auditor")
    page = auditor.get(f"/alerts/{ids[1]}/").text
    assert "assigned it to analyst and resolved it as false" in page
    assert "&lt;i&gt;Ok" in page
    assert listed(auditor) == listed(auditor, "status=any&owner=(no one)") == ["three"]
    assert listed(auditor, "status=resolved&owner=analyst") == ["two", "one"]


def test_a_false_alert_marks_its_stops_until_it_is_reopened(ids, post):
    post(alerts=ids[0], state="false")
    assert Action.objects.get(review="false").summary == "one"
    post(alerts=ids[0], state="open")
    assert not Action.objects.exclude(review="").exists()
    assert Alert.objects.get(pk=ids[0]).resolution == ""


def test_what_changes_nothing_is_not_logged(ids, post, sign_in):
    sign_in("auditor")
    assert "Tick the alerts" in post(state="true")
    assert "write a note first" in post(alerts=ids)
    assert "so already" in post(alerts=ids, state="open")
    for odd in ({"owner": "auditor"}, {"state": "x"}, {"note": "x" * 5001}, {"alerts": 10**30}):
        assert "errorlist" in post(**{"alerts": ids, "state": "true", **odd})
    assert not Entry.objects.filter(kind="alert.triaged").exists()


def test_an_unknown_filter_gets_a_message(ids, sign_in):
    assert "Severity: Select a valid" in sign_in("auditor").get("/alerts/?severity=dire").text


def test_a_change_of_thresholds_is_in_the_trail(sign_in):
    sent = {"severity": "medium", "burst_blocks": 3, "burst_minutes": 5}
    sign_in("admin").post("/alerts/thresholds/", sent)
    assert Thresholds.current().burst_blocks == 3
    assert Entry.objects.get(kind="alert.thresholds_changed").read_body()["after"] == sent


def test_a_destination_that_stays_down_raises_one_alert(chat, receiver, deliver):
    receiver.stop()
    send_test(chat, actor="test")
    for _ in range(delivery.ALARMING_FAILURES + 2):
        deliver()
    assert Alert.objects.values_list("title", "count").get() == ("Chat takes no messages", 1)


def test_triage_leaves_a_mark_that_someone_made_otherwise(ids, post):
    mark_actions([Action.objects.get(summary="one").key], "false", actor="test")
    for state in ("true", "open"):
        post(alerts=ids[0], state=state)
        assert Action.objects.get(summary="one").review == "false"
