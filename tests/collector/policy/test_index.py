import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector import agents
from collector.policy.index import shortlist, triggered
from collector.policy.index.build import build_index
from collector.policy.match import match
from collector.policy.packs import default_policy, full, lite
from tests.support.device import fake_secret
from tests.support.samples import rule


def policy_of(*clauses):
    return default_policy() | {"rules": [rule(f"r{at}", each) for at, each in enumerate(clauses)]}


def agree(policy, effects):
    return match(effects, shortlist(build_index(policy), effects)) == match(effects, policy)


def test_it_gives_the_verdicts_of_the_whole_policy(workspace):
    kinds = (kind for rule in lite() for kind in rule.get("examples", {}).values())
    examples = [each for kind in kinds for each in kind]
    policy = default_policy()
    assert [each for each in examples if not agree(policy, workspace.effects(each))] == []


@pytest.mark.parametrize(
    "clause",
    [
        {"effect": "run", "program": ["git"], "words": ["push", "-f"]},
        {"effect": "command", "contains": "Deploy"},
        {"effect": "command", "regex": r"\b(npm install|uv add) \w"},
        {"effect": "read", "paths": ["*.pem", "~/.aws/**"]},
    ],
)
def test_it_leaves_a_rule_packed_until_its_keyword_is_seen(workspace, clause):
    effects = workspace.effects("git status && cat README.md")
    assert shortlist(build_index(policy_of(clause)), effects)["rules"] == []


def test_a_rule_about_secrets_in_some_paths_needs_no_other_to_start_the_search(workspace):
    policy = policy_of({"effect": "secret", "how": ["loose", "write"], "paths": ["deploy/**"]})
    verdicts = [
        workspace.decide({"file_path": path, "content": fake_secret()[0]}, "Write", policy)[
            "verdict"
        ]
        for path in ("deploy/values.txt", "notes.txt")
    ]
    assert verdicts == ["blocked", "allowed"]


@pytest.mark.parametrize(
    ("event", "tool", "expected"),
    [
        ("SessionStart", "", "repository-state"),
        ("UserPromptSubmit", "", "secret-in-output prompt-injection notify"),
        ("PreToolUse", "Bash", ""),
        ("PostToolUse", "Glob", "secret-in-output"),
        ("PostToolUse", "Edit", "secret-in-output secret-in-file"),
        ("PostToolUse", "Bash", "secret-in-output prompt-injection secret-in-file"),
        ("PostToolUse", "mcp__db__query", "secret-in-output prompt-injection"),
        ("PostToolUseFailure", "Bash", "secret-in-output"),
    ],
)
def test_a_task_is_found_by_its_phase_and_the_kind_of_tool(event, tool, expected):
    index = build_index(default_policy() | {"rules": full()})
    call = agents.read({"hook_event_name": event, **({"tool_name": tool} if tool else {})})
    assert [each["id"] for each in triggered(index, call)["rules"]] == expected.split()


PIECES = r"a b S K i (a|b) (ab|) (?:a|bs)+ a? b* (?!a) (?<=a) (?i:s) (?i:ki) [ab] . | \b ^".split()
LETTERS = "abSsKki \u017f\u212a\u0130\u0131"


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5), st.text(LETTERS))
def test_no_match_of_a_regex_lacks_its_keyword(pieces, text):
    policy = policy_of({"effect": "command", "regex": "".join(pieces)})
    assert agree(policy, [{"kind": "command", "text": text}])


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from("a B / / * ? ** [ab] [*] [!a] . ~".split()), min_size=1, max_size=5),
    st.lists(st.sampled_from(["a", "b", "ab", "*", ".a"]), max_size=3),
)
def test_no_match_of_a_path_pattern_lacks_its_keyword(pieces, names):
    effect = {"kind": "read", "path": "/".join(["/h", *names]), "homes": ["/h"], "project": "/h/a"}
    policy = policy_of({"effect": "read", "paths": ["".join(pieces)]})
    assert agree(policy, [effect | {"source": "cat"}])
