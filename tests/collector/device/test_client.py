"""Finding a `claude` that can be asked."""

import pytest

from collector.device.health import client
from tests.support.device import Device


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return Device(tmp_path)


@pytest.mark.parametrize(
    "folder",
    [
        ".volta/tools/image/packages/@anthropic-ai/claude-code/bin",
        ".asdf/installs/nodejs/22.1.0/bin",
        ".local/share/mise/installs/claude/2.1.358",
    ],
)
def test_it_is_found_behind_a_shim_that_needs_the_real_home(machine, folder):
    machine.install_program("claude", f'exec "$HOME/{folder}/claude" "$@"')
    real = machine.install_program("claude", "echo 2.1.358", folder)

    assert client.find(machine.state).program == str(real)


def test_one_from_npm_runs_on_the_node_beside_it(machine):
    machine.install_program("node", "echo 2.1.90")
    machine.install_program("claude", "exec node cli.js")

    assert client.find(machine.state).version == "2.1.90"
