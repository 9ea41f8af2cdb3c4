import json
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from collector import agents
from collector.hooks.exceptions import identity
from tests.support.device import decision, reason

PUSH = "git push --force origin main"


@pytest.fixture
def grant(hooks):
    def grant(*rules, seconds=60, **limits):
        one = {"id": "a1", "rules": rules, "until": time.time() + seconds, **limits}
        hooks.state.grants_file.write_text(json.dumps({"v": 1, "grants": [one]}))

    yield grant
    hooks.state.grants_file.unlink(missing_ok=True)
    shutil.rmtree(hooks.state.spent)
    hooks.state.create()


def last(hooks):
    return hooks.recorded()[-1]["hookwatch"]["decision"]


def test_a_refusal_carries_the_reference_that_is_recorded(hooks):
    said = reason(hooks.bash(PUSH))
    assert re.search(r"hookwatch request (\w{8}) --reason", said)[1] == last(hooks)["reference"]


def test_a_grant_for_one_action_is_spent_once_under_parallel_calls(hooks, grant):
    hooks.bash(PUSH)
    grant("force-push", call=last(hooks)["call"])
    assert hooks.run("check", PUSH).stdout.startswith("allowed")  # This spends nothing.
    assert decision(hooks.bash(f"{PUSH} ")) == decision(hooks.bash(PUSH, cwd="/")) == "deny"

    def push(number):
        return decision(hooks.bash(PUSH, tool_input={"description": str(number), "command": PUSH}))

    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(push, range(12)))

    assert (answers.count(None), answers.count("deny")) == (1, 11)
    [used] = [
        d for e in hooks.recorded() if (d := e["hookwatch"]["decision"])["verdict"] == "allowed"
    ]
    assert used["matches"][0]["exception"] == "a1"


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({}, None),
        ({"project": "project"}, None),
        ({"project": "other"}, "deny"),
        ({"seconds": -1}, "deny"),
    ],
)
def test_a_grant_for_a_rule_holds_in_its_project_until_its_time(hooks, grant, limits, expected):
    grant("force-push", **limits)
    assert [decision(hooks.bash(PUSH)) for _ in range(2)] == [expected] * 2


@pytest.mark.parametrize(
    ("rest", "expected"),
    [("cat .env", "deny"), ("git reset --hard", "ask"), ("eval 'if (' ", "ask")],
)
def test_a_grant_covers_nothing_else_in_the_call(hooks, grant, rest, expected):
    grant("force-push")
    assert decision(hooks.bash(f"{PUSH}; {rest}")) == expected


@pytest.mark.parametrize("command", ["git reset --hard", "eval 'if (' "])
def test_a_question_carries_a_reference_too(hooks, command):
    done = hooks.bash(command)
    assert decision(done) == "ask"
    assert reason(done).endswith(f"hookwatch request {last(hooks)['reference']} --reason WHY")


@pytest.mark.parametrize("command", ["eval 'if (' ", f"{PUSH}; eval 'if (' "])
def test_only_a_grant_for_the_exact_call_covers_what_could_not_be_checked(hooks, grant, command):
    hooks.bash(command)
    exact = last(hooks)["call"]
    for limits in ({"unchecked": True}, {"id": "a2", "call": exact}):
        grant("force-push", **limits)
        assert decision(hooks.bash(command)) == "ask"

    grant("force-push", call=exact, unchecked=True)
    assert decision(hooks.bash(command)) is None
    assert {match["exception"] for match in last(hooks)["matches"]} == {"a1"}
    assert decision(hooks.bash(command)) == ("deny" if PUSH in command else "ask")


def test_self_protection_takes_no_exception_even_if_one_is_sent(hooks, grant):
    grant("protect-hookwatch", "hooks-off")
    for command in ("hookwatch uninstall", "claude --bare", "rm ~/.hookwatch/spent/a1"):
        assert "This takes no exception" in reason(hooks.bash(command))


@pytest.mark.parametrize("content", ["", "[]", '{"v": 2, "grants": []}', '{"v": 1, "grants": [1]}'])
def test_a_damaged_list_of_grants_leaves_the_block_even_when_failing_open(hooks, grant, content):
    hooks.use(on_failure="allow")
    hooks.state.grants_file.write_text(content)
    assert decision(hooks.bash(PUSH)) == "deny"


def test_only_a_commands_description_is_incidental(hooks):
    def same(tool):
        calls = ({"tool_name": tool, "tool_input": {"description": text}} for text in "ab")
        return len({identity(str(hooks.state.root), agents.read(call)) for call in calls}) == 1

    assert (same("Bash"), same("mcp__tracker__create")) == (True, False)


@pytest.mark.parametrize(
    ("payload", "released"),
    [
        (
            {"cwd": "/a", "tool_name": "Bash", "tool_input": {"description": "x", "command": "ls"}},
            "2a48ceda35d781c789f2fb8eabd65b3f",
        ),
        ({"cwd": "/a", "prompt": "hi"}, "49e87761e3b256e02fb2d933cb026226"),
        (
            {"tool_name": "Read", "tool_input": {"limit": 1, "file_path": "a"}},
            "4afc7835ffac01521e2730693dec14d5",
        ),
    ],
)
def test_a_call_has_the_hash_that_version_0_2_gave_it(tmp_path, payload, released):
    (tmp_path / "salt").write_text("salt")
    assert identity(str(tmp_path), agents.read(payload)) == released
