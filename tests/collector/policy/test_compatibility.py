import copy

import pytest

from collector.policy.compatibility import first_release
from collector.policy.compatibility.newer_policies import CURRENT, Adapted, adapt
from collector.policy.packs import default_policy, full
from collector.policy.schema import faults
from collector.policy.validators import BOOLEAN, PolicyError
from tests.support.device import fake_secret
from tests.support.samples import hook_rule, rule

READS = {"effect": "read", "how": ["show"], "paths": [".env"]}
RULE = rule("secrets", READS, unless={"paths": ["fixtures/**"]})
MAKE = {"effect": "run", "program": ["make"]}
NEW = {"later": True}


def policy_of(*rules, **settings):
    return default_policy() | {"rules": list(rules), **settings}


def after(*policies, format=CURRENT):
    """What a device enforces once it has been sent each of these."""
    result = adapt(policies[0], format=format)
    for policy in policies[1:]:
        result = adapt(policy, result, format)
    return result


@pytest.fixture(params=[CURRENT, first_release.FORMAT], ids=["current", "first release"])
def format(request):
    return request.param


NEWER_RULES = {
    "key": NEW,
    "action": {"action": "quarantine"},
    "severity": {"severity": "urgent"},
    "switch": {"enabled": "weekdays"},
    "monitor": {"monitor": {"days": 7}},
    "teams": {"teams": ["data", {"not": "ops"}]},
    "time": {"until": "next release"},
    "deny": {"deny": {"level": 2}},
    "examples": {"examples": NEW},
    "effect": {"when": [{"effect": "teleport"}]},
    "condition": {"when": [READS | NEW]},
    "renamed condition": {"when": [{"effect": "read", "globs": [".env"]}]},
    "way": {"when": [READS | {"how": ["search"]}]},
    "one way of two": {"when": [READS | {"how": ["load", "search"]}]},
    "path": {"when": [READS | {"paths": [{"glob": ".env"}]}]},
    "limit": {"when": [READS | {"at_most": "warn"}]},
    "exception": {"when": [READS | {"except": [{"owner": "root"}]}]},
    "clause": {"when": ["reads .env"]},
    "clauses": {"when": {"all": [READS]}},
    "clauses elsewhere": {"when": [MAKE], "also": [READS]},
    "exclusion": {"unless": {"signed": True}},
    "condition on exclusions": {"unless": {"paths": [".env"], "until": "noon"}},
    "condition on one exclusion": {"unless": {"runs": [{"program": ["cat"]} | NEW]}},
    "exclusion beside a key": {"unless": {"paths": [".env"]}} | NEW,
    "action beside a key": {"action": "flag", "escalate": "block"},
    "monitor beside a key": {"monitor": True, "enforced_for": ["all"]},
    "kind": {"when": None, "script": "deny()"},
}


@pytest.mark.parametrize("change", NEWER_RULES.values(), ids=NEWER_RULES)
def test_a_rule_that_is_partly_unknown_stops_what_it_stopped(workspace, format, change):
    newer = policy_of(RULE | change)

    result = after(policy_of(RULE), newer, format=format)

    assert workspace.decide("cat .env", policy=result.policy)["verdict"] == "blocked"
    assert workspace.decide("cat README.md", policy=result.policy)["verdict"] == "allowed"
    assert result.unknown == ["secrets"]
    assert result.policy["rules"][0].keys().isdisjoint(["teams", "until"])
    assert adapt(newer, result, format) == result


def objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_in(item)


@pytest.mark.parametrize("built_in", full(), ids=lambda rule: rule["id"])
def test_an_unknown_key_anywhere_in_a_built_in_rule_costs_none_of_it(built_in):
    for place in range(len(list(objects_in(built_in)))):
        newer = copy.deepcopy(built_in)
        list(objects_in(newer))[place].update(NEW)

        kept = after(policy_of(built_in), policy_of(newer)).policy["rules"]

        for each in kept if built_in["enabled"] else ():
            assert all(clause in each["when"] for clause in built_in.get("when", ()))
            assert (each["action"], each.get("task")) == (built_in["action"], built_in.get("task"))
        assert len(kept) == built_in["enabled"]


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (NEW, "blocked"),
        ({"action": "quarantine"}, "blocked"),
        ({"when": [READS | NEW]}, "blocked"),
        ({"when": [{"effect": "teleport"}, READS]}, "blocked"),
        ({"unless": {"paths": [".env"], "until": "noon"}}, "blocked"),
        ({"when": [READS | {"how": ["search"]}]}, "asked"),
        ({"enabled": False} | NEW, "allowed"),
    ],
)
def test_a_new_device_enforces_what_it_understands(workspace, format, change, verdict):
    policy = after(policy_of(RULE | change), format=format).policy
    assert workspace.decide("cat .env", policy=policy)["verdict"] == verdict


def test_a_rule_that_is_partly_unknown_can_still_be_made_stricter(workspace):
    watched = rule("secrets", MAKE, monitor=True)
    policy = after(policy_of(watched), policy_of(RULE | NEW)).policy
    verdicts = [workspace.decide(each, policy=policy)["verdict"] for each in ("cat .env", "make")]
    assert verdicts == ["blocked", "flagged"]


def test_a_field_that_both_versions_of_a_rule_have_survives_their_merge(monkeypatch):
    monkeypatch.setitem(CURRENT.rule.checks, "escalate", BOOLEAN)
    had = RULE | {"escalate": True}
    assert after(policy_of(had), policy_of(had | NEW)).policy["rules"] == [had]


def test_a_rule_that_is_understood_can_be_made_weaker_or_be_removed():
    weaker = policy_of(RULE | {"action": "flag"})
    assert after(policy_of(RULE), policy_of(RULE | NEW), weaker) == Adapted(weaker, [], [])
    assert after(policy_of(RULE), policy_of()).policy["rules"] == []


def test_a_new_description_does_not_keep_a_rule_from_being_made_weaker():
    weaker = RULE | {"action": "flag"}
    result = after(policy_of(RULE), policy_of(weaker | {"severity": "urgent"}))
    assert result.policy["rules"] == [weaker]


@pytest.mark.parametrize(
    "newer",
    [policy_of(rule("renamed", {"effect": "teleport"})), policy_of(packs=[RULE])],
    ids=["another rule", "a setting"],
)
def test_a_rule_that_may_have_become_something_unknown_is_retained(format, newer):
    result = after(policy_of(RULE), newer, newer, format=format)
    assert (result.policy["rules"], result.retained) == ([RULE], ["secrets"])
    assert adapt(policy_of(), result, format).policy["rules"] == []


def test_a_rule_that_is_removed_by_itself_goes_though_another_is_unknown():
    unknown = rule("later", {"effect": "teleport"})
    assert after(policy_of(RULE, unknown), policy_of(unknown)).policy["rules"] == []


def test_a_command_is_never_run_on_a_guess(format):
    had = hook_rule(type="command", event="PreToolUse", command="/opt/check")
    newer = policy_of(had | {"hook": had["hook"] | {"command": "/opt/other", "only_on": "linux"}})
    assert after(newer, format=format).policy["rules"] == []
    assert after(policy_of(had), newer, format=format).policy["rules"] == [had]


def test_an_unknown_setting_stays_as_it_was_and_is_named(format):
    newer = policy_of(RULE, capture="keystrokes", later=1)
    result = after(policy_of(capture="prompts"), newer, format=format)
    assert result.policy == policy_of(RULE, capture="prompts")
    assert result.unknown == ['the setting "capture"', 'the setting "later"']
    assert after(newer, format=format).policy["capture"] == "metadata"


@pytest.mark.parametrize("newer", [[], {"v": 2}, policy_of(v=2), policy_of(RULE, RULE)])
def test_a_policy_that_cannot_be_used_at_all_is_refused(newer):
    with pytest.raises(PolicyError):
        adapt(newer)


def test_a_published_rule_is_not_lost_when_an_upgrade_finds_a_secret_in_it():
    leaky = hook_rule(type="command", event="PreToolUse", command=f"/opt/check {fake_secret()[0]}")
    assert [fault.field for fault in faults(leaky)] == ["command"]
    assert after(policy_of(leaky)) == Adapted(policy_of(leaky), [], [])
