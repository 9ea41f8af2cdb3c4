import random
from itertools import permutations

import pytest
from django.core.management import call_command

from dashboard.activity import rebuilding
from dashboard.activity.marks import mark_actions
from dashboard.activity.models import Action, Session, Tally, Turn, Words
from dashboard.activity.tallies import COUNTS
from dashboard.compliance.integrity import derived
from dashboard.devices.people import set_team
from dashboard.server.bootstrap import prepare
from dashboard.trail.models import Cursor
from tests.support.fleet import TIME, Laptop, call, event
from tests.support.samples import PAYLOADS, REFUSALS, call_at, expected_outcomes

GUARDED = ("PreToolUse", "PreSkillShellCommand")
CAPTURED = [event(p, "allowed" if p["hook_event_name"] in GUARDED else None) for p in PAYLOADS]


def batch(command, response):
    reported = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
    calls = [{**reported, "tool_response": response}]
    return event({"hook_event_name": "PostToolBatch", "tool_calls": calls})


def turn_event(name, **fields):
    return event({"hook_event_name": name, **fields})


def dialog(command):
    return turn_event("PermissionRequest", tool_name="Bash", tool_input={"command": command})


STOP = turn_event("Stop")
ESCAPE = turn_event("Interrupt", reason="permission_denied")
OURS = "PreToolUse:Bash hook error: Hookwatch blocked this call."


@pytest.mark.parametrize("seed", range(4))
def test_captured_payloads_give_the_same_actions_in_any_order_and_batching(laptop, seed):
    chance, events = random.Random(seed), list(CAPTURED)
    chance.shuffle(events)
    while events:
        size = chance.choice([1, 3, 40])
        laptop.store(*events[:size])
        del events[:size]

    found = {}
    for action in Action.objects.filter(kind="tool"):
        entry = action.entries.first()
        body, place = entry.read_body(), entry.read_header().action.index(action.key)
        found[body.get("tool_calls", [body])[place]["tool_use_id"]] = action
    assert {id: action.outcome for id, action in found.items()} == expected_outcomes()
    assert {line: found[call_at(line)].refused_by for line in REFUSALS} == REFUSALS
    assert Action.objects.count() == len(found) + 1
    assert Action.objects.get(kind="stop").refused_by == "hook"
    changed = Action.objects.exclude(rewritten="").get()
    assert (changed.summary, changed.rewritten) == ("touch orig", "touch canary")
    assert found[call_at(172)].verdict == ""  # A deny rule came before the guard.


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([call("x", verdict="blocked")], ("blocked", "unknown", "")),
        ([call("x", verdict="blocked"), batch("x", OURS)], ("blocked", "refused", "hookwatch")),
        ([call("x", verdict="blocked"), call("x", "PostToolUse")], ("blocked", "ran", "")),
        ([call("x", verdict="asked"), call("x", "PostToolUse")], ("asked", "ran", "")),
        ([call("x"), call("x", "PostToolUse"), batch("x", OURS)], ("allowed", "ran", "")),
        ([call("x"), batch("x", "output")], ("allowed", "unknown", "")),
        ([call("x"), batch("x", "output"), STOP], ("allowed", "refused", "other")),
        ([call("x"), batch("x", "output"), STOP, call("x", "PostToolUse")], ("allowed", "ran", "")),
        ([call("x", verdict="blocked"), STOP], ("blocked", "refused", "hookwatch")),
        ([call("x", verdict="blocked"), STOP, call("x", "PostToolUse")], ("blocked", "ran", "")),
        ([call("x", verdict="asked"), STOP], ("asked", "unknown", "")),
        ([call("x"), STOP], ("allowed", "unknown", "")),
        ([call("x"), dialog("x"), ESCAPE], ("allowed", "refused", "person")),
        ([call("x"), dialog("another call"), ESCAPE], ("allowed", "unknown", "")),
        ([call("x"), call("x", verdict="flagged")], ("flagged", "unknown", "")),
    ],
)
def test_verdict_and_outcome_are_separate_facts_in_every_order(trail, events, expected):
    for number, order in enumerate(permutations(events)):
        laptop = Laptop(name=f"laptop-{number}")
        for one in order:
            laptop.store(one)
        action = Action.objects.get(device=f"laptop-{number}")
        assert (action.verdict, action.outcome, action.refused_by) == expected


# Captured sessions with no PostToolBatch: a prompt hook ends the turn, and then the person does.
@pytest.mark.parametrize(
    "lines", [(154, 155), (306, 307), (306, 308), (291, 294), (291, 295)], ids=str
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_block_is_refused_once_its_turn_has_ended(laptop, lines, order):
    blocked, end = (PAYLOADS[line - 1] for line in lines)
    for each in [event(blocked, "blocked"), event(end, time=TIME + 5000)][::order]:
        laptop.store(each)

    assert Action.objects.values_list("outcome", "refused_by").get() == ("refused", "hookwatch")
    call_command("rebuild")
    assert Action.objects.get().outcome == "refused"
    derived.check_actions(lambda _: None)


def test_the_next_prompt_settles_only_the_blocks_before_it(laptop):
    def prompt(turn, second):
        payload = {"hook_event_name": "UserPromptSubmit", "prompt_id": turn}
        return event(payload, time=TIME + 1000 * second)

    laptop.store(prompt("one", 0), call("first", verdict="blocked", time=TIME + 1, prompt_id="one"))
    laptop.store(call("second", verdict="blocked", time=TIME + 9000, prompt_id="two"))
    assert {action.outcome for action in Action.objects.all()} == {"unknown"}

    laptop.store(prompt("two", 5))

    outcomes = dict(Action.objects.values_list("summary", "outcome"))
    assert outcomes == {"first": "refused", "second": "unknown"}


def test_a_row_says_what_each_tool_was_given(laptop):
    project = "/home/dev/project"
    calls = [
        ("Grep", {"pattern": "bye", "path": f"{project}/src"}, "bye in src"),
        ("Grep", {"pattern": "key", "path": "/etc", "glob": "*.conf"}, "key in /etc (*.conf)"),
        ("Grep", {"pattern": "for x in y", "glob": "*.py"}, "for x in y in *.py"),
        ("Grep", {"pattern": "all", "path": project}, "all in ."),
        ("Glob", {"pattern": "**/*.py"}, "**/*.py"),
        ("Glob", {"pattern": "id_*", "path": "/home/dev/.ssh"}, "id_* in /home/dev/.ssh"),
        ("MultiEdit", {"file_path": f"{project}/a.py"}, "a.py"),
        ("NotebookEdit", {"notebook_path": f"{project}/n.ipynb", "cell_id": "c1"}, "n.ipynb"),
        ("WebSearch", {"query": "django"}, "django"),
        ("Agent", {"name": "scout", "subagent_type": "Explore"}, "Explore"),
        ("TaskUpdate", {"taskId": "1", "status": "completed"}, "Task 1: completed"),
        ("TaskStop", {"task_id": "b7"}, "b7"),
        ("EnterWorktree", {"name": "wt1"}, "wt1"),
        ("ExitWorktree", {"action": "remove", "discard_changes": True}, "remove"),
        ("ReadMcpResourceTool", {"server": "notes", "uri": "note://1"}, "note://1"),
        ("mcp__files__read", {"paths": ["/a", "/b c"]}, "/a '/b c'"),
        ("mcp__shell__run", {"cmd": ["rm", "-r", "x"], "cwd": "/tmp"}, "rm -r x"),
        ("mcp__db__run", {"statement": "SELECT 1"}, "SELECT 1"),
        ("mcp__notes__echo", {"text": "private"}, ""),
    ]
    laptop.store(
        *(
            call("", id=str(number), tool_name=tool, tool_input=given)
            for number, (tool, given, _) in enumerate(calls)
        )
    )
    shown = [action.short_summary for action in Action.objects.order_by("id")]
    assert shown == [summary for _, _, summary in calls]


def test_only_a_prompt_that_matched_a_rule_is_an_action(laptop):
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "private"}
    laptop.store(event(prompt), event(prompt, "allowed"), event(prompt, "blocked", "codename"))

    action = Action.objects.get()
    assert (action.tool, action.summary, action.rule) == ("Prompt", "the part", "codename")
    assert (action.outcome, action.refused_by) == ("refused", "hookwatch")


def test_one_device_cannot_change_anothers_action(laptop):
    laptop.store(call("x", verdict="blocked"))
    Laptop("other@test.example").store(call("x", "PostToolUse"))

    assert Action.objects.get(person="dev@test.example").outcome == "unknown"


def test_actions_can_be_rebuilt_from_the_trail_alone(laptop):
    for start in range(0, len(CAPTURED), 7):
        laptop.store(*CAPTURED[start : start + 7])

    mark_actions([Action.objects.first().key], "false", actor="test")

    def snapshot():
        rows = [{**row, "changed_seq": None} for row in Action.objects.values()]
        tallies = Tally.objects.filter(total__gt=0).order_by("pk").values("pk", *COUNTS)
        others = (model.objects.order_by("pk").values() for model in (Words, Turn, Session))
        return rows, list(tallies), *map(list, others)

    before = snapshot()
    Action.objects.update(summary="changed")
    Tally.objects.update(total=7)
    call_command("rebuild")
    assert snapshot() == before
    assert all(before)


def test_rows_of_an_older_derivation_are_rebuilt_at_the_next_start(laptop):
    laptop.store(call("ls"))
    Action.objects.update(mode="stale")
    prepare()
    assert Action.objects.get().mode == "stale"

    Cursor.objects.update(version=0)
    prepare()
    assert rebuilding.is_running()
    rebuilding.run()
    assert Action.objects.get().mode == ""


def test_a_new_filters_values_are_counted_at_the_next_start(laptop):
    laptop.store(call("ls"))
    Tally.objects.filter(facet="tool").delete()
    prepare()
    rebuilding.settle()
    assert Tally.objects.get(facet="tool", value="Bash").total == 1


def test_a_captured_prompt_is_an_action_that_ran_once_it_is_answered(laptop):
    laptop.store(event({"hook_event_name": "UserPromptSubmit"}, "allowed") | {"prompt": "Fix it"})
    assert Action.objects.values_list("summary", "outcome").get() == ("Fix it", "unknown")
    laptop.store(STOP)
    assert Action.objects.get().outcome == "ran"


def test_an_action_keeps_the_team_that_its_person_had(laptop):
    set_team(laptop.device.person, "Before", actor="test")
    laptop.store(call("ls"))
    set_team(laptop.device.person, "After", actor="test")
    laptop.store(call("ls", "PostToolUse"), call("pwd"))
    assert list(Action.objects.values_list("team", flat=True)) == ["After", "Before"]


def ruling(on, tool_use_id=None, **facts):
    found = {"event": on, "type": "prompt", "rule": "judge", "reason": "Why.", "id": on, **facts}
    call = {"tool_use_id": tool_use_id} if tool_use_id else {}
    return {"session_id": "session", **call, "hookwatch": {"ruling": found}}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("on", "others", "fate"),
    [
        ("PreToolUse", [call("ls")], ("refused", "judgement")),
        ("PostToolUse", [call("ls"), call("ls", "PostToolUse")], ("ran", "")),
    ],
)
def test_a_ruling_joins_its_call_whenever_it_arrives(laptop, on, others, fate, order):
    for each in [*others, ruling(on, "ls")][::order]:
        laptop.store(each)
    action = Action.objects.get()
    assert (action.summary, action.verdict, action.rule) == ("ls", "allowed", "judge")
    assert (action.remark, action.outcome, action.refused_by) == ("Why.", *fate)


def test_a_ruling_of_any_shape_is_stored(laptop):
    laptop.store(ruling("Stop", rule=[1], reason=None, type={}), ruling(None))
    assert [action.outcome for action in Action.objects.all()] == ["refused", "refused"]
