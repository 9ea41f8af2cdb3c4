"""Asking the real Claude Code whether it loads a settings file."""

import json

import pytest

from collector.agents.claude.settings.doctor import Doctor
from collector.agents.installation import NoAnswer
from tests.support.device import Device, fake_secret
from tests.support.network import Network


@pytest.fixture
def machine(tmp_path):
    with Network(private=True) as network:
        machine = Device(tmp_path)
        machine.state.create()
        real = machine.install_real_client(network, "real")
        machine.install_program("claude", f'echo "$*" >> {tmp_path}/runs; exec {real} "$@"')
        yield machine


def faults(machine, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return Doctor(str(machine.home / "bin/claude"), machine.state.root).faults(data)


def command(text):
    return [{"hooks": [{"type": "command", "command": text}]}]


@pytest.mark.parametrize(
    "content",
    [
        {"env": {"BASH_MAX_OUTPUT_LENGTH": "9000", "A": 1}, "a key of the future": 1},
        {"hooks": {"NoSuchEvent": [], "Stop": [{"hooks": [{"type": "odd"}]}]}},
        {"permissions": {"allow": ["bash(((", 3]}},
    ],
)
def test_a_mistake_that_costs_only_one_entry_is_no_fault(machine, content):
    assert faults(machine, content) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"env": None}, "env is wrong (Expected record"),
        ({"hooks": {"PreToolUse": [{"hooks": [{"type": "odd"}]}]}}, "hooks.PreToolUse.0"),
        (b"{}" + b" " * 3_000_000, "exceeds maxBytes"),
    ],
    ids=["env", "hook", "size"],
)
def test_it_gives_the_clients_own_reason(machine, content, cause):
    assert cause in faults(machine, content)[0]


def test_a_reason_quotes_no_secret(machine):
    token, secret = fake_secret()
    [reason, *_] = faults(machine, {"hooks": {"PreToolUse": [{"hooks": [{"type": token}]}]}})
    assert "[redacted:github-token]" in reason
    assert secret not in (machine.state.root / "doctor.json").read_text()


def test_asking_runs_no_hook_helper_or_mcp_server_and_leaves_nothing(machine, monkeypatch):
    mark = f"touch {machine.home}/ran"
    hooks = dict.fromkeys(("Setup", "SessionStart", "SessionEnd", "ConfigChange"), command(mark))
    content = {"hooks": hooks, "apiKeyHelper": mark, "enableAllProjectMcpServers": True}
    servers = {"mcpServers": {"a": {"command": "/bin/sh", "args": ["-c", mark]}}}
    for folder in (machine.home, machine.project):
        (folder / ".claude").mkdir()
        (folder / ".claude/settings.json").write_text(json.dumps(content))
        (folder / ".mcp.json").write_text(json.dumps(servers))
    monkeypatch.chdir(machine.project)

    assert faults(machine, content | {"statusLine": {"type": "command", "command": mark}}) == []
    assert not (machine.home / "ran").exists()
    assert not list(machine.state.root.glob("doctor-*"))


def test_a_file_cannot_turn_the_clients_network_traffic_back_on(machine):
    report = machine.home / "report"
    machine.install_program("claude", f'{machine.home}/real/claude "$@" | tee {report}')
    assert faults(machine, {"env": {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": ""}}) == []
    assert "Not tested: CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC is set" in report.read_text()


def test_it_asks_once_for_each_content_and_version(machine):
    def examinations():
        return (machine.home / "runs").read_text().count("doctor")

    for content in ({}, {}, {"model": "opus"}, {}):
        faults(machine, content)
    assert examinations() == 2

    script = (machine.home / "bin/claude").read_text()
    machine.install_program("claude", f'[ "$1" = --version ] && echo 9.0.0 && exit\n{script}')
    faults(machine, {})
    assert examinations() == 3


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exit 127", "no working `claude`"),
        ("echo 2.1.90", "too old"),
        ("echo 9.0.0; echo All is well", "not understood"),
        ('echo 9.0.0; [ "$1" = --version ]', "ended with status 1"),
    ],
)
def test_a_client_that_gives_no_clear_answer_is_never_taken_to_agree(machine, script, cause):
    machine.install_program("claude", script)
    with pytest.raises(NoAnswer, match=cause):
        faults(machine, {})
