"""The sender cannot know the hook's environment, so the hook must mask what it records."""

import json

import pytest

from collector.device.sending import inbox
from collector.redaction.levels import OUTPUTS

PHRASE = " ".join(("plum", "orbit", "velvet", "canoe"))
CALL = {"tool_name": "Bash", "tool_input": {"command": "make"}}
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}


def work(hooks, payload):
    """The hook that does the tasks, whichever event the payload names."""
    return hooks.fire(payload, "PostToolUseFailure", TRACKER_TOKEN=PHRASE)


def assert_masked(hooks):
    records = inbox.waiting(hooks.state)
    assert PHRASE.encode() not in b"".join(path.read_bytes() for path in records)
    assert "is [redacted:" in json.dumps(inbox.read(records[0], hooks.state, OUTPUTS).event)


@pytest.mark.parametrize(
    ("event", "fields", "is_answered"),
    [
        ("PostToolUse", CALL | {"tool_response": {"stdout": f"It is {PHRASE}"}}, True),
        ("PostToolUse", EDIT | {"tool_response": {"originalFile": f"It is {PHRASE}"}}, False),
        ("PostToolUseFailure", CALL | {"error": f"It is {PHRASE}", "session_id": "failed"}, False),
    ],
    ids=["output", "edit", "failure"],
)
def test_a_known_secret_in_output_is_not_recorded(hooks, event, fields, is_answered):
    done = work(hooks, {"hook_event_name": event, **fields})

    assert bool(done.stdout) == is_answered
    assert_masked(hooks)


def test_an_event_is_recorded_even_if_the_policy_cannot_be_read(hooks):
    hooks.state.policy_file.write_text("{")

    work(hooks, {"hook_event_name": "PostToolUse", **CALL})

    assert [event["hook_event_name"] for event in hooks.recorded()] == ["PostToolUse"]


def test_a_prompt_with_a_known_secret_is_blocked_and_recorded_without_it(hooks):
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": f"It is {PHRASE}"}

    done = hooks.fire(prompt, TRACKER_TOKEN=PHRASE)

    assert "secret-in-prompt" in json.loads(done.stdout)["reason"]
    assert_masked(hooks)
