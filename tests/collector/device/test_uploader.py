import json
import os
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from collector.cli.sync import send_spool
from collector.device import DeviceError
from collector.device.api import ServerError
from collector.device.sending import inbox
from collector.device.sending.outbox import Outbox
from collector.device.sending.uploader import Uploader
from collector.device.state import State
from collector.protocol import MAX_BATCH_EVENTS, decode_batch
from tests.support.device import fake_secret

COMMANDS = [f"echo {number}" for number in range(20)]


def files_holding(text, state):
    files = (path for path in state.root.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]


def test_it_redacts_before_anything_is_sent_or_kept(state, uploader, gateway, stored):
    token, secret = fake_secret()
    state.put_commands(f"login {token}")
    state.put({"hook_event_name": "UserPromptSubmit", "prompt": "my private thoughts"})

    uploader.collect()
    assert not gateway.bodies
    assert not files_holding(secret, state) + files_holding("private thoughts", state)

    assert uploader.send_batch() == 2
    command, prompt = stored()
    assert command == "login [redacted:github-token]"
    assert prompt["prompt"] == {"withheld": 19}


def test_it_keeps_an_unreadable_payload_on_the_device_redacted(state, gateway, stored):
    token, secret = fake_secret()
    state.put(b'{"prompt": "my private thoughts on %s' % token.encode())

    send_spool(state)

    [event] = stored()
    kept = Path(event["hookwatch"]["kept"]).read_text()
    assert kept == '{"prompt": "my private thoughts on [redacted:github-token]'
    assert not files_holding(secret, state)
    assert b"private thoughts" not in b"".join(gateway.bodies)


@pytest.mark.parametrize(
    ("limit", "value", "left"), [("KEPT_UNREADABLE", 2, "34"), ("KEPT_UNREADABLE_BYTES", 35, "234")]
)
def test_it_keeps_only_the_newest_unreadable_payloads(
    state, uploader, monkeypatch, limit, value, left
):
    monkeypatch.setattr(inbox, limit, value)
    for number in range(5):
        state.put(b"not JSON %d" % number)
    uploader.collect()
    kept = sorted((state.spool / "unreadable").iterdir())
    assert "".join(path.read_text()[-1] for path in kept) == left


def test_it_lets_no_bad_record_hold_up_the_others(state, stored):
    _, secret = fake_secret()
    crashing = {"verdict": "blocked", "effects": [{}], "matches": [{"excerpt": secret}]}
    state.put_commands("first")
    state.put_raw(b"1\0cut short")
    state.put_raw(b"9\0\0\0\0\0{}")
    state.put({}, decision=b"[1]")
    state.put({"prompt": f"token={secret}"}, decision=json.dumps(crashing).encode())
    (state.spool / "new/1-1").symlink_to("nowhere")
    (state.spool / "new/a stray folder").mkdir()
    (state.spool / "unreadable").touch()  # So that nothing can be kept either.
    state.put_commands("last")

    send_spool(state)

    events = stored()
    assert [event for event in events if isinstance(event, str)] == ["first", "last"]
    assert sum("unreadable" in event["hookwatch"] for event in events if "hookwatch" in event) == 5
    assert secret not in str(events)


def test_it_takes_in_what_a_killed_hook_left_but_not_what_one_is_writing(state, stored):
    records = state.put_commands("abandoned", "being written")
    abandoned, _ = (record.rename(state.spool / "tmp" / record.name) for record in records)
    os.utime(abandoned, (0, 0))
    send_spool(state)
    assert stored() == ["abandoned"]


def test_it_numbers_a_record_once_if_it_dies_before_removing_it(state, uploader, stored):
    [record] = state.put_commands("once")
    data = record.read_bytes()
    uploader.collect()
    record.write_bytes(data)
    send_spool(state)
    assert stored() == ["once"]


def test_it_stores_a_batch_once_when_the_answer_is_lost(state, uploader, gateway, stored):
    state.put_commands(*COMMANDS)
    uploader.collect()
    gateway.lose_answers = True
    with pytest.raises(ServerError, match="Could not reach"):
        uploader.send_batch()
    assert len(uploader.outbox) == 20

    gateway.lose_answers = False
    assert uploader.send_batch() == 20
    assert stored() == COMMANDS


def test_it_reuses_no_number_in_a_home_restored_from_a_backup(state, stored, tmp_path):
    backup = tmp_path / "backup"
    shutil.copytree(state.root, backup, ignore=shutil.ignore_patterns("bell"))
    state.put_commands("original")
    send_spool(state)

    [record] = state.put_commands("restored")
    record.rename(backup / "spool/new" / record.name)
    send_spool(State(backup))

    assert stored() == ["original", "restored"]


def test_it_forgets_only_what_the_server_has_committed(state, uploader, gateway):
    state.put_commands(*COMMANDS[:5])
    uploader.collect()
    gateway.refuse = lambda path, body: (200, {"committed": [[1, 2], [4, 4]]}, {})
    assert uploader.send_batch() == 3
    with pytest.raises(ServerError, match="not stored them yet"):
        uploader.send_batch()
    assert [counter for counter, _ in decode_batch(gateway.bodies[-1])] == [3, 5]


def test_it_keeps_within_the_servers_limits(state, uploader, gateway):
    context = {"time": 1}
    small = [{"hookwatch": context}] * (MAX_BATCH_EVENTS + 1)
    large = [{"cwd": "x" * 60_000, "hookwatch": context}] * 75
    uploader.outbox.add((str(number), event) for number, event in enumerate(small + large))
    assert list(iter(uploader.send_batch, 0)) == [1000, 70, 6]
    assert len(gateway.bodies) == 3


def test_it_splits_a_batch_that_is_too_large(state, gateway, stored):
    gateway.refuse = lambda path, body: len(body) > 1000 and (413, b"<h1>Too large</h1>", {})
    state.put_commands(*COMMANDS)
    send_spool(state)
    assert len(gateway.bodies[0]) > 1000
    assert stored() == COMMANDS


def test_it_sends_the_rest_when_one_event_alone_is_too_large(state, uploader, gateway, stored):
    gateway.refuse = lambda path, body: len(body) > 1000 and (413, b"", {})
    state.put_commands("x" * 2000, *COMMANDS[:3])
    uploader.collect()
    with pytest.raises(ServerError, match="413"):
        uploader.send_batch()
    while len(uploader.outbox) > 1:
        assert uploader.send_batch()

    gateway.refuse = lambda path, body: None
    uploader.send_batch()
    assert stored() == [*COMMANDS[:3], "x" * 2000]


@pytest.mark.parametrize(
    "answer",
    [
        (200, b"<h1>Sign in to the hotel's network</h1>", {}),
        (200, {"committed": None}, {}),
        (302, b"", {"Location": "/elsewhere"}),
        (500, b"\xff", {}),
    ],
    ids=["a portal", "a wrong type", "a redirect", "an error"],
)
def test_it_keeps_the_spool_when_something_else_answers(state, gateway, answer):
    gateway.refuse = lambda path, body: answer
    state.put_commands("kept")
    with pytest.raises(DeviceError, match=rf"^{gateway.url} .* kept on this device: 1\.$"):
        send_spool(state)
    assert len(gateway.bodies) == 1


def test_it_keeps_the_spool_while_its_token_is_wrong(state, stored):
    enrolment = state.enrolment()
    state.save_enrolment(replace(enrolment, token="wrong"))
    state.put_commands("kept")
    with pytest.raises(DeviceError, match=r"does not know this device's token.*enroll"):
        send_spool(state)

    state.save_enrolment(enrolment)
    send_spool(state)
    assert stored() == ["kept"]


def test_it_keeps_the_spool_of_a_revoked_device(server, state, uploader):
    server.revoke(state)
    state.put_commands("kept")
    uploader.collect()
    with pytest.raises(ServerError, match="revoked") as refusal:
        uploader.send_batch()
    assert refusal.value.is_permanent
    assert len(uploader.outbox) == 1


def test_it_sends_what_another_process_numbered_while_it_looked(state, stored, monkeypatch):
    collect = Uploader.collect

    def after_the_sender(uploader):
        monkeypatch.undo()
        other = Uploader(state)
        with closing(other.outbox):
            other.collect()
        return collect(uploader)

    state.put_commands("raced")
    monkeypatch.setattr(Uploader, "collect", after_the_sender)
    send_spool(state)
    assert stored() == ["raced"]


def test_it_drops_the_oldest_allowed_events_of_a_full_spool_and_records_the_gap(state, stored):
    def event(number):
        decision = {"verdict": "blocked" if number % 20 == 1 else "allowed"}
        context = {"time": number, "decision": decision}
        return {"tool_input": {"command": str(number)}, "cwd": "x" * 10_000, "hookwatch": context}

    with closing(Outbox(state, limit=300_000)) as outbox:
        for number in range(1, 61):
            outbox.add([(str(number), event(number))])
    assert state.outbox_file.stat().st_size <= 300_000
    send_spool(state)

    events = stored()
    kept = [int(event) for event in events if isinstance(event, str)]
    gaps = [event["hookwatch"] for event in events if isinstance(event, dict)]
    newest = kept[2]
    assert kept == [1, 21, *range(newest, 61)]
    assert len(kept) + sum(gap["gap"]["events"] for gap in gaps) == 60
    assert (gaps[0]["time"], gaps[-1]["gap"]["until"]) == (2, newest - 1)
    assert {gap["gap"]["cause"] for gap in gaps} == {"the spool was full"}


def test_it_refuses_a_spool_from_a_newer_version(state, uploader):
    uploader.outbox._db.execute("PRAGMA user_version = 2")
    with pytest.raises(DeviceError, match="Upgrade"):
        Outbox(state)


def test_it_rescues_the_readable_events_of_a_damaged_outbox_by_itself(state, uploader, stored):
    commands = [f"echo {number} {'a b ' * 200}" for number in range(100)]
    state.put_commands(*commands)
    uploader.collect()
    uploader.outbox.close()
    data = state.outbox_file.read_bytes()
    page = data.index(b"echo 50 ") // 4096 * 4096
    state.outbox_file.write_bytes(data[:page] + bytes(4096) + data[page + 4096 :])

    send_spool(state)

    *rescued, gap = stored()
    lost = [each for each in commands if each.encode() in data[page : page + 4096]]
    assert gap["hookwatch"]["gap"]["cause"] == "the device's spool was damaged"
    assert rescued == [each for each in commands if each not in lost]
