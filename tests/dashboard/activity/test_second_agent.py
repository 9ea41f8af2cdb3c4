"""An agent that is added in a folder of its own, from its hook's script to its row in the feed."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from collector import agents
from collector.agents.installation import Installation
from collector.cli import runtime
from collector.device.sending import inbox
from collector.device.state import State
from collector.hooks import managed
from collector.policy.packs import default_policy
from collector.redaction.levels import METADATA, at_level
from dashboard.activity.models import Action
from tests.support import parrot
from tests.support.device import fake_secret

ADAPTER = Path(parrot.__file__).parent


def register(patch):
    patch.setattr(agents, "NAMES", (*agents.NAMES, "parrot"))
    patch.setattr(agents, "__path__", [*agents.__path__, str(ADAPTER.parent)])


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The hook code with the adapter added, as if it had been released with it."""
    state = State(tmp_path_factory.mktemp("home") / ".hookwatch")
    state.create()
    state.save_policy(default_policy())
    with pytest.MonkeyPatch.context() as patch:
        register(patch)
        runtime.ensure(state)
    registry = state.root / "current/collector/agents/__init__.py"
    shutil.copytree(ADAPTER, registry.parent / "parrot")
    registry.write_text(registry.read_text() + 'NAMES += ("parrot",)\n')
    return state


@pytest.fixture
def state(installed, monkeypatch):
    register(monkeypatch)
    # With the pipe open, the hooks take a sender to be running and start none.
    with open(installed.wake_pipe, "r+b", buffering=0):
        yield installed
    inbox.remove(inbox.waiting(installed))


def command(state, role, agent="parrot"):
    return Installation(runtime.hook_python(state), str(state.root), "key").command(role, agent)


def peck(state, hook, line, squawk="peck.before", **fields):
    home = str(state.root.parent)
    payload = {"squawk": squawk, "flight": "f1", "peck": line[:4], "branch": home, **fields}
    payload |= {"beak": "terminal", "seeds": {"line": line, "mood": "private"}}
    env = {"HOME": home, "PARROT_PERCH": f"{home}/perch", "CLAUDE_PROJECT_DIR": "/wrong"}
    return subprocess.run(hook, input=json.dumps(payload).encode(), env=env, capture_output=True)


def recorded(state):
    return [inbox.read(path, state).event for path in inbox.waiting(state)]


def test_its_calls_are_guarded_redacted_and_shown_with_their_outcomes(state, laptop):
    guard, (token, secret) = command(state, "guard"), fake_secret()
    blocked = peck(state, guard, f"TOKEN={token} rm -rf ~")
    for line, role, dropped in (("ls -l", "collect", False), ("make", "work", True)):
        allowed = peck(state, guard, line)
        assert (allowed.returncode, allowed.stdout, allowed.stderr) == (0, b"", b"")
        peck(state, command(state, role), line, "peck.after", crumbs="private", dropped=dropped)

    assert blocked.returncode == 7
    assert json.loads(blocked.stdout)["halt"].startswith("Hookwatch blocked this call, under")
    events = recorded(state)
    assert [each["hookwatch"]["agent"] for each in events] == ["parrot"] * 5
    assert secret not in json.dumps(events)
    assert '"private"' not in json.dumps(events)

    laptop.store(*events)

    rows = list(Action.objects.order_by("id"))
    assert [(row.verdict, row.outcome, row.refused_by) for row in rows] == [
        ("blocked", "refused", "hookwatch"),
        ("allowed", "ran", ""),
        ("allowed", "failed", ""),
    ]
    assert rows[0].summary.startswith("TOKEN=[redacted:")
    assert [row.summary for row in rows[1:]] == ["ls -l", "make"]
    assert {(row.tool, row.project_name) for row in rows} == {("terminal", "perch")}


def test_a_row_is_shown_by_the_adapter_of_its_own_agent(state, laptop):
    peck(state, command(state, "guard"), f"ls {state.root.parent}/perch/nest")
    laptop.store(*recorded(state))

    row = Action.objects.get()

    assert (row.agent_name, row.short_summary) == ("parrot", "ls ./nest")
    assert Action(agent_name="parrot", tool="hatch").starts_subagent
    assert not Action(agent_name="parrot", tool="Agent").starts_subagent
    assert Action(tool="Agent").starts_subagent


def test_its_script_names_it_when_it_is_run_without_arguments(state):
    assert peck(state, command(state, "guard")[:1], "cat .env").returncode == 7


def test_the_lowest_capture_level_goes_by_its_allow_list(state):
    peck(state, command(state, "guard"), "ls -l")

    bare = at_level(*recorded(state), METADATA)

    assert (bare["hookwatch"]["agent"], bare["beak"]) == ("parrot", "terminal")
    assert "withheld" in bare["seeds"]


def test_claude_code_is_named_nowhere(state):
    hook = command(state, "collect", "claude")
    peck(state, hook, "ls")

    assert hook[0].endswith("/bin/collect")
    assert hook[-3:] == ["collect", str(state.root), "key"]
    assert inbox.waiting(state)[0].read_bytes().startswith(b"1\0/wrong\0")
    assert "agent" not in recorded(state)[0]["hookwatch"]


def test_the_guard_of_an_unknown_agent_blocks(state):
    done = peck(state, [runtime.base_python(), *command(state, "guard", "crow")[1:]], "ls")

    assert done.returncode == 2
    assert recorded(state) == []


def test_a_record_of_an_unknown_agent_stays_on_the_device(state):
    (state.spool / "new" / "1-1").write_bytes(b'2\0crow\0/shop\0\x0012\0\0{"cwd": "/"}')

    [event] = recorded(state)

    assert event.keys() == {"hookwatch"}
    assert "unknown format" in event["hookwatch"]["unreadable"]


def test_each_agent_has_its_own_link_to_its_settings_on_a_managed_machine(
    state, tmp_path, monkeypatch
):
    monkeypatch.setenv("PARROT_HOME", "/cage")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/claude")

    for agent, folder in (("parrot", "/cage"), ("claude", "/claude")):
        root = managed.state_in(f"{tmp_path}/", agent)
        assert State(root, agent).config_link.readlink() == Path(folder)
