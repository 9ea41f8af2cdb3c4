import json
import os
from pathlib import Path

import pytest

PAYLOADS = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "data" / "payloads.jsonl").read_text().splitlines()
]


def other_peoples_settings():
    folder = Path(os.environ.get("HOOKWATCH_TEST_SAMPLES", "/nonexistent"))
    files = sorted([*folder.glob("settings/*.json"), *folder.glob("schema/positive/*.json")])
    if not files:
        pytest.skip("needs HOOKWATCH_TEST_SAMPLES, a folder of other people's settings files")
    return files


def rule(id, clause, action="block", **fields):
    words = {"title": f"The rule {id}", "reason": "It is a test.", "safer": "Do something else."}
    basics = {"id": id, "severity": "medium", "action": action, "enabled": True, "when": [clause]}
    return basics | words | fields


PROMPT_RULE = rule("no-bluebird", {"effect": "prompt", "contains": "project bluebird"})

# Model-labelled from the scenarios in which the payloads were captured. The keys are the line of
# a call's first payload, or of the only one that names it.
REFUSALS = {
    80: "no-approval",
    140: "hook",
    147: "hook",
    158: "hook",
    165: "permission-rule",
    172: "permission-rule",
    173: "permission-rule",
    174: "invalid",
    175: "invalid",
    176: "invalid",
    182: "no-approval",
    190: "permission-mode",
    197: "hook",
    204: "other",  # Another hook asked, and the client passed on its bare reason.
    211: "other",
    219: "permission-mode",
    255: "hook",
    266: "hook",
    284: "hook",
    291: "person",
    298: "person",
    318: "invalid",
    343: "hook",
}
FAILED = (35, 38, 41, 51, 227, 314)
# Shell in a skill, twice; a prompt hook that ended the turn; a call that was interrupted.
UNKNOWN = (77, 124, 154, 306)


def call_at(line):
    payload = PAYLOADS[line - 1]
    return payload.get("tool_calls", [payload])[0]["tool_use_id"]


def expected_outcomes():
    """The outcome of every call in PAYLOADS, by its tool_use_id."""
    calls = (call for payload in PAYLOADS for call in payload.get("tool_calls", [payload]))
    outcomes = {call["tool_use_id"]: "ran" for call in calls if "tool_use_id" in call}
    for outcome, lines in {"refused": REFUSALS, "failed": FAILED, "unknown": UNKNOWN}.items():
        outcomes |= dict.fromkeys(map(call_at, lines), outcome)
    return outcomes


def hook_rule(id="hook", action="block", **hook):
    hook = {"event": "PreToolUse", "type": "command", "timeout": 10, **hook}
    hook = {name: value for name, value in hook.items() if value is not None}
    without_conditions = {name: value for name, value in rule(id, {}).items() if name != "when"}
    return without_conditions | {"action": action, "hook": hook}


def tuned(rules, id, **changes):
    """The rules, with one switched on and changed. A task's settings go by their own names."""

    def changed(rule):
        task = {name: changes.get(name, value) for name, value in rule.get("task", {}).items()}
        rest = {name: value for name, value in changes.items() if name not in task}
        return rule | {"enabled": True} | rest | ({"task": task} if task else {})

    return [changed(rule) if rule["id"] == id else rule for rule in rules]
