"""Managed settings that switch our hooks off. They are only ever written under `tmp_path`."""

import json
import plistlib

import pytest

from collector.agents.claude import local
from collector.agents.claude.settings.doctor import Doctor
from collector.device.health import checks
from tests.support.device import Device

ONLY_MANAGED, OFF = {"allowManagedHooksOnly": True}, {"disableAllHooks": True}
MAIN, LATER = "managed-settings.json", "managed-settings.d/50-it.json"


@pytest.fixture(scope="module")
def enrolled(server, tmp_path_factory):
    with Device(tmp_path_factory.mktemp("home")) as device:
        yield device.enroll(server)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "claude-code/managed-settings.d").mkdir(parents=True)
    monkeypatch.setattr(local, "MANAGED_FOLDER", str(folder.parent))
    monkeypatch.setattr(local, "MDM_FOLDER", str(folder.parent))
    return folder.parent


def switched_off(device):
    return [text for text, kind in checks.check(device.state).items() if kind == "hooks-disabled"]


@pytest.mark.parametrize(
    ("files", "culprit"),
    [
        ({MAIN: ONLY_MANAGED}, MAIN),
        ({LATER: ONLY_MANAGED}, LATER),
        ({MAIN: OFF, LATER: {"model": "opus"}}, MAIN),
        ({MAIN: {"disableAllHooks": False}, LATER: OFF}, LATER),
        ({MAIN: {"strictPluginOnlyCustomization": ["hooks"]}}, MAIN),
        ({LATER: {"env": {"CLAUDE_CODE_SIMPLE": "1"}}}, LATER),
        ({local.MDM_FILE: ONLY_MANAGED}, local.MDM_FILE),
        ({MAIN: ONLY_MANAGED, LATER: {"allowManagedHooksOnly": False}}, ""),
        ({MAIN: {"strictPluginOnlyCustomization": ["mcp"]}}, ""),
        ({"managed-settings.d/.hidden.json": OFF}, ""),
    ],
)
def test_a_managed_setting_that_switches_our_hooks_off_is_named(enrolled, folder, files, culprit):
    before = checks.signature(enrolled.state)
    for name, content in files.items():
        data = plistlib.dumps(content) if name.endswith(".plist") else json.dumps(content).encode()
        (folder / name).write_bytes(data)

    found = switched_off(enrolled)

    assert [str(folder / culprit) in text for text in found] == [True] * bool(culprit)
    if culprit in (MAIN, LATER):
        assert checks.signature(enrolled.state) != before


def test_managed_hooks_of_ours_survive_only_the_milder_setting(device, folder):
    device.run("install", "--scope", "managed", "--folder", folder)
    (folder / MAIN).write_text(json.dumps(ONLY_MANAGED))
    assert switched_off(device) == []

    (folder / LATER).write_text(json.dumps(OFF))
    assert switched_off(device) == [f'"disableAllHooks" in {folder / LATER} turns every hook off.']
    assert str(folder / LATER) in device.run("status", check=False).stdout

    device.run("uninstall", "--scope", "user")
    (cached := device.home / ".claude/remote-settings.json").write_text('{"model": "opus"}')
    doubts = checks.unverified(device.state, Doctor("", device.state.root))
    assert any(f"from {cached} instead of ours" in each for each in doubts)


def test_a_file_that_the_client_ignores_cannot_switch_the_hooks_back_on(enrolled, tmp_path):
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/settings.json").write_text(json.dumps(OFF))
    (tmp_path / ".claude/settings.local.json").write_text('{"disableAllHooks": false, "model": 7}')
    assert checks.off_switch(enrolled.state, tmp_path, enrolled.settings_file.parent)
