import pytest

from tests.support.device import shared_server


@pytest.fixture(scope="session")
def server(pytestconfig, tmp_path_factory):
    return shared_server(pytestconfig, tmp_path_factory)


@pytest.fixture
def install_client(machine):
    """Put a `claude` on the machine's PATH that only tells its version."""

    def install(version):
        machine.install_program("claude", f"echo '{version} (Claude Code)'")

    return install
