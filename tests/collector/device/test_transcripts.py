"""The lines here have the shapes that Claude Code 2.1.358 was seen to write."""

import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from collector.agents.claude.rules.hook_rules import prompt_of
from collector.device.sending.uploader import Uploader
from collector.device.updates import active_policy
from tests.support.device import fake_secret
from tests.support.samples import hook_rule

AGENT = "Agent hook condition was not met: "


def judge(id, event, type="prompt"):
    return hook_rule(id, type=type, event=event, prompt=f"Refuse {id}]: it.")


def feedback(text, **more):
    return {"isMeta": True, "message": {"content": f"Stop hook feedback:\n{text}"}, **more}


def result(text):
    return {"message": {"content": [{"is_error": True, "content": text, "tool_use_id": "call"}]}}


def stopped(reason):
    return {"promptSubmitEnding": {"ending": {"kind": "stopped_by_hook", "reason": reason}}}


class Session:
    def __init__(self, state, folder):
        self.state, self.project, self.file = state, folder, folder / "session.jsonl"
        self.file.touch()

    def use(self, *rules):
        self.state.save_policy(active_policy.current_policy(self.state) | {"rules": list(rules)})

    def fire(self, **fields):
        payload = {"hook_event_name": "Stop", "transcript_path": str(self.file), **fields}
        data = json.dumps(payload).encode()
        self.state.put_raw(b"\0".join([b"1", bytes(self.project), b"", b"1", b"", data]))

    def write(self, line, file=None, ago=0, end="\n"):
        when = (datetime.now(UTC) - timedelta(seconds=ago)).isoformat()
        line = {"uuid": str(uuid.uuid4()), "timestamp": when, "sessionId": "s", **line}
        with (file or self.file).open("a") as transcript:
            transcript.write(json.dumps(line) + end)

    def rulings(self):
        """What a new sender would add to the outbox now."""
        uploader = Uploader(self.state)
        uploader.collect()
        epoch, batch = uploader.outbox.next_batch(1000, 1 << 20)
        uploader.outbox.forget(epoch, [[0, 1000]])
        uploader.outbox.close()
        found = (json.loads(body)["hookwatch"].get("ruling") for _, body in batch)
        return [(each.get("rule"), each.get("reason")) for each in found if each]


@pytest.fixture
def session(state, tmp_path):
    return Session(state, tmp_path)


STOP, CALL = judge("done", "Stop"), judge("safe", "PreToolUse")
AFTER = judge("tidy", "PostToolUse") | {"action": "flag"}


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        (STOP, feedback(f"[{prompt_of(STOP)}]: (done) Why")),
        (CALL, result(f"PreToolUse:Bash hook error: [{prompt_of(CALL)}]: Why")),
        (judge("a", "PreToolUse", "agent"), result(f"PreToolUse:Bash hook error: {AGENT}Why")),
        (judge("a", "UserPromptSubmit"), stopped("Why")),
        (
            judge("a", "UserPromptSubmit", "agent"),
            {
                "promptSubmitEnding": {"ending": {"kind": "blocked_by_hook"}},
                "content": f"UserPromptSubmit operation blocked by hook:\n{AGENT}Why\n\n"
                "Original prompt: private",
            },
        ),
        (
            AFTER,
            {
                "attachment": {
                    "type": "hook_blocking_error",
                    "hookEvent": "PostToolUse",
                    "toolUseID": "call",
                    "blockingError": {"blockingError": f"[{prompt_of(AFTER)}]: Why"},
                }
            },
        ),
        (hook_rule(event="Stop", command="check", args=["-v"]), feedback("[check -v]: Why\n")),
        (
            hook_rule(type="mcp_tool", server="notes", tool="check"),
            result("PreToolUse:Bash hook error: [notes/check]: Why"),
        ),
        (
            judge("a", "PostToolBatch"),
            {
                "attachment": {
                    "type": "hook_stopped_continuation",
                    "hookEvent": "PostToolBatch",
                    "message": "Why",
                }
            },
        ),
    ],
)
def test_a_refusal_is_sent_once_under_its_rule(session, rule, line):
    session.use(judge("other", "TaskCreated"), rule)
    session.fire()
    assert session.rulings() == []
    session.write(line)
    assert session.rulings() == [(rule["id"], "Why")]
    session.fire()
    assert session.rulings() == []


def test_a_subagents_own_transcript_is_followed(session):
    rule = judge("a", "SubagentStop")
    session.use(rule)
    own = session.project / "session/subagents/agent-x.jsonl"
    own.parent.mkdir(parents=True)
    session.write(feedback(f"[{prompt_of(rule)}]: Why", agentId="x"), own)
    session.fire(hook_event_name="SubagentStop", agent_id="x")
    assert session.rulings() == [("a", "Why")]


def test_of_several_rules_the_reason_names_one_or_none_is_guessed(session):
    session.use(judge("a", "UserPromptSubmit"), judge("b", "UserPromptSubmit"))
    session.fire()
    session.write(stopped("(b) Why"))
    session.write(stopped("Why"))
    assert session.rulings() == [("b", "Why"), (None, "Why")]


def test_someone_elses_hook_is_never_taken_for_ours_and_its_reason_stays(session):
    theirs = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "prompt", "prompt": "Mine"}]}]}}
    (session.project / ".claude").mkdir()
    (session.project / ".claude/settings.json").write_text(json.dumps(theirs))
    session.use(STOP, judge("a", "UserPromptSubmit"))
    session.fire()
    for line in (
        stopped("Theirs"),
        feedback("[Mine]: Theirs"),
        result("Exit code 1\nhook error: "),
    ):
        session.write(line)
    assert session.rulings() == [(None, None)]


def test_old_broken_and_half_written_lines_are_passed_over(session):
    token, secret = fake_secret()
    line = feedback(f"[{prompt_of(STOP)}]: It printed {token}")
    session.use(STOP)
    session.write(line, ago=3600)
    session.write(line | {"timestamp": None})
    session.write(line, end=" and junk\n")
    session.write(line, end="")
    session.fire()
    assert session.rulings() == []

    with session.file.open("a") as transcript:
        transcript.write("\n")
    [(_, reason)] = session.rulings()
    assert reason.startswith("It printed [redacted")
    assert secret not in reason


def test_no_transcript_is_read_unless_the_policy_has_a_hook(session):
    session.use()
    session.write(feedback("[Mine]: Theirs"))
    session.fire()
    assert session.rulings() == []
