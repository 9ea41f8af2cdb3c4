from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.utils import timezone

from dashboard.accounts import throttle
from dashboard.activity.models import Action
from dashboard.alerts.models import Alert
from dashboard.compliance.exports import jobs
from dashboard.compliance.exports.models import Export
from dashboard.compliance.integrity import checking
from dashboard.compliance.retention import clock_checks, erasure_steps, pruning
from dashboard.compliance.retention.models import Erasure
from dashboard.compliance.retention.pruning import set_retention
from dashboard.devices.enrolment import retire_idle
from dashboard.devices.invitations import invite_person
from dashboard.devices.models import Device
from dashboard.policies.grants import requests
from dashboard.policies.grants.models import ExceptionRequest
from dashboard.trail import clock, log
from dashboard.trail.models import Entry, milliseconds_of
from tests.support.fleet import call, refusal

START = datetime(2090, 1, 1, tzinfo=UTC)
TWO_YEARS = timedelta(days=730)


@pytest.fixture(autouse=True)
def running(laptop, travel):
    """A server with one action, whose older entries are already pruned."""
    travel(START.isoformat())
    laptop.store(call("before", time=milliseconds_of(START)))
    pruning.prune()


@pytest.fixture
def jump(set_clock):
    return lambda by: set_clock((timezone.now() + by).isoformat())


@pytest.fixture
def work(jump):
    """What a worker does in that many minutes."""

    def work(minutes=1):
        for _ in range(minutes):
            clock_checks.watch_clock()
            retire_idle()
            for duty, run in (
                (pruning, pruning.prune),
                (jobs, jobs.run),
                (erasure_steps, erasure_steps.run),
            ):
                if duty.is_due():
                    run()
            jump(timedelta(minutes=1))

    return work


def kept():
    return list(Action.objects.order_by("id").values_list("summary", flat=True))


def last_logged_at():
    return Entry.objects.latest("seq").logged_at


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_jump_of_two_years_deletes_nothing_and_raises_one_alert(jump, work, is_restored):
    Device.objects.update(retires_after=timedelta(days=1), seen_at=START)
    jobs.ask("jsonl", {}, actor="admin")
    erasure_steps.ask(None, "a leaked secret", "It leaked", actor="admin")
    work()
    if is_restored:
        clock.path().unlink()

    jump(TWO_YEARS)
    assert pruning.prune() == 0  # Even before a worker has noticed.
    work(3)

    assert kept() == ["before"]
    assert Device.objects.get().revoked_at is None
    assert (Export.objects.get().state, Erasure.objects.get().state) == ("ready", "previewed")
    alert = Alert.objects.get()
    assert (alert.count, alert.severity) == (1, "high")
    assert "730 days later than expected" in alert.text


def test_the_trails_time_stays_right_and_all_goes_on_once_the_clock_is(jump, work, laptop):
    jump(TWO_YEARS)
    laptop.store(call("during", time=milliseconds_of(START + timedelta(seconds=30))))
    work(3)
    assert last_logged_at() < START + timedelta(minutes=5)

    jump(-TWO_YEARS)
    work()
    log.log_change("note", actor="test")
    assert last_logged_at() == timezone.now()
    assert clock_checks.trouble() is None
    assert checking.run().fault == ""


@pytest.mark.parametrize("way", ["page", "command"])
def test_a_server_that_really_was_off_goes_on_when_an_admin_says_so(
    jump, work, laptop, sign_in, way
):
    jump(TWO_YEARS)
    log.log_change("server.started", actor=log.SERVER)
    laptop.store(call("after", time=milliseconds_of(timezone.now())))
    assert last_logged_at() == timezone.now()  # The device's clock agrees.
    work(2)
    assert kept() == ["before", "after"]
    assert "The clock is right" not in sign_in("analyst").get("/retention/").text
    assert "The clock is right" in sign_in("admin").get("/retention/").text

    for _ in range(2):
        if way == "page":
            sign_in("admin").post("/retention/change/", {"confirm_clock": ""})
        else:
            call_command("confirm_clock")
    work()

    assert kept() == ["after"]
    assert Entry.objects.get(kind="clock.confirmed").read_body()["before"].startswith("2090-01-01")
    # It bears a time of two years ago, but is minutes old.
    assert Entry.objects.earliest("seq").kind == "server.started"
    assert not pruning.is_due()
    assert checking.run().fault == ""


def test_entries_from_a_time_of_doubt_are_pruned_in_their_turn(jump, travel):
    jump(TWO_YEARS)
    log.log_change("server.started", actor=log.SERVER)
    clock_checks.confirm_clock(actor="admin")
    travel("2094-01-01")
    pruning.prune()
    assert list(Entry.objects.values_list("kind", flat=True)) == ["trail.pruned"]


def test_a_weekend_off_needs_no_one_and_is_caught_up_with_gradually(jump, work):
    set_retention(1, actor="admin")
    jump(timedelta(days=2))
    log.log_change("server.started", actor=log.SERVER)
    assert last_logged_at() == timezone.now()

    work(10)  # In which NTP would correct a clock that was wrong.
    assert kept() == ["before"]
    work(20)
    assert kept() == []
    assert not Alert.objects.exists()


def test_many_small_jumps_are_doubted_as_one_large_one_is(jump, work):
    set_retention(5, actor="admin")
    for _ in range(10):
        jump(timedelta(days=1))
        work()
    assert kept() == ["before"]
    assert "jumped ahead" in Alert.objects.get().title


def test_a_clock_that_was_reset_raises_an_alert_and_is_believed_when_it_is_back(jump, work):
    jump(-TWO_YEARS)
    work(2)
    assert Alert.objects.get().title == "The server's clock is behind the trail"
    jump(TWO_YEARS)
    assert clock_checks.trouble() is None


@pytest.mark.parametrize("needs_confirming", [False, True])
def test_a_device_that_was_heard_by_a_slow_clock_retires_only_in_its_time(
    jump, work, needs_confirming
):
    jump(-TWO_YEARS)
    work()
    Device.objects.update(retires_after=timedelta(minutes=10), seen_at=timezone.now())

    jump(TWO_YEARS + timedelta(days=5 * needs_confirming))
    work()
    assert clock_checks.confirm_clock(actor="admin") == needs_confirming
    work(8)
    assert Device.objects.get().revoked_at is None
    work(4)
    assert Device.objects.get().revoked_at


def test_what_was_put_off_by_a_wrong_clock_is_not_put_off_for_years(jump):
    jump(TWO_YEARS)
    checking.run()
    for _ in range(throttle.MOST["pair"]):
        throttle.begin("admin", "192.0.2.1")

    jump(-TWO_YEARS)

    assert checking.is_due()
    assert throttle.begin("admin", "192.0.2.1")


def test_what_was_given_under_a_wrong_clock_lasts_as_long_as_was_meant(jump, work, laptop, sign_in):
    earlier, _ = invite_person("ada@test.example", actor="admin")
    jump(TWO_YEARS)
    work()
    laptop.store(refusal("git push -f", "AB12"))
    asked = requests.ask(Device.objects.get(), "AB12", "I need it")
    sign_in("analyst").post(f"{asked.get_absolute_url()}answer/", {"scope": "once", "hours": 1})
    invitation, _ = invite_person("bob@test.example", actor="admin")
    work()
    news = Device.objects.get().news

    jump(-TWO_YEARS)
    work(2)

    def left(end):
        return round((end - timezone.now()) / timedelta(hours=1))

    assert left(ExceptionRequest.in_force().get().until) == 1
    assert Device.objects.get().news > news
    for each in (earlier, invitation):
        each.refresh_from_db()
        assert left(each.expires_at) == 7 * 24
    assert not Session.objects.exists()
    assert checking.run().fault == ""
