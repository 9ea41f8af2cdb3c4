"""Whatever the editor accepts, the real client loads, and uninstalling takes out again."""

import codecs
import json
import subprocess
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from collector.agents.claude.rules.hook_rules import FIELDS
from collector.agents.claude.settings import merging
from collector.agents.claude.settings.compiler import compile_entries
from collector.agents.claude.settings.files import faults, parse
from collector.agents.installation import Installation
from collector.device.state import State
from collector.device.updates.settings_file import SettingsFile
from tests.support.policies import accepted_policies
from tests.support.samples import other_peoples_settings

HERE = Installation("/usr/bin/python3", "/home/dev/.hookwatch", "key")
QUICK = settings(max_examples=30, suppress_health_check=list(HealthCheck))


@pytest.fixture
def validate(claude, machine):
    plugin = machine.home / "plugin"
    for folder in (".claude-plugin", "hooks"):
        (plugin / folder).mkdir(parents=True)
    about = {
        "name": "test",
        "version": "1.0.0",
        "description": "A test.",
        "author": {"name": "Test"},
    }
    (plugin / ".claude-plugin/plugin.json").write_text(json.dumps(about))

    def validate(hooks):
        (plugin / "hooks/hooks.json").write_text(json.dumps({"hooks": hooks}))
        command = claude.network.wrap(claude.binary, "plugin", "validate", "--strict", plugin)
        done = subprocess.run(command, env=claude.env, cwd=plugin, capture_output=True, text=True)
        return done.stdout if done.returncode else ""

    return validate


def test_any_accepted_policy_compiles_to_hooks_that_the_client_accepts(validate):
    assert "Invalid URL" in validate({"Stop": [{"hooks": [{"type": "http", "url": "nowhere"}]}]})
    tried = Counter()

    @QUICK
    @given(accepted_policies())
    def accepts(policy):
        tried.update(rule["hook"]["type"] for rule in policy["rules"] if "hook" in rule)
        entries = compile_entries(policy, HERE)
        assert validate(entries.hooks) == ""
        assert list(faults(merging.with_ours({}, *entries))) == []

    accepts()
    assert min(tried[kind] for kind in FIELDS) >= 10


THEIR_HOOK = {"hooks": [{"type": "prompt", "prompt": "Refuse it.", "statusMessage": "Hookwatch"}]}
THEIRS = st.fixed_dictionaries(
    {},
    optional={
        "permissions": st.fixed_dictionaries(
            {},
            optional={
                "deny": st.lists(st.sampled_from(["Bash(make deploy *)", "Read(./.env)", "Agent"])),
                "allow": st.just(["Bash"]),
            },
        ),
        "hooks": st.dictionaries(st.sampled_from(["Stop", "Other"]), st.lists(st.just(THEIR_HOOK))),
        "env": st.dictionaries(st.text(max_size=3), st.text(max_size=3), max_size=2),
    },
)
FILES = st.builds(
    lambda content, indent, ending, mark: (
        mark + json.dumps(content, indent=indent).replace("\n", ending).encode()
    ),
    THEIRS,
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([b"", codecs.BOM_UTF8]),
)


def test_enrolling_and_uninstalling_preserves_any_settings_file(tmp_path):
    state = State(tmp_path / ".hookwatch")
    state.create()
    file = SettingsFile(tmp_path / "settings.json", state)
    samples = st.sampled_from([path.read_bytes() for path in other_peoples_settings()])

    @settings(QUICK, max_examples=150)
    @given(FILES | samples, st.lists(accepted_policies(size=3), min_size=1, max_size=3))
    def preserves(data, policies):
        file.path.write_bytes(data)
        for policy in policies:
            entries = compile_entries(policy, HERE)
            file.install(*entries)
            assert merging.holds_ours(parse(file.path.read_bytes()), *entries)
            assert not file.install(*entries)
        file.uninstall()
        assert file.path.read_bytes() == data

    preserves()


def test_uninstalling_keeps_what_they_added_meanwhile():
    ours = merging.with_ours({"permissions": {"deny": ["Agent"]}}, {}, ["Agent", "WebSearch"])
    ours["permissions"]["deny"].append("Skill")
    assert merging.without_ours(ours) == {"permissions": {"deny": ["Agent", "Skill"]}}
