import json

import pytest

from collector.device.sending import inbox
from collector.policy.packs import default_policy
from tests.support.device import Device, shared_server


class HookedDevice(Device):
    def use(self, *rules, on_failure="block"):
        policy = default_policy() | {"version": 1, "on_failure": on_failure}
        policy["rules"] += rules
        self.state.save_policy(policy)

    def guard(self, payload, **env):
        """Run the guard, whichever event the payload names."""
        return self.fire(payload, "PreToolUse", **env)

    def recorded(self):
        """The events in the spool, as the sender would make them."""
        events = [inbox.read(path, self.state).event for path in inbox.waiting(self.state)]
        return json.loads(json.dumps(events))


@pytest.fixture(scope="session")
def server(pytestconfig, tmp_path_factory):
    return shared_server(pytestconfig, tmp_path_factory)


@pytest.fixture(scope="module")
def enrolled(server, tmp_path_factory):
    with HookedDevice(tmp_path_factory.mktemp("a hömé")) as device:
        yield device.enroll(server)


@pytest.fixture
def hooks(enrolled):
    """A device with the built-in rules, an empty spool, and no sender to take records away."""
    with enrolled.without_sender():
        enrolled.use()
        for record in inbox.waiting(enrolled.state):
            record.unlink()
        yield enrolled


@pytest.fixture
def broken_code(hooks):
    module = hooks.state.root / "current/collector/hooks/spool.py"
    aside = module.rename(module.with_suffix(".aside"))
    yield
    aside.rename(module)
