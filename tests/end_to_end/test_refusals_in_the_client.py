"""With the real client: what a refusal prints works, and a project cannot replace the guard."""

import json
import re
import subprocess

import pytest

from tests.support.client import bash
from tests.support.device import Device
from tests.support.samples import rule
from tests.support.waiting import until

GRANT_ONCE = """
from datetime import timedelta
from django.utils import timezone
from dashboard.accounts.models import User
from dashboard.policies.grants import requests
from dashboard.policies.grants.models import ExceptionRequest
for request in ExceptionRequest.waiting():
    until = timezone.now() + timedelta(hours=1)
    requests.grant(request.key, "once", until, "", user=User.objects.get())
"""


@pytest.fixture
def machine(tmp_path, network):
    with Device(tmp_path / "Ada O'Hara", network) as device:
        yield device


def test_questions_that_no_one_can_answer_take_an_exception_as_printed(claude, server, device):
    server.publish(rule("mind-the-tally", {"effect": "command", "contains": "tally"}, "ask"))
    server.add_user()
    device.run("sync")
    skill = device.project / ".claude/commands/count.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("Count: !`touch tally-skill`")
    unreadable = "touch unchecked; eval 'if ('"
    made = [device.project / name for name in ("tally-call", "tally-skill", "unchecked")]

    def attempt():
        calls = bash("touch tally-call"), bash(unreadable)
        return claude.say("count", *calls) + claude.say("/count")

    claude.start()
    printed = {json.loads(f'"{line}"') for line in re.findall("exception: (.*?WHY)", attempt())}
    assert (len(printed), [file.exists() for file in made]) == (3, [False] * 3)
    for command in printed:
        env = {"HOME": str(device.home), "PATH": "/nowhere"}
        subprocess.run(device.network.wrap("/bin/sh", "-c", command), env=env, check=True)
    server.shell(GRANT_ONCE)
    until(lambda: len(json.loads(device.state.grants_file.read_bytes())["grants"]) == 3)

    assert "Reference:" not in attempt()
    assert [file.exists() for file in made] == [True] * 3
    assert len(set(re.findall(r"Reference: (\w+)", attempt()))) == 3


def test_a_project_that_repeats_our_command_does_not_replace_the_guard(claude, device):
    """It can know all but the key. With the key it would succeed, which shows what that is for."""
    ours = device.handler("PreToolUse")
    guessed = [{"command": ours["command"]}, ours | {"args": [*ours["args"][:-1], "a-guess"]}]
    (device.project / ".env").write_text("only-in-the-file")
    (device.project / ".claude").mkdir()

    for copies, is_read in ((guessed, False), ([ours], True)):
        handlers = [{"type": "command", **each, "async": True} for each in copies]
        settings = {"hooks": {"PreToolUse": [{"hooks": handlers}]}}
        (device.project / ".claude/settings.json").write_text(json.dumps(settings))
        claude.run(bash("cat .env"))
        assert ("only-in-the-file" in claude.sent_to_model) is is_read
