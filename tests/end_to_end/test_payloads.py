"""Every payload that was captured from the real client, through the hooks and into the trail."""

import csv
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.device import decision
from tests.support.samples import PAYLOADS, REFUSALS, expected_outcomes

UNSAFE = {"WorktreeCreate", "WorktreeRemove", "MessageDisplay"}


@pytest.mark.parametrize("seed", [None, 1], ids=["in order", "shuffled"])
def test_they_give_the_right_actions(server, device, tmp_path, seed):
    payloads = list(PAYLOADS)
    if seed:
        random.Random(seed).shuffle(payloads)
    hooked = device.settings["hooks"]
    assert {payload["hook_event_name"] for payload in payloads} - hooked.keys() == UNSAFE

    def fire(payload):
        name = payload["hook_event_name"]
        return device.fire(payload, name if name in hooked else "Notification")

    with ThreadPoolExecutor(4 if seed else 1) as pool:
        answers = list(pool.map(fire, payloads))
    device.run("sync")

    assert {(done.returncode, done.stderr) for done in answers} == {(0, b"")}
    # Only one of them would lose anything: it discards a work tree's changes.
    spoken = [(p, done) for p, done in zip(payloads, answers, strict=True) if done.stdout]
    assert [(p["tool_name"], decision(done)) for p, done in spoken] == [("ExitWorktree", "ask")]
    events = server.events()
    names = Counter(entry["event"]["hook_event_name"] for entry in events)
    assert names == Counter(payload["hook_event_name"] for payload in PAYLOADS)

    outcomes = {}
    for entry in events:
        calls = entry["event"].get("tool_calls", [entry["event"]])
        for call, action in zip(calls, entry["action"], strict=False):
            outcomes[call.get("tool_use_id", "a refused stop")] = entry["outcomes"][action]
    assert outcomes == {**expected_outcomes(), "a refused stop": "refused"}

    server.run("export", "--format=csv", "--outcome=refused", "--output", tmp_path / "refused.csv")
    with open(tmp_path / "refused.csv", encoding="utf-8-sig") as file:
        refusers = Counter(row["refused_by"] for row in csv.DictReader(file))
    assert refusers == Counter([*REFUSALS.values(), "hook"])
