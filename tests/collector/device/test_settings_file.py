import codecs
import json

import pytest

from collector.agents.claude.settings.compiler import compile_hooks
from collector.agents.claude.settings.merging import our_hooks
from collector.agents.installation import Installation
from collector.device import DeviceError
from collector.device.state import State
from collector.device.updates.settings_file import SettingsFile
from tests.support.disk import fill

POLICY = {"on_failure": "block", "rules": []}
HOOKS = compile_hooks(POLICY, Installation("/usr/bin/python3", "/home/dev/.hookwatch", "key"))
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint é.sh"}]}
THEIRS = {"model": "opus", "hooks": {"PreToolUse": [THEIR_HOOK]}, "zeta": [1.5, None, "\ud800"]}
PRETTY = json.dumps(THEIRS, indent=4).encode()


@pytest.fixture
def file(tmp_path):
    state = State(tmp_path / ".hookwatch")
    state.create()
    return SettingsFile(tmp_path / "settings.json", state)


def content(file):
    return json.loads(file.path.read_bytes())


def edit(file, **changes):
    file.path.write_text(json.dumps(content(file) | changes))


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(PRETTY, id="plain"),
        pytest.param(codecs.BOM_UTF8 + PRETTY, id="BOM"),
        pytest.param(PRETTY.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(json.dumps(THEIRS).encode(), id="one line"),
        pytest.param(b"", id="empty"),
        pytest.param(b" \n", id="blank"),
        pytest.param(b'{"hooks": {"Stop": []}}', id="empty list"),
    ],
)
def test_it_installs_once_and_gives_the_earlier_bytes_back(file, data):
    file.path.write_bytes(data)
    assert file.install(HOOKS)
    assert our_hooks(content(file)) == HOOKS
    assert not file.install(HOOKS)
    file.uninstall()
    assert file.path.read_bytes() == data


def test_it_keeps_the_developers_content_order_layout_and_mode(file):
    file.path.write_bytes(PRETTY.replace(b"    ", b"\t").replace(b"\n", b"\r\n"))
    file.path.chmod(0o640)
    file.install(HOOKS)
    merged = HOOKS | {"PreToolUse": [THEIR_HOOK, *HOOKS["PreToolUse"]]}
    assert list(content(file).items()) == list((THEIRS | {"hooks": merged}).items())
    assert file.path.read_bytes().startswith(b'{\r\n\t"model": "opus",\r\n')
    assert file.path.stat().st_mode & 0o777 == 0o640


def test_it_keeps_later_edits_when_it_uninstalls(file):
    file.path.write_bytes(PRETTY)
    file.install(HOOKS)
    edit(file, model="haiku")
    file.install(compile_hooks(POLICY, Installation("/bin/python3", "/elsewhere", "other")))
    assert json.loads(file.backup.read_bytes())["model"] == "haiku"
    file.uninstall()
    assert content(file) == THEIRS | {"model": "haiku"}


def test_it_removes_a_file_that_it_made_unless_that_was_edited(file):
    file.install(HOOKS)
    file.uninstall()
    assert not file.path.exists()

    file.install(HOOKS)
    edit(file, model="haiku")
    file.uninstall()
    assert content(file) == {"model": "haiku"}


def test_it_uninstalls_without_a_usable_backup(file):
    file.path.write_bytes(PRETTY)
    file.install(HOOKS)
    file.original.write_bytes(b"{")
    file.uninstall()
    assert content(file) == THEIRS


@pytest.mark.parametrize("data", [PRETTY, json.dumps({"hooks": HOOKS}).encode()], ids=["", "ours"])
def test_it_leaves_a_link_a_link_to_a_file(file, tmp_path, data):
    target = tmp_path / "dotfile.json"
    target.write_bytes(data)
    file.path.symlink_to(target.name)
    file.install(HOOKS)
    assert our_hooks(json.loads(target.read_bytes())) == HOOKS
    file.uninstall()
    assert file.path.is_symlink()
    assert not our_hooks(json.loads(target.read_bytes()))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"model": "opus",\n}', "line 1, column 17"),
        (b"// mine\n{}", "line 1, column 1"),
        ("{}".encode("utf-16"), "not saved as UTF-8"),
        (b"[]", "not hold a JSON object"),
        (b'{"hooks": {"Stop": {}}}', '"hooks.Stop" is not a list'),
        (b'{"hooks": {"PreToolUse": [{}]}}', "ignores the whole file"),
        (b'{"cleanupPeriodDays": 1e999}', "too large"),
    ],
)
def test_it_leaves_a_file_that_it_cannot_use_untouched(file, data, cause):
    file.path.write_bytes(data)
    with pytest.raises(DeviceError, match=f"settings.json was left untouched: .*{cause}"):
        file.install(HOOKS)
    assert file.path.read_bytes() == data


def test_it_names_a_file_that_cannot_be_read(file):
    file.path.symlink_to(file.path.name)
    with pytest.raises(DeviceError, match="left untouched: it cannot be read"):
        file.install(HOOKS)


def test_it_leaves_the_file_whole_on_a_full_disk(file, small_disk):
    file.path = small_disk / "settings.json"
    file.path.write_bytes(PRETTY)
    filler = fill(small_disk)
    with pytest.raises(OSError, match=r"No space left.*settings\.json"):
        file.install(HOOKS)
    assert file.path.read_bytes() == PRETTY
    assert set(small_disk.iterdir()) == {file.path, filler}
