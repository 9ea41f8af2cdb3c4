import json
import random
import shlex
import string
from functools import reduce
from pathlib import Path

import pytest

from collector.agents.claude.capture import EVENT, TOOL_INPUT
from collector.redaction.capture import capture
from collector.redaction.trimming import MAX_EVENT_BYTES

PAYLOADS = Path(__file__).parents[2] / "data" / "payloads.jsonl"
CONTEXT = {"time": 1, "project": "/home/dev/project", "size": 2}
SECRET = "".join(random.Random(1).choices(string.ascii_uppercase + string.digits, k=36))
TOKEN = "ghp_" + SECRET
MATCH = {"rule": "r", "title": "T", "reason": "R", "severity": "high", "action": "block"}
DEEP = reduce(lambda inner, _: [{"a": inner}], range(5000), None)


def bash(command, event="PreToolUse", **more):
    call = {"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": command}}
    return {"hook_event_name": event, **call, **more}


def decided(effects=(), excerpts=(), **more):
    matches = [{**MATCH, "excerpt": excerpt} for excerpt in excerpts]
    decision = {"verdict": "blocked", "policy": 3, "matches": matches, "effects": list(effects)}
    return {**CONTEXT, "decision": decision | more}


def wire(event):
    text = json.dumps(event, separators=(",", ":"), allow_nan=False)
    assert len(text) <= MAX_EVENT_BYTES
    return text


def holds_part_of_the_secret(event):
    text = wire(event)
    return any(SECRET[at : at + 4] in text for at in range(len(SECRET) - 3))


def test_it_keeps_the_shape_of_real_payloads_and_withholds_only_content():
    withheld = set()
    for payload in map(json.loads, PAYLOADS.read_text().splitlines()):
        event = capture(payload, CONTEXT)
        assert event.pop("hookwatch") == CONTEXT
        assert event.keys() == payload.keys()
        for before, after in [
            (payload, event),
            (payload.get("tool_input"), event.get("tool_input")),
        ]:
            withheld |= {name for name in before or {} if before[name] != after[name]}
    assert withheld == {
        *("prompt", "command_args", "custom_instructions", "args", "text", "content"),
        *("last_assistant_message", "delta", "compact_summary", "message", "requested_schema"),
        *("description", "subject", "task_subject", "task_description"),
        *("old_string", "new_string", "new_source", "tool_response", "error", "command"),
        *("background_tasks", "session_crons", "permission_suggestions"),
        *("tool_input", "tool_calls"),
    }


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ({"hook_event_name": "New", "x": "é"}, {"hook_event_name": "New", "x": {"withheld": 2}}),
        ({"x": {"a": [1, None]}, "y": 42}, {"x": {"withheld": 14}, "y": {"withheld": 2}}),
        ({"cwd": ["a"]}, {"cwd": {"withheld": 5}}),
        ({"duration_ms": "text"}, {"duration_ms": {"withheld": 4}}),
        ({"duration_ms": float("nan")}, {"duration_ms": {"withheld": 3}}),
        ({"cwd": "a\0\ud800"}, {"cwd": "a\0\ud800"}),
        ({"error": "Exit code 2\noutput"}, {"error": "Exit code 2"}),
        ({TOKEN: ""}, {"[redacted:github-token]": {"withheld": 0}}),
        ({"hookwatch": {"decision": {"verdict": "allowed"}}}, {}),
        ({"tool_calls": [{"refusal": {"by": "person"}}, 7]}, {"tool_calls": [{}, {"withheld": 1}]}),
    ],
)
def test_it_passes_fields_by_name_and_type(payload, expected):
    assert capture(payload, CONTEXT) == {**expected, "hookwatch": CONTEXT}


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("path", "/etc/hosts", "/etc/hosts"),
        ("query", "-- all\n DROP TABLE a", "-- all\n DROP TABLE a"),
        ("query", "my diagnosis", {"withheld": 12}),
        ("name", "Ada", {"withheld": 3}),
        ("command", ["tool", "--token", "abc"], ["tool", "--token", "[redacted:token]"]),
    ],
)
def test_it_passes_only_an_mcp_tools_unmistakable_arguments(name, value, expected):
    event = capture({"tool_name": "mcp__a__b", "tool_input": {name: value}}, CONTEXT)
    assert event["tool_input"] == {name: expected}


def test_it_records_a_refusal_and_withholds_the_response():
    response = f"Hookwatch blocked {SECRET[5:20]} " + "because " * 100
    call = bash(f"echo {TOKEN}", tool_response=response)
    (entry,) = capture({"tool_calls": [call]}, CONTEXT)["tool_calls"]
    assert entry["tool_response"] == {"withheld": len(response)}
    assert entry["refusal"]["by"] == "hookwatch"
    assert entry["refusal"]["reason"].startswith("Hookwatch blocked [redacted:github-token] be")
    assert len(entry["refusal"]["reason"]) <= 500


@pytest.mark.parametrize("excerpt", [SECRET[3:10], f"x\nReason: {SECRET[:6]}", TOKEN[:20]])
def test_it_leaves_the_excerpt_out_of_our_own_refusal(excerpt):
    opening = 'Hookwatch blocked this call, under the rule "T" (r).'
    call = bash(f"echo {TOKEN}", tool_response=f"{opening}\nMatched: {excerpt}\nReason: R")
    event = capture({"tool_calls": [call]}, CONTEXT)
    assert event["tool_calls"][0]["refusal"] == {"by": "hookwatch", "reason": opening}
    assert not holds_part_of_the_secret(event)


def test_it_passes_a_decision_without_secrets_unchanged():
    context = decided([{"kind": "run", "program": "rm", "args": ["-r", "/"], "sure": True}], ["rm"])
    assert capture(bash("rm -r /"), context)["hookwatch"] == context


@pytest.mark.parametrize(
    "command",
    [
        f"tool --password {SECRET} --verbose",
        f"tool --password '{SECRET[:18]} {SECRET[18:]}'",
        f'tool --password "{SECRET[:5]}\\"{SECRET[5:10]}"',
        f"tool --password {SECRET[:5]}",
        f"mysql -p{SECRET[:5]} app",
        f"curl -u me:{SECRET} example.org",
    ],
)
def test_it_keeps_a_commands_secret_out_of_the_decision(command):
    program, *args = shlex.split(command)
    effects = [
        {"kind": "command", "text": command},
        {"kind": "run", "program": program, "args": args, "source": " ".join(args)},
    ]
    event = capture(bash(command), decided(effects, args, cause=f"cannot parse {args}"))
    assert not holds_part_of_the_secret(event)
    assert event["hookwatch"]["decision"]["effects"][0]["text"] == event["tool_input"]["command"]


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", f"psql postgres://app:{SECRET}@db.prod.example/shop -c 'drop table a'"),
        ("Bash", f"psql 'host=prod password={SECRET}'"),
        ("Bash", f"redis-cli -a {SECRET} -h prod flushall"),
        ("Bash", f"sqlplus scott/{SECRET}@prod"),
        ("Bash", f"kubectl --token {SECRET} delete ns shop"),
        ("Bash", f"curl https://ada:{SECRET}@host.example/"),
        ("Bash", f"python -c \"import psycopg2; psycopg2.connect(password='{SECRET}')\""),
        ("PowerShell", f"Invoke-Sqlcmd -ServerInstance prod -Password {SECRET}"),
        ("PowerShell", f"ConvertTo-SecureString -AsPlainText '{SECRET}'; rm a"),
        ("mcp__pg__query", {"sql": "drop table a", "connection": f"Host=db;Password={SECRET}"}),
        ("mcp__pg__query", {"params": {"sql": f"alter user ada password '{SECRET}'"}}),
        ("mcp__shell__run", {"script": f"login --password {SECRET}"}),
        ("Write", {"file_path": "a.sh", "content": SECRET}),
    ],
)
def test_no_effect_carries_a_secret_away(workspace, tool, given):
    given = {"command": given} if isinstance(given, str) else given
    decision = workspace.decide(given, tool)
    event = capture({"tool_name": tool, "tool_input": given}, {**CONTEXT, "decision": decision})
    assert any(effect["kind"] != "command" for effect in event["hookwatch"]["decision"]["effects"])
    assert not holds_part_of_the_secret(event)


def test_it_finds_a_secret_that_only_the_resolved_arguments_give_away():
    effect = {"kind": "run", "program": "mysql", "args": [f"-p{SECRET}"]}
    assert not holds_part_of_the_secret(capture({}, decided([effect])))


@pytest.mark.parametrize("length", [4, 7, 8, 20])
def test_it_redacts_any_excerpt_of_a_prompts_secret(length):
    prompt = f"please use {TOKEN} to deploy"
    excerpts = [prompt[at : at + length] for at in range(len(prompt))]
    event = capture({"prompt": prompt}, decided([{"kind": "prompt", "text": prompt}], excerpts))
    assert not holds_part_of_the_secret(event)
    assert event["hookwatch"]["decision"]["effects"][0]["text"] == {"withheld": len(prompt)}


def test_it_redacts_an_excerpt_whole_when_there_are_too_many_secrets_to_remember():
    payload = {"tool_input": {"content": f"ghp_{'a' * 60_000} {TOKEN}"}}
    assert not holds_part_of_the_secret(capture(payload, decided(excerpts=[SECRET[3:]])))


@pytest.mark.parametrize("padding", [" ", "é", "😀", "\0", f" {TOKEN} "])
def test_it_cuts_a_long_command_alike_in_every_event_and_keeps_both_ends(padding):
    command = f"echo {padding * (60_000 if len(padding) == 1 else 3000)}; reboot"
    before = capture(bash(command), decided([{"kind": "command", "text": command}], ["reboot"]))
    after = capture(bash(command, "PostToolUse", tool_response="x"), CONTEXT)
    assert before["tool_input"] == after["tool_input"]
    assert after["tool_input"]["command"].startswith("echo ")
    assert after["tool_input"]["command"].endswith("; reboot")
    assert before["hookwatch"]["trimmed"] is after["hookwatch"]["trimmed"] is True
    assert before["hookwatch"]["decision"]["matches"] == [{**MATCH, "excerpt": "reboot"}]
    assert not holds_part_of_the_secret(before)


def test_it_drops_effects_before_the_command_or_the_matches():
    effects = [{"kind": "delete", "path": f"/srv/{number}"} for number in range(5000)]
    event = capture(bash("rm " + "a " * 10_000), decided(effects, ["rm"] * 100))
    wire(event)
    assert len(event["tool_input"]["command"]) == 20_003
    assert len(event["hookwatch"]["decision"]["matches"]) == 100


@pytest.mark.parametrize(("calls", "every"), [(500, 1), (3000, 100)])
def test_it_keeps_every_refusal_of_a_huge_batch(calls, every):
    batch = [
        {
            "tool_name": "Bash",
            "tool_use_id": f"toolu_{number:032}",
            "tool_input": {"command": "x" * 300},
            "tool_response": "done" if number % every else "Hookwatch blocked " + "y" * 300,
        }
        for number in range(calls)
    ]
    event = json.loads(wire(capture({"tool_calls": batch}, CONTEXT)))
    refused = [call["tool_use_id"] for call in event["tool_calls"] if "refusal" in call]
    assert refused == [call["tool_use_id"] for call in batch[::every]]


def test_it_keeps_identifiers_among_thousands_of_unknown_fields():
    payload = {f"field{number}": number for number in range(10_000)} | bash("ls")
    event = json.loads(wire(capture(payload, CONTEXT)))
    assert event.items() >= bash("ls").items()
    assert event["hookwatch"]["trimmed"] is True


def test_it_fits_when_every_field_is_too_long():
    long = "😀" * 5000
    call = dict.fromkeys(EVENT, long) | {"tool_input": dict.fromkeys(TOOL_INPUT, long)}
    event = capture(call | {"tool_calls": [call] * 3}, decided(excerpts=[long] * 3))
    assert json.loads(wire(event))["hookwatch"]["decision"]["verdict"] == "blocked"


def test_it_makes_a_small_valid_event_of_any_json():
    rng = random.Random(1)
    names = [*EVENT, *TOOL_INPUT, "hookwatch", "withheld", "k" * 70_000]
    names += ["tool_input", "tool_calls", "tool_response"] * 20
    leaves = [None, True, 10**5000, float("inf"), float("nan"), "\0\udfff" * 9000, TOKEN, "", DEEP]

    def value(depth):
        shape = rng.choice([list, dict, None]) if depth else None
        if shape is list:
            return [value(depth - 1) for _ in range(rng.randrange(3))]
        return fields(depth - 1) if shape else rng.choices(leaves, [9] * 8 + [1])[0]

    def fields(depth):
        return {name: value(depth) for name in rng.choices(names, k=4)}

    for _ in range(100):
        assert not holds_part_of_the_secret(capture(fields(3), CONTEXT))
