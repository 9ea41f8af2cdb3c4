from collector import agents
from collector.tasks.notes import Note


def test_notes_are_where_version_0_2_left_them():
    main = agents.read({"session_id": "s"})
    subagent = agents.read({"session_id": "s", "agent_id": "a"})

    assert Note.of_agent("", "gate", main).path == "/turns/98d51f03"
    assert Note.of_agent("", "gate", subagent).path == "/turns/1a34a339"
    assert Note.of_session("", "notify", subagent).path == "/turns/1a052293"
