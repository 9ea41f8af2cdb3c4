from dashboard.feed import sessions
from dashboard.trail.models import Action, Session
from tests.support.fleet import TIME, call, event
from tests.support.samples import PAYLOADS


def prompt(turn, second, **fields):
    payload = {"hook_event_name": "UserPromptSubmit", "prompt_id": turn}
    return event(payload, "allowed", time=TIME + 1000 * second) | fields


def test_turns_hold_their_prompts_calls_and_subagents(laptop, sign_in):
    def at(second, command, **fields):
        return call(command, time=TIME + 1000 * second, prompt_id="b", **fields)

    start = {"tool_name": "Agent", "tool_input": {"subagent_type": "Explore"}}
    laptop.store(
        prompt("a", 0),
        prompt("b", 1, prompt="Find <it>"),
        at(2, "one", **start),
        at(3, "two", **start),
        at(4, "grep x", agent_id="1", agent_type="Explore"),
        at(5, "grep y", agent_id="2", agent_type="Explore"),
        at(6, "grep z", agent_id="1", agent_type="Explore"),
        at(7, "judge", agent_id="hook-agent-1"),
    )

    page = sign_in("auditor").get(Session.objects.get().get_absolute_url())

    quiet, busy = page.context["outline"].chapters
    assert (quiet.number, quiet.prompt, quiet.lines) == (1, None, [])
    assert [(bool(line.action), [a.summary for a in line.beneath]) for line in busy.lines] == [
        (True, ["grep x", "grep z"]),
        (True, ["grep y"]),
        (False, ["judge"]),
    ]
    assert "the prompt stayed on the device" in page.text
    assert "Find &lt;it&gt;" in page.text
    assert (page.context["figures"].calls, page.context["figures"].subagents) == (6, 3)


def test_a_long_session_opens_at_the_page_that_has_the_action(laptop, sign_in, monkeypatch):
    monkeypatch.setattr(sessions, "PAGE_SIZE", 2)
    laptop.store(*(call(f"echo {n}") for n in range(5)))
    url, action = Session.objects.get().get_absolute_url(), Action.objects.get(summary="echo 2")

    def shown(query):
        [chapter] = sign_in("auditor").get(f"{url}?{query}").context["outline"].chapters
        return [line.action.summary[-1] for line in chapter.lines]

    assert shown(f"at={action.key}") == ["2", "3"]
    assert shown("page=99") == ["4"]
    assert shown("page=x&at=%00") == ["0", "1"]


def test_every_captured_session_shows_each_of_its_actions_once(laptop):
    laptop.store(*map(event, PAYLOADS))
    shown = [
        action
        for session in Session.objects.all()
        for chapter in sessions.outline(session, 1).chapters
        for line in chapter.lines
        for action in filter(None, (line.action, *line.beneath))
    ]
    assert sorted(shown, key=lambda action: -action.id) == list(Action.objects.all())
    assert any(action.agent for action in shown)
