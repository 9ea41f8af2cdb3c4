import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.agents.claude.settings.compiler import compile_hooks, handler_for
from collector.agents.claude.settings.files import SettingsError, faults, parse, serialise
from collector.agents.claude.settings.merging import is_ours, our_hooks, with_ours, without_ours
from collector.agents.installation import Installation
from tests.support.samples import other_peoples_settings

POLICY = {"rules": [], "on_failure": "block"}
HERE = Installation("/usr/bin/python3", "/home/ada/.hookwatch", "key")
OURS = compile_hooks(POLICY, HERE)
THEIRS = {"type": "command", "command": "true"}

TEXT = st.text('a"\\\n\u2028é😀', max_size=4) | st.just("\ud800")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
HANDLERS = st.just(THEIRS) | st.fixed_dictionaries({"args": VALUES}) | VALUES
GROUPS = st.fixed_dictionaries(
    {"hooks": st.lists(HANDLERS, max_size=2)}, optional={"matcher": TEXT}
)
HOOKS = st.dictionaries(
    st.sampled_from(["PreToolUse", "Stop", "WorktreeCreate", "Unknown"]),
    st.lists(GROUPS | VALUES, min_size=1, max_size=2),
    min_size=1,
)
SETTINGS = st.fixed_dictionaries({}, optional={"env": VALUES, "hooks": HOOKS, "model": VALUES})


def installed(data, ours=OURS):
    return serialise(with_ours(parse(data), ours), like=data)


def assert_merges_cleanly(data):
    before, merged = parse(data), installed(data)
    after = parse(merged)
    assert our_hooks(after) == OURS
    assert after | {"hooks": None} == before | {"hooks": None}
    for event, groups in before.get("hooks", {}).items():
        assert after["hooks"][event] == (groups + OURS[event] if event in OURS else groups)
    assert list(faults(after)) == list(faults(before))
    assert installed(merged) == merged
    assert json.dumps(without_ours(after)) == json.dumps(before)  # In the same order, too.


@given(SETTINGS, st.sampled_from([None, 2, "\t"]))
def test_it_adds_our_hooks_once_and_takes_them_out_without_a_trace(settings, indent):
    assert_merges_cleanly(json.dumps(settings, indent=indent).encode())


def test_it_does_the_same_with_other_peoples_files():
    for path in other_peoples_settings():
        assert_merges_cleanly(path.read_bytes())


def test_it_finds_no_fault_in_other_peoples_valid_files():
    valid = [path for path in other_peoples_settings() if path.parent.name == "positive"]
    assert valid
    assert [fault for path in valid for fault in faults(parse(path.read_bytes()))] == []


def test_it_leaves_the_settings_that_it_is_given_unchanged():
    settings = with_ours({"hooks": {"Stop": [{"hooks": [THEIRS]}]}}, OURS)
    before = copy.deepcopy(settings)
    assert with_ours(settings, {}) == without_ours(settings) != before
    assert settings == before


def test_it_replaces_entries_that_were_copied_from_another_machine():
    elsewhere = compile_hooks(POLICY, Installation("/opt/python", "/Users/ada/.hookwatch", "old"))
    assert installed(installed(b"", elsewhere)) == installed(b"")


def test_it_keeps_their_handler_in_a_group_of_ours():
    settings = {
        "hooks": {"Stop": [{"matcher": "a", "hooks": [handler_for(HERE, "collect"), THEIRS]}]}
    }
    assert without_ours(settings) == {"hooks": {"Stop": [{"matcher": "a", "hooks": [THEIRS]}]}}


def test_it_drops_an_empty_list_of_theirs_only_if_we_added_to_it():
    settings = {"hooks": {"Stop": [], "WorktreeCreate": []}}
    assert without_ours(settings) == settings
    assert without_ours(with_ours(settings, OURS)) == {"hooks": {"WorktreeCreate": []}}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-I", "-S", HERE.launcher, "a-later-role"], True),
        ([HERE.launcher, "guard"], True),
        ([HERE.launcher], False),
        ([HERE.launcher, "/backups"], False),
        (["-I", "-S", "/my-hookwatch-hook.py", "guard"], False),
    ],
)
def test_it_owns_only_handlers_that_start_the_launcher(arguments, expected):
    assert is_ours(THEIRS | {"args": arguments}) is expected


@pytest.mark.parametrize(
    "data",
    [
        '{\n  "a": "é\\ud800"\n}\n'.encode(),
        b'{\n\t"a": [\n\t\t1\n\t]\n}\n',
        b'{\r\n    "a": "\\n"\r\n}\r\n',
        b'\xef\xbb\xbf{\n  "a": 1\n}\n',
    ],
)
def test_it_writes_in_the_style_of_the_file(data):
    assert serialise(without_ours(parse(installed(data))), like=installed(data)) == data


@pytest.mark.parametrize("data", [b"", b" \n", b"\xef\xbb\xbf"])
def test_it_reads_an_empty_file_as_no_settings(data):
    assert parse(data) == {}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n"a": 1,\n}', "not valid JSON at line"),
        (b"// mine\n{}", "line 1, column 1"),
        (b'{"a": NaN}', "NaN is not a JSON value"),
        (b'{"a": 1e999}', "too large"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="deep"),
        ("{}".encode("utf-16"), "UTF-8"),
        (b"[]", "JSON object"),
        (b'{"hooks": []}', '"hooks" is not an object'),
        (b'{"hooks": {"Stop": {}}}', '"hooks.Stop" is not a list'),
    ],
)
def test_it_refuses_a_file_that_it_cannot_merge_into(data, cause):
    with pytest.raises(SettingsError, match=cause):
        installed(data)


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"model": 1}, "model is not text"),
        ({"cleanupPeriodDays": True}, "cleanupPeriodDays is not a number"),
        ({"permissions": []}, "permissions is not an object"),
        ({"permissions": {"allow": "Bash"}}, "permissions.allow is not a list"),
        ({"hooks": {"PreToolUse": {}}}, "hooks.PreToolUse is not a list"),
        ({"hooks": {"PreToolUse": [THEIRS]}}, 'hooks.PreToolUse[0] has no "hooks" list'),
        (
            {"hooks": {"PreToolUse": [{"matcher": 1, "hooks": []}]}},
            "hooks.PreToolUse[0].matcher is not text",
        ),
    ],
)
def test_it_names_a_fault_that_makes_the_client_ignore_the_file(settings, fault):
    assert list(faults(settings)) == [fault]


@pytest.mark.parametrize(
    ("handler", "fault"),
    [
        ("true", ' has no "type" that Claude Code knows'),
        ({"type": ["command"]}, ' has no "type" that Claude Code knows'),
        ({"type": "prompt"}, ' has no "prompt"'),
        (THEIRS | {"args": [1]}, ".args is not a list of text"),
        (THEIRS | {"async": "yes"}, ".async is not true or false"),
        *(
            (THEIRS | {"timeout": bad}, ".timeout is not a number above 0")
            for bad in ("5", True, 0)
        ),
    ],
)
def test_it_minds_an_invalid_handler_only_where_the_client_does(handler, fault):
    settings = {"hooks": {event: [{"hooks": [handler]}] for event in ("Stop", "PermissionRequest")}}
    assert list(faults(settings)) == [f"hooks.PermissionRequest[0].hooks[0]{fault}"]
