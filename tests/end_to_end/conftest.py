import pytest

from tests.support.editor import Editor


@pytest.fixture
def editor(claude, server, machine, browser):
    machine.run("enroll", server.url, server.invite(), "--name", "laptop", "--allow-commands")
    return Editor(browser.sign_in(server), server, machine)
