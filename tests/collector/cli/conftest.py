import pytest

from tests.support.device import shared_server


@pytest.fixture(scope="session")
def server(pytestconfig, tmp_path_factory):
    return shared_server(pytestconfig, tmp_path_factory)


@pytest.fixture
def install_client(machine):
    """Put a `claude` on the machine's PATH that only tells its version."""

    def install(version):
        script = machine.home / "bin/claude"
        script.parent.mkdir(exist_ok=True)
        script.write_text(f"#!/bin/sh\necho '{version} (Claude Code)'\n")
        script.chmod(0o755)

    return install
