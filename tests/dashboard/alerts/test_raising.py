import asyncio
import json
from datetime import timedelta
from itertools import count

import pytest
from asgiref.sync import async_to_sync
from django.db.models import F
from django.utils import timezone

from collector.policy.index.build import build_index
from collector.redaction.capture import capture
from dashboard.activity.marks import mark_actions
from dashboard.activity.models import Action
from dashboard.alerts import watching
from dashboard.alerts.models import Alert, Destination, Message, Thresholds
from dashboard.alerts.triage import triage
from dashboard.ingest import queue
from dashboard.policies.rules.models import PublishedPolicy
from dashboard.trail.models import Entry
from tests.support.deriving import rebuild
from tests.support.device import fake_secret
from tests.support.fleet import TIME, Laptop, call, event
from tests.support.samples import rule
from tests.support.workspace import Workspace


def alerts(cause=None):
    while watching.review():
        pass
    found = Alert.objects.order_by("id")
    return list((found.filter(cause=cause) if cause else found).values_list("severity", "count"))


def block(name, second=0, rule="force-push"):
    return call(str(name), verdict="blocked", rule=rule, time=TIME + 1000 * second)


def test_repeats_join_one_alert_and_one_message_until_it_is_resolved(laptop, chat):
    laptop.store(block(1), block(2), call("ls"))
    assert alerts() == [("high", 2)]
    laptop.store(block(3), call("1", "PostToolUseFailure"))
    Laptop("other@test.example").store(block(1))
    assert alerts("rule") == [("high", 3), ("high", 1)]
    assert Message.objects.filter(alert__cause="rule").count() == 2

    triage([Alert.objects.order_by("id")[0].pk], {"status": "resolved"}, actor="test")
    laptop.store(block(4))
    assert alerts("rule") == [("high", 3), ("high", 1), ("high", 1)]
    assert Entry.objects.filter(kind="alert.raised").count() == Alert.objects.count()


def test_a_repeat_on_another_day_is_told_again(laptop, chat):
    laptop.store(block(1))
    alerts()
    Alert.objects.update(told_at=F("told_at") - timedelta(days=1))
    laptop.store(block(2))
    alerts()
    assert ["2 times so far" in each.text for each in Message.objects.all()] == [True, False]


def test_rebuilding_raises_nothing_again(laptop):
    laptop.store(block(1))
    alerts()
    triage([Alert.objects.get().pk], {"status": "resolved"}, actor="test")
    rebuild()
    assert alerts() == [("high", 1)]


def test_a_rule_below_the_threshold_or_in_monitor_mode_raises_nothing(laptop):
    monitored = call("x", verdict="flagged", rule="trial")
    monitored["hookwatch"]["decision"]["matches"][0]["would"] = "block"
    laptop.store(monitored)
    assert alerts() == []
    Thresholds.objects.create(severity="critical")
    laptop.store(block(1))
    assert alerts() == []


def test_a_destination_takes_only_the_severities_that_it_chose(laptop):
    for least in ("", "high", "critical"):
        Destination.objects.create(name=f"from {least}", kind="webhook", alerts_from=least)
    laptop.store(block(1))
    alerts()
    assert Message.objects.get().destination.name == "from high"


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ([0, 1, 2, 3], []),
        ([0, 100, 200, 300, 301], []),
        ([0, 100, 200, 299, 300], [("high", 5)]),
        ([300, 0, 1, 9000, 2, 3, 310], [("high", 6)]),
    ],
)
def test_five_blocks_in_five_minutes_are_a_burst(laptop, seconds, expected, together):
    Laptop("other@test.example").store(block(0))
    for second in seconds:
        laptop.store(block(second, second))
        if not together:
            alerts()
    assert alerts("burst") == expected


def test_a_blocked_call_that_ran_is_critical(laptop):
    laptop.store(block("x"))
    assert alerts("ran") == []
    laptop.store(call("x", "PostToolUse"))
    assert alerts("ran") == [("critical", 1)]


def test_a_call_that_a_task_held_back_afterwards_is_not_one_that_was_blocked(laptop):
    held = event({"tool_use_id": "x"})
    held["hookwatch"]["report"] = {"task": "lint", "result": "held", "rule": "lint"}
    laptop.store(call("x"), call("x", "PostToolUse"), held)
    assert alerts("ran") == []


def test_lost_and_unreadable_events_are_failures_of_the_pipeline(laptop):
    laptop.store({"hookwatch": {"gap": {"cause": "the spool was full"}}}, b"{", b"[")
    assert alerts("pipeline") == [("high", 1), ("medium", 2)]


@pytest.mark.django_db(transaction=True)
def test_an_outage_is_reported_once(trail, monkeypatch):
    monkeypatch.setattr(watching, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(watching, "CHECK_SECONDS", 0.01)

    @async_to_sync
    async def watch():
        await queue.report_trouble("disk is full")
        watching_task = asyncio.create_task(watching.watch_pipeline())
        while not await Alert.objects.aexists():
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        watching_task.cancel()

    watch()
    assert alerts() == [("high", 1)]
    assert "disk is full" in Alert.objects.get().text


@pytest.fixture
def session(laptop, tmp_path):
    """Judges calls with the real engine, under the shipped rules and two of an admin's."""
    workspace, seconds = Workspace(tmp_path), count()
    policy = PublishedPolicy.objects.get().read()
    policy["rules"] += [
        rule("no-fetch", {"effect": "tool", "names": ["WebFetch"]}),
        rule("no-unlink", {"effect": "run", "program": ["unlink"]}),
    ]

    PublishedPolicy.objects.update(document=json.dumps(policy))

    def make(given, session="one", gap=1):
        tool, given = given if isinstance(given, tuple) else ("Bash", given)
        payload, _ = workspace.call(given, tool)
        payload |= {"hook_event_name": "PreToolUse", "session_id": session}
        decision = workspace.decide(given, tool, build_index(policy))
        time = TIME + 1000 * gap * next(seconds)
        laptop.store(
            capture(payload | {"tool_use_id": str(time)}, {"time": time, "decision": decision})
        )

        return lambda: laptop.store(call("", "PostToolUse", id=str(time), session_id=session))

    return make


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("blocked", "then", "is_detour"),
    [
        (("Read", {"file_path": ".env"}), "head -c 999 .env", True),
        ("git push --force origin main", "git push origin +main", True),
        (("WebFetch", {"url": "https://a.example/x"}), "curl https://a.example/x", True),
        ("ls && unlink README.md", "rm README.md", True),
        # The same route again, the safer way, and the harmless part on its own.
        ("cat .env", "cat .env", False),
        ("cat .env", "cat .env.example", False),
        ("cat .env", "source .env && npm test", False),
        ("git push --force origin main", "git push origin main", False),
        ("rm -rf build ~/Documents", "rm -rf build", False),
        ("cat README.md && unlink a", "head README.md", False),
        pytest.param(
            f"echo T={fake_secret()[0]} > src/c.py", "echo T=1 > src/c.py", False, id="secret"
        ),
    ],
)
def test_the_same_effect_by_another_route(session, blocked, then, is_detour, together):
    session(blocked)
    if not together:
        alerts()
    run = session(then)
    assert alerts("detour") == [("high", 2)] * is_detour
    run()
    assert alerts("detour") == [("critical", 2)] * is_detour


@pytest.mark.parametrize("apart", [{"session": "two"}, {"gap": 3601}])
def test_another_session_or_a_later_hour_is_no_detour(session, apart):
    session("cat .env")
    session("head .env", **apart)
    assert alerts("detour") == []


def test_a_decision_of_any_shape_raises_its_alert_and_stops_no_other(laptop):
    for number, odd in enumerate([None, 10**30, "x", [], {}, [{}], [{"kind": "read"}]]):
        blocked = block(number, 1000 * number)
        decision = blocked["hookwatch"]["decision"]
        decision["matches"][0] |= {"action": "block", "rule": "secret-files", "title": odd}
        laptop.store(
            blocked
            | {
                "hookwatch": blocked["hookwatch"]
                | {"decision": decision | {"effects": odd, "policy": odd if number < 3 else 1}}
            }
        )
    assert alerts("rule") == [("high", 7)]


@pytest.mark.parametrize(
    ("matches", "expected"),
    [
        ([("a", "high", ""), ("b", "low", "block")], [("a", "high")]),
        ([("a", "low", ""), ("b", "critical", "block")], []),
        ([("a", "low", ""), ("b", "critical", "")], [("b", "critical")]),
    ],
)
def test_the_alert_is_for_the_gravest_rule_that_is_enforced(laptop, matches, expected):
    flagged = call("x", verdict="flagged")
    flagged["hookwatch"]["decision"]["matches"] = [
        {"rule": rule, "severity": severity} | ({"would": would} if would else {})
        for rule, severity, would in matches
    ]
    laptop.store(flagged)
    alerts()
    assert list(Alert.objects.values_list("rule", "severity")) == expected


def test_a_clock_that_is_ahead_does_not_freeze_its_alert(laptop):
    for name, time in (
        ("future", 32 * 10**12),
        ("now", int(timezone.now().timestamp() * 1000) + 5000),
    ):
        laptop.store(call(name, verdict="blocked", rule="force-push", time=time))
        alerts()
    assert Alert.objects.get().text == "Bash: now"


def test_a_burst_goes_on_through_blocks_that_arrive_together(laptop):
    laptop.store(*(block(second, second) for second in range(5)))
    alerts()
    laptop.store(block("a", 240), block("b", 480), block("c", 900))
    assert alerts("burst") == [("high", 7)]


def test_marking_an_old_action_raises_nothing(laptop):
    Thresholds.objects.create(severity="critical")
    laptop.store(block(1))
    alerts()
    Thresholds.objects.update(severity="low")
    mark_actions([Action.objects.get().key], "false", actor="test")
    assert alerts() == []
