import json

import pytest

from collector.device.updates.settings_file import SettingsFile
from collector.device.updates.settings_sync import install_hooks


@pytest.fixture
def device(hooks):
    """Its settings are put back afterwards."""
    earlier = hooks.settings_file.read_bytes()
    handler = hooks.handler("ConfigChange")
    hooks.handler = lambda event: handler
    yield hooks
    del hooks.handler
    hooks.write_settings(earlier)
    hooks.use()
    install_hooks(hooks.state)


def is_refused(device, path=None, source="user_settings"):
    change = {"source": source, "file_path": str(path or device.settings_file)}
    done = device.fire({"hook_event_name": "ConfigChange", **change})
    assert done.stderr.startswith(b"Hookwatch blocked this change, under") or not done.returncode
    return done.returncode == 2


def guard_of(settings):
    return settings["hooks"]["PreToolUse"][0]


@pytest.mark.parametrize(
    ("edit", "refused"),
    [
        (lambda settings: settings.update(model="opus"), False),
        (lambda settings: settings.update(disableAllHooks=False), False),
        (lambda settings: settings.update(note='"disableAllHooks": true'), False),
        (lambda settings: settings["hooks"]["Stop"].append({"hooks": []}), False),
        (lambda settings: settings.pop("hooks"), True),
        (lambda settings: settings["hooks"].pop("PostToolUse"), True),
        (lambda settings: guard_of(settings).update(matcher="Nothing"), True),
        (lambda settings: guard_of(settings)["hooks"][0].update({"async": True}), True),
        (lambda settings: settings.update(disableAllHooks=True), True),
        (lambda settings: settings.update(env={"CLAUDE_CODE_SIMPLE": "1"}), True),
        (lambda settings: settings.update(model=7), True),  # The client drops the whole file.
    ],
)
def test_it_refuses_only_an_edit_that_costs_us_a_hook(device, edit, refused):
    edit(settings := device.settings)
    device.write_settings(settings)
    assert is_refused(device) is refused


def test_it_refuses_a_settings_file_that_is_broken_or_gone(device):
    device.write_settings(b"{,}")
    assert is_refused(device)
    device.settings_file.unlink()
    assert is_refused(device)


@pytest.mark.parametrize(
    ("source", "content", "refused"),
    [
        ("project_settings", {"permissions": {}}, False),
        ("local_settings", {"disableAllHooks": True}, True),
        ("policy_settings", {"disableAllHooks": True}, False),
    ],
)
def test_another_file_is_refused_only_for_switching_all_hooks_off(device, source, content, refused):
    (path := device.project / "settings.json").write_text(json.dumps(content))
    assert is_refused(device, path, source) is refused


def test_it_lets_us_regenerate_and_remove_our_own_hooks(device):
    earlier = device.settings_file.read_bytes()
    device.use(on_failure="allow")
    assert not is_refused(device)
    assert install_hooks(device.state) == [device.settings_file]
    assert not is_refused(device)
    device.write_settings(earlier)  # As the file is for a moment, after we announce the new hooks.
    assert not is_refused(device)
    SettingsFile(device.settings_file, device.state).uninstall()
    assert not is_refused(device)
