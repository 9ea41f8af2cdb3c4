import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector import agents
from collector.agents.claude.events import EVENTS
from collector.agents.claude.payloads import PHASES, TOOL_KINDS

LINES = (Path(__file__).parents[2] / "data" / "payloads.jsonl").read_text().splitlines()
PAYLOADS = [json.loads(line) for line in LINES]
TEXT_FIELDS = "event session turn subagent subagent_type mode folder id".split()


def tool_call(name, arguments):
    return agents.read({"tool_name": name, "tool_input": arguments})


def test_it_reads_every_real_payload_without_a_fault():
    calls = [agents.read(payload) for payload in PAYLOADS]
    assert {call["phase"] for call in calls} == {*PHASES.values(), "other"}
    assert PHASES.keys() <= EVENTS.keys()
    for call in calls:
        assert (call["agent"], call.get("fault")) == ("claude", None)
        assert call["session"]
        assert call["folder"]
        assert all(member["id"] and member["tool"]["name"] for member in call.get("batch", ()))


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "requests"),
    [
        ("Bash", {"command": "ls"}, "shell", [{"kind": "shell", "command": "ls"}]),
        ("Read", {"path": "a"}, "read", [{"kind": "read", "path": "a"}]),
        ("Write", {"file_path": "a"}, "edit", [{"kind": "write", "path": "a", "text": ""}]),
        (
            "Edit",
            {"file_path": "a", "old_string": "b", "new_string": "c", "replace_all": True},
            "edit",
            [{"kind": "edit", "path": "a", "replacements": [("b", "c", True)]}],
        ),
        ("Grep", {"output_mode": "count"}, "search", [{"kind": "list", "folder": "", "glob": ""}]),
        ("TodoWrite", {"path": ".env"}, "other", []),
        ("mcp__db__run", {}, "mcp", [{"kind": "unknown", "name": "run"}]),
    ],
)
def test_it_says_what_a_tool_is_asked_to_do(name, arguments, kind, requests):
    tool = tool_call(name, arguments)["tool"]
    assert (tool["name"], tool["kind"], tool["requests"]) == (name, kind, requests)


@pytest.mark.parametrize(
    ("name", "arguments", "fault"),
    [
        ("Bash", {}, None),
        ("Bash", {"command": None}, None),
        ("Bash", {"command": ["ls"]}, "its command is not text"),
        ("Bash", "ls", "its input is not a JSON object"),
        ("MultiEdit", {"edits": [1]}, "its edits are not a list of JSON objects"),
        ("MultiEdit", {"edits": [{}] * 100_001}, "it has more than 100,000 edits"),
        (["Bash"], {}, "its tool_name is not text"),
    ],
)
def test_it_tells_a_field_of_the_wrong_type_from_a_missing_one(name, arguments, fault):
    assert tool_call(name, arguments).get("fault") == fault


FIELDS = sorted({name for each in PAYLOADS for name in (*each, *each.get("tool_input", ()))})
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from([*PHASES, *TOOL_KINDS]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=8,
)


@given(st.sampled_from(PAYLOADS), st.data())
def test_it_gives_the_promised_types_whatever_a_field_holds(payload, data):
    changes = data.draw(st.dictionaries(st.sampled_from(sorted(payload)), VALUES))
    call = agents.read(payload | changes)
    assert all(isinstance(call[name], str) for name in TEXT_FIELDS)


@pytest.mark.parametrize("name", [None, "", "os", "claude.doctor", ["claude"]])
def test_an_event_that_names_no_known_agent_is_claude_codes(name):
    assert agents.read({}, name)["agent"] == "claude"
