import weakref
from typing import get_args

import pytest

from collector import agents
from collector.effects.disk.probe import Probe
from collector.hooks.decision import decide
from collector.model import Severity
from collector.policy.descriptions import describe_effect
from collector.policy.index.build import build_index
from collector.policy.match import match
from collector.policy.packs import default_policy
from dashboard.activity.decisions import read_decision, read_effect
from dashboard.activity.events import Event
from dashboard.activity.models import FACETS, Tally
from tests.support.fleet import call

COMMAND = "cat .env; rm -r ~/a; git commit -am x; git push -f; curl a.example; dropdb -h db.prod x"
ODD_VALUES = (None, True, 7, "", "odd", [], [7, "odd"], {"withheld": 3})


@pytest.fixture
def decision(tmp_path):
    folder = str(tmp_path)
    call = agents.read(agents.payloads().for_command(COMMAND, folder))
    return decide(call, build_index(default_policy()), Probe(folder, folder))


def damaged(stored):
    for name in stored:
        rest = {key: value for key, value in stored.items() if key != name}
        yield from (rest, *(rest | {name: value} for value in ODD_VALUES))


def test_a_decision_of_the_guard_is_read_back_unchanged(decision):
    assert len({effect["kind"] for effect in decision["effects"]}) > 6
    assert decision["matches"]
    assert read_decision(decision) == decision


def test_a_decision_without_a_valid_verdict_is_none(decision):
    assert read_decision(decision | {"verdict": "maybe"}) is None
    assert Event({"hookwatch": {"decision": [decision]}}).decision is None


def test_a_damaged_match_is_kept_with_fields_of_the_right_types(decision):
    for stored in damaged(decision["matches"][0]):
        [found] = Event({"hookwatch": {"decision": {"matches": [stored, 7]}}}).matches
        sent = stored.get("severity")
        assert found["severity"] == (sent if sent in get_args(Severity) else "")
        assert all(isinstance(found[name], str) for name in ("rule", "title", "excerpt", "safer"))


def test_a_damaged_effect_is_dropped_or_can_be_matched(decision):
    read = [read_effect(each) for effect in decision["effects"] for each in damaged(effect)]
    kept = [effect for effect in read if effect]
    assert 0 < len(kept) < len(read)
    assert match(kept, default_policy())["verdict"] == "blocked"


def test_an_effect_of_a_later_version_is_left_out():
    effects = [{"kind": "teleport", "source": "x"}, {"kind": "connect", "host": "a.example"}]
    [known] = Event({"hookwatch": {"decision": {"effects": effects}}}).effects
    assert describe_effect(known) == "connects to a.example"


def test_a_header_claims_no_severity_that_the_device_did_not_give():
    decision = {"verdict": "blocked", "matches": [{"rule": "one", "severity": "odd"}]}
    event = Event({"hookwatch": {"decision": decision}})
    assert (event.rules, event.severity) == (["one"], "")


def test_every_filters_name_fits_its_column():
    """SQLite would store a longer one, and PostgreSQL would refuse it."""
    assert max(map(len, FACETS)) <= Tally._meta.get_field("facet").max_length


@pytest.mark.parametrize("severity", ["catastrophic", 7, None])
def test_a_match_is_not_given_a_severity_that_the_device_did_not_send(severity):
    match = {"rule": "wipe", "title": "Wiping", "action": "block", "severity": severity}
    event = Event({"hookwatch": {"decision": {"verdict": "blocked", "matches": [match]}}})

    assert [(each["title"], each["severity"]) for each in event.matches] == [("Wiping", "")]
    assert event.severity == ""


def test_an_event_is_freed_without_a_garbage_collection():
    """A worker reads thousands a second, and seldom collects."""
    event = Event(call("ls"))
    assert [each.event for each in event.actions] == [event]
    remains = weakref.ref(event)
    del event
    assert remains() is None
