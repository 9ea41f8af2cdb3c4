import json
import time

import pytest

from collector import agents
from collector.effects.disk.repository import plain_name
from collector.hooks.decision import decide
from collector.policy.applicability import TIME_FORMAT
from collector.policy.index.build import build_index
from collector.policy.packs import default_policy
from collector.redaction.capture import capture
from tests.support.samples import rule
from tests.support.workspace import Workspace, deciding_rules, index_without_keywords

MAKE = {"effect": "run", "program": ["make"]}


@pytest.fixture
def judge(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.write(
        "app/.git/config", '[remote "origin"]\n\turl = https://a:pw@host.example/Acme/shop.git\n'
    )

    def judge(given, *rules, tool="Bash", **fields):
        call, probe = workspace.call(given, tool)
        policy = default_policy() | {"rules": list(rules)}
        plain, indexed = (
            decide(agents.read(call | fields), each, probe)
            for each in (index_without_keywords(policy), build_index(policy))
        )
        assert plain == indexed
        return plain

    judge.home = workspace.home
    return judge


@pytest.mark.parametrize(
    "url",
    [
        "git@host.example:acme/shop.git",
        "https://ada:secret@host.example/acme/shop/",
        "ssh://git@host.example:2222/acme/shop.git",
        "host.example/acme/shop",
    ],
)
def test_a_remote_has_one_name_and_no_login(url):
    assert plain_name(url) == "host.example/acme/shop"


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        *((name, "blocked") for name in ("shop", "acme/*", "host.example/acme/SHOP", "app")),
        *((name, "allowed") for name in ("hop", "acme", "other", "rival/shop")),
    ],
)
def test_a_rule_can_be_limited_to_repositories(judge, name, verdict):
    decision = judge("make", rule("a", MAKE, repositories=[name]))
    assert decision["verdict"] == verdict
    assert decision["repository"] == ["host.example/Acme/shop", "app"]


def test_the_repository_that_claude_has_moved_into_counts_too(judge):
    limited = rule("a", MAKE, repositories=["other"])
    assert judge("make", limited, cwd=f"{judge.home}/other/build")["verdict"] == "blocked"


@pytest.mark.parametrize(
    ("hours", "verdict"),
    [
        ({"from": -1, "until": 1}, "blocked"),
        ({"from": 1}, "allowed"),
        ({"until": -1}, "allowed"),
        ({"until": 1}, "blocked"),
    ],
)
def test_a_rule_holds_only_in_its_time_window(judge, hours, verdict):
    times = {end: time.gmtime(time.time() + 3600 * away) for end, away in hours.items()}
    window = {end: time.strftime(TIME_FORMAT, when) for end, when in times.items()}
    assert judge("make", rule("a", MAKE) | window)["verdict"] == verdict


def test_a_monitored_rule_records_what_it_would_do_and_softens_no_other(judge):
    watched = rule("a", MAKE, monitor=True)
    alone = judge("make", watched)
    assert (alone["verdict"], alone["matches"][0]["would"]) == ("flagged", "block")
    assert judge("make", watched, rule("b", MAKE, "ask"))["verdict"] == "asked"


def built_in(slug, **unless):
    return next(each for each in default_policy()["rules"] if each["id"] == slug) | {
        "unless": unless
    }


RESET = [{"program": ["git"], "words": ["reset", "origin/main"]}]


@pytest.mark.parametrize(
    ("excepted", "spared", "stopped"),
    [
        (built_in("secret-files", paths=[".env.test"]), "cat .env.test", "cat .env.test .env"),
        (
            built_in("force-push", branches=["next"]),
            "git push -f o next",
            "git push -f o next main",
        ),
        (
            built_in("discard-work", runs=RESET),
            "git reset --hard origin/main",
            "git reset --hard origin/main; git clean -fd",
        ),
        (
            built_in("destructive-sql", hosts=["*.sandbox.example"]),
            "psql -h a.sandbox.example -c 'drop table a'",
            "psql -h a.example -c 'drop table a'",
        ),
    ],
    ids=["path", "branch", "command", "host"],
)
def test_an_exclusion_spares_only_its_own_part_of_a_call(judge, excepted, spared, stopped):
    assert deciding_rules(judge(spared, excepted | {"unless": {}})) == {excepted["id"]}
    assert judge(spared, excepted)["verdict"] == "allowed"
    assert deciding_rules(judge(stopped, excepted)) == {excepted["id"]}


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Write", {"file_path": "a.py", "content": "private; breakpoint()"}),
        ("Edit", {"file_path": "a.py", "new_string": "private; breakpoint()"}),
        ("NotebookEdit", {"notebook_path": "a.ipynb", "new_source": "private; breakpoint()"}),
        ("mcp__files__write_file", {"path": "a.py", "content": "private; breakpoint()"}),
    ],
)
def test_written_text_is_matched_and_only_the_excerpt_leaves(judge, tool, given):
    decision = judge(given, rule("a", {"effect": "content", "regex": r"breakpoint\("}), tool=tool)
    sent = json.dumps(capture({"tool_name": tool, "tool_input": given}, {"decision": decision}))
    assert decision["matches"][0]["excerpt"] == "breakpoint("
    assert "private" not in sent
