"""In every list that takes it, `!name` leaves that out, and alone it means all but that."""

import json

import pytest

from collector.device.state import State
from collector.device.updates.active_policy import current_policy
from collector.hooks.policy_file import load_policy
from collector.policy.applicability import is_for_team
from collector.policy.compatibility import first_release
from collector.policy.compatibility.newer_policies import NO_POLICY, adapt
from collector.policy.compatibility.older_policies import marked
from collector.policy.descriptions import describe, describe_names
from collector.policy.index.build import build_index
from collector.policy.packs import default_policy
from collector.policy.schema import defects, faults
from collector.policy.tasks import runs_programs_unnamed
from tests.support import release
from tests.support.samples import hook_rule, rule

PUSH, CONNECT = {"effect": "push"}, {"effect": "connect"}
DROP = {"effect": "operation", "names": ["drop-data"]}
PUSHING, FETCHING, DROPPING = "git push origin {}", "curl {}", "psql -h {} shop -c 'drop table a'"


@pytest.mark.parametrize(
    ("one", "production", "command", "stopped", "passed"),
    [
        (rule("a", PUSH | {"branches": ["!wip/*"]}), [], PUSHING, "main --all", "wip/a"),
        (rule("a", PUSH | {"branches": ["r/*", "!r/old"]}), [], PUSHING, "r/1", "r/old main"),
        (rule("a", PUSH, unless={"branches": ["!main"]}), [], PUSHING, "main --all $B", "topic"),
        (rule("a", PUSH, unless={"branches": ["*", "!main"]}), [], PUSHING, "main", "topic"),
        (rule("a", CONNECT | {"hosts": ["!*.corp"]}), [], FETCHING, "b.test $URL", "a.corp"),
        (rule("a", CONNECT, unless={"hosts": ["!a.corp"]}), [], FETCHING, "a.corp $URL", "b.test"),
        (rule("a", CONNECT, unless={"hosts": ["*.co", "!a.co"]}), [], FETCHING, "a.co c", "b.co"),
        (rule("a", DROP | {"hosts": ["!sandbox"]}), [], DROPPING, "live", "sandbox"),
        (rule("a", DROP | {"except": ["!live"]}), [], DROPPING, "live", "sandbox"),
        (rule("a", DROP, unless={"hosts": ["!live"]}), [], DROPPING, "live $HOST", "sandbox"),
        (rule("a", DROP | {"production": True}), ["!sandbox"], DROPPING, "live", "sandbox"),
    ],
)
def test_a_name_can_be_left_out(workspace, one, production, command, stopped, passed):
    policy = build_index(default_policy() | {"rules": [one], "production": production})
    expected = dict.fromkeys(stopped.split(), "blocked") | dict.fromkeys(passed.split(), "allowed")
    found = {n: workspace.decide(command.format(n), policy=policy)["verdict"] for n in expected}
    assert found == expected


def test_a_team_can_be_left_out():
    found = [is_for_team({"teams": ["!Ops"]}, team) for team in ("ops", "web", "")]
    assert found == [False, True, True]


def test_a_description_says_what_is_left_out():
    assert describe_names(["!a/b", "!a/c"], "repository") == "every repository except a/b and a/c"
    assert describe(PUSH | {"branches": ["r/*", "!r/old"]}) == "Pushes to r/* except r/old"


@pytest.mark.parametrize(
    ("one", "field"),
    [
        (hook_rule(command="/opt/check") | {"repositories": ["!acme/shop"]}, "repositories"),
        (rule("a", {"effect": "read", "paths": ["!docs/**"]}), "paths"),
        (rule("a", {"effect": "read"}, unless={"paths": ["!docs/**"]}), "paths"),
    ],
)
def test_where_it_cannot_work_it_is_refused_but_costs_no_device_a_rule(one, field):
    assert [fault.field for fault in faults(one)] == [field]
    assert not any(defects(one))


def test_all_but_one_repository_is_not_a_name_that_lets_programs_run():
    lint = {"enabled": True, "task": {"name": "lint"}}
    assert runs_programs_unnamed(lint | {"repositories": ["!acme/shop"]})
    assert not runs_programs_unnamed(lint | {"repositories": ["acme/*", "!shop"]})


def test_a_rule_that_is_not_understood_leaves_out_no_more_than_it_did():
    def policy(**fields):
        return default_policy() | {"rules": [rule("a", PUSH, **fields)]}

    before = adapt(policy(repositories=["acme/shop"], unless={"branches": ["*", "!main"]}))
    later = policy(repositories=["!acme/shop"], unless={"branches": ["*", "!next"]}, agents=["a"])
    [merged] = adapt(later, before).policy["rules"]
    assert (merged["repositories"], merged.get("unless")) == ([], None)


AS_THE_FIRST_RELEASE = """
import json, sys
from collector.effects.probe import Probe
from collector.hooks.decision import decide
from collector.policy.rules import validate_policy
home, cases = json.load(sys.stdin)
for policy, command in cases:
    validate_policy(policy)
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    print(decide(call, policy, Probe(home, home + "/app"))["verdict"])
"""


def test_the_first_release_is_sent_a_rule_that_stops_no_less(workspace):
    cases = [
        (rule("a", PUSH, repositories=["!acme/shop"]), "git push"),
        (rule("a", PUSH | {"branches": ["!wip/*"]}), "git push origin main"),
        (rule("a", PUSH, unless={"branches": ["*", "!main"]}), "git push origin main"),
        (rule("a", CONNECT | {"hosts": ["!*.corp"]}), "curl b.test"),
        (rule("a", DROP | {"production": True}), DROPPING.format("live")),
    ]
    published = default_policy() | {"production": ["!sandbox"]}
    sent = [
        (first_release.adapt(published | {"rules": [one]}, NO_POLICY), line) for one, line in cases
    ]
    given = [str(workspace.home), [(each.policy, line) for each, line in sent]]

    done = release.python("-c", AS_THE_FIRST_RELEASE, stdin=json.dumps(given))

    assert done.stdout.split() == ["blocked"] * len(cases)
    assert [each.unknown for each, _ in sent] == [["a"]] * 4 + [[]]


def test_the_first_release_runs_code_in_no_more_places():
    hook = hook_rule(command="/opt/check")
    rules = [hook | {"teams": ["!ops"]}, hook | {"id": "b", "repositories": ["acme/*", "!shop"]}]
    sent = first_release.adapt(default_policy() | {"rules": rules}, NO_POLICY)
    assert sent.policy["rules"] == [hook | {"id": "b", "repositories": ["acme/*"]}]
    assert sent.unknown == [hook["id"], "b"]


def test_a_policy_of_the_first_release_stops_no_less_until_it_is_published_again(
    workspace, tmp_path
):
    dropping = DROPPING.format("a.test")
    cases = [
        (rule("a", PUSH, unless={"branches": ["!main"]}), [], "git push origin topic"),
        (rule("a", CONNECT, unless={"hosts": ["!a.corp"]}), [], "curl b.test"),
        (rule("a", DROP | {"except": ["!live"]}), [], dropping),
        (rule("a", DROP | {"production": False}), ["!sandbox"], dropping),
        (rule("a", PUSH | {"branches": ["r/*", "!r/old"]}), [], "git push origin r/old"),
        (rule("a", CONNECT | {"hosts": ["*.test", "!b.test"]}), [], "curl b.test"),
        (rule("a", PUSH, repositories=["a*", "!app"]), [], "git push"),
    ]
    stored = [
        (default_policy() | {"rules": [one], "production": production}, command)
        for one, production, command in cases
    ]
    state = State(tmp_path)

    def verdict(policy, command):
        state.policy_file.write_text(json.dumps(policy))
        assert build_index(current_policy(state)) == load_policy(str(state.root))
        return workspace.decide(command, policy=current_policy(state))["verdict"]

    given = json.dumps([str(workspace.home), stored])
    before = release.python("-c", AS_THE_FIRST_RELEASE, stdin=given).stdout.split()

    assert before == [verdict(*each) for each in stored] == ["blocked"] * len(cases)
    assert [verdict(marked(policy), line) for policy, line in stored] == ["allowed"] * len(cases)
