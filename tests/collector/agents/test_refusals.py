import json
from pathlib import Path

import pytest

from collector.agents.claude.capture import refusal_of

PAYLOADS = Path(__file__).parents[2] / "data" / "payloads.jsonl"
HOOK = "PreToolUse:Bash hook error: "
OURS = "[/usr/bin/python3 -I -S /home/dev/.hookwatch/hookwatch-hook.py guard device-value]: "
FAILED = 'failed; blocking because onFailure is "block"'
BLOCKED = "Hookwatch blocked this.\nSafer: ask."


def read_refusal(response):
    return refusal_of({"tool_response": response})


def test_it_recognises_the_real_clients_refusals_and_nothing_else():
    found = {}
    for number, line in enumerate(PAYLOADS.read_text().splitlines(), start=1):
        for call in json.loads(line).get("tool_calls", []):
            if refusal := read_refusal(call["tool_response"]):
                by, _ = refusal
                found.setdefault(by, []).append(number)
    assert found == {
        "hook": [141, 148, 159, 198, 258, 267, 285, 344],
        "permission-rule": [166, 172, 173],
        "permission-mode": [191, 221],
        "no-approval": [82, 184],
        "person": [300],
        "invalid": [174, 175, 176, 318],
    }


@pytest.mark.parametrize(
    ("response", "by", "reason"),
    [
        (BLOCKED, "hookwatch", BLOCKED),
        ("Hookwatch asks: why?", "hookwatch", "Hookwatch asks: why?"),
        (HOOK + BLOCKED, "hookwatch", HOOK + BLOCKED),
        (HOOK + OURS + BLOCKED, "hookwatch", HOOK + BLOCKED),
        (HOOK + "[launcher device-value]: " + BLOCKED, "hookwatch", HOOK + BLOCKED),
        (HOOK + OURS + FAILED, "hookwatch", HOOK + FAILED),
        (HOOK + OURS[:-3], "hookwatch", HOOK.strip()),
        (HOOK + "[lint.sh]: " + FAILED, "hook", HOOK + "[lint.sh]: " + FAILED),
        (HOOK + "[lint.sh]: bad line\nfile contents", "hook", HOOK + "[lint.sh]: bad line"),
        (HOOK + "[a]: see hookwatch-hook.py", "hook", HOOK + "[a]: see hookwatch-hook.py"),
        ("<tool_use_error>No match.\nString: contents</tool_use_error>", "invalid", "No match."),
        (
            "The user doesn't want to proceed with this tool use. The user said:\nprivate",
            "person",
            "The user doesn't want to proceed with this tool use.",
        ),
    ],
)
def test_it_says_who_refused_and_quotes_nothing_private(response, by, reason):
    assert read_refusal(response) == (by, reason)


@pytest.mark.parametrize(
    "response",
    [
        None,
        "",
        [{"type": "text", "text": BLOCKED}],
        "log: " + BLOCKED,
        "1\t<tool_use_error>quoted</tool_use_error>",
        "This pull request needs approval. Ask a reviewer.",
        "Permission denied (publickey).",
        "Permission to use Bash with command ls has been denied.\nmore output",
    ],
)
def test_it_takes_ordinary_output_for_no_refusal(response):
    assert read_refusal(response) is None
