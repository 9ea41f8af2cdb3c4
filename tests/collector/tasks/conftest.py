import os

import pytest

from collector import agents
from collector.effects.disk.probe import Probe
from collector.effects.disk.repository import names_of
from collector.hooks.decision import decide
from collector.policy.index.build import build_index
from collector.policy.packs import default_policy, full
from collector.tasks.runner import run_tasks
from tests.support.projects import git, repository
from tests.support.samples import tuned


class Bench:
    """A repository, and the rules that a test has switched on."""

    def __init__(self, home):
        self.home, self.state = home, home / ".hookwatch"
        self.state.mkdir()
        self.project = repository(home / "shop", {"README.md": "A shop.\n"})
        git(self.project, "remote", "add", "origin", "git@example.org:acme/shop.git")
        self.rules = []

    def use(self, id, **changes):
        if id in ("format", "lint"):
            changes.setdefault("repositories", ["acme/shop"])
        self.rules += [rule for rule in tuned(full(), id, **changes) if rule["id"] == id]
        return self

    def call(self, event, **fields):
        where = {"session_id": "s", "cwd": str(self.project)}
        return agents.read({"hook_event_name": event, **where, **fields})

    def fire(self, event, **fields):
        return self.run(self.call(event, **fields))

    def run(self, call):
        names = names_of(self.probe, str(self.project))
        return run_tasks(call, self.policy, str(self.state), self.probe, names)

    def after(self, tool, response=None, **given):
        return self.fire("PostToolUse", tool_name=tool, tool_input=given, tool_response=response)

    def edited(self, name):
        return self.after("Edit", file_path=str(self.project / name))

    def decide(self, tool, **given):
        call = {"cwd": str(self.project), "tool_name": tool, "tool_input": given}
        return decide(agents.read(call), self.policy, self.probe)

    @property
    def policy(self):
        return build_index(default_policy() | {"rules": self.rules})

    @property
    def probe(self):
        return Probe(str(self.home), str(self.project))


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    return Bench(tmp_path.resolve())
