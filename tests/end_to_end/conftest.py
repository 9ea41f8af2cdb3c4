import pytest

from tests.support.cluster import Cluster
from tests.support.editor import Editor
from tests.support.installs import build_wheel
from tests.support.server import CHECKOUT


@pytest.fixture
def editor(claude, server, machine, browser):
    machine.run("enroll", server.url, server.invite(), "--name", "laptop", "--allow-commands")
    return Editor(browser.sign_in(server), server, machine)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    return build_wheel(CHECKOUT, tmp_path_factory.mktemp("dist"))


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path / "cluster") as cluster:
        yield cluster.start()
