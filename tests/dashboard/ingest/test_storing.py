import json

import pytest
from django.db import OperationalError
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from collector.redaction import trimming
from dashboard.activity.models import Action
from dashboard.compliance.exports import jsonl, ocsf, tables
from dashboard.compliance.exports.selection import Selection
from dashboard.devices.models import Person
from dashboard.ingest.models import Receipt
from dashboard.ingest.storing import MAX_EVENT_BYTES, store_batches
from dashboard.trail import reading
from dashboard.trail.models import Entry
from tests.support.fleet import Laptop, call


def lines(*counters):
    return [(counter, json.dumps(call(f"echo {counter}")).encode()) for counter in counters]


def summaries():
    return sorted(Action.objects.values_list("summary", flat=True))


def test_repeats_and_overlaps_are_stored_once(laptop):
    store_batches([laptop.delivery(lines(1, 2, 2)), laptop.delivery(lines(2, 5))])
    receipts = store_batches([laptop.delivery(lines(1, 2, 3, 5))])

    assert list(receipts.values()) == [[[1, 3], [5, 5]]]
    assert Entry.objects.filter(kind="event").count() == 4


def test_counters_belong_to_a_device_and_an_epoch(laptop):
    other = Laptop()
    other.epoch = laptop.epoch
    first = [laptop.delivery(lines(1)), other.delivery(lines(1))]
    laptop.epoch = "0" * 32
    store_batches([*first, laptop.delivery(lines(1))])

    assert Entry.objects.filter(kind="event").count() == 3


@pytest.mark.django_db(transaction=True)
def test_entries_and_their_receipt_commit_together(laptop, monkeypatch):
    def fail(*arguments, **options):
        raise OperationalError("disk full")

    with monkeypatch.context() as patch:
        patch.setattr(Receipt.objects, "bulk_create", fail)
        with pytest.raises(OperationalError):
            store_batches([laptop.delivery(lines(1))])
    assert summaries() == []

    store_batches([laptop.delivery(lines(1))])
    assert summaries() == ["echo 1"]


def test_the_largest_event_is_whole_whatever_its_device_and_team_are_called(trail):
    laptop, event = Laptop(name="😀" * 100), call("ls")
    Person.objects.update(team="😀" * 100)
    event["padding"] = "x" * (trimming.MAX_EVENT_BYTES - len(json.dumps(event)) - 20)

    laptop.store(event)

    assert summaries() == ["ls"]


def test_identity_comes_from_the_token_not_the_event(laptop):
    forged = call("ls")
    forged["hookwatch"] |= {"person": "boss@test.example", "device": "other", "device_id": "0"}
    laptop.store(forged)

    action = Action.objects.get()
    assert (action.person, action.device) == ("dev@test.example", "laptop")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"cut": "sho', "not valid JSON"),
        (b"\xff\0\xfe", "not valid JSON"),
        (b"", "not valid JSON"),
        (b'{"n": NaN}', "not valid JSON"),
        (b"[" * 30_000, "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"a":' * 40 + b"1" + b"}" * 40, "at most 32 levels"),
        (b'{"a": "%s"}' % (b"x" * 70_000), "larger than 64 KiB"),
        (f'{{"a": "{"😀" * 15_000}"}}'.encode(), "larger than 64 KiB"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_bad_event_is_kept_as_unreadable_and_holds_up_no_other(laptop, line, cause):
    laptop.store(call("before"), line, call("after"))

    entry = Entry.objects.get(kind="unreadable")
    kept = entry.read_body()["hookwatch"]
    assert (kept["size"], len(entry.body) <= MAX_EVENT_BYTES) == (len(line), True)
    assert kept["text"][:10] == line.decode(errors="backslashreplace")[:10]
    assert cause in entry.actions.get().summary
    assert summaries()[1:] == ["after", "before"]


def test_nul_and_lone_surrogates_are_kept_whole_and_shown_spelt_out(laptop):
    laptop.store(call("a\0b\ud800c"))

    assert Entry.objects.get(kind="event").read_body()["tool_input"]["command"] == "a\0b\ud800c"
    assert summaries() == ["a⟨U+0000⟩b⟨U+D800⟩c"]


ODD = st.sampled_from(
    [None, True, -1, 10**30, 1.5, "", "\0\ud800<b>", "x" * 300, [], [1, {}], {}, {"withheld": 3}]
)


def spoilt(value):
    """`value`, with any of its parts swapped for something of another type."""
    if isinstance(value, dict):
        whole = st.fixed_dictionaries({name: spoilt(part) for name, part in value.items()})
    elif isinstance(value, list):
        whole = st.tuples(*map(spoilt, value)).map(list)
    else:
        whole = st.just(value)
    return st.integers(0, 6).flatmap(lambda draw: ODD if draw == 6 else whole)


RICH = call(
    "ls", verdict="blocked", rule="a-rule", error="x", agent_type="x", stop_hook_active=True
)
RICH["tool_calls"] = [{"tool_use_id": "a", "refusal": {"by": "hook", "reason": "no"}}]
RICH["hookwatch"]["decision"]["effects"] = [{"kind": "read", "path": "/a", "source": "a"}]
NAMES = [
    "PreToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "UserPromptSubmit",
    "Stop",
    "Interrupt",
]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(NAMES),
    st.sampled_from([{}, {}, {}, {"gap": {"events": 1, "cause": "x"}}, {"unreadable": "x"}]),
    st.data(),
)
def test_fields_of_any_type_can_be_stored_shown_and_exported(
    laptop, sign_in, caplog, name, marks, data
):
    shape = {**RICH, "hook_event_name": name, "hookwatch": RICH["hookwatch"] | marks}
    laptop.store({**data.draw(spoilt(shape).filter(lambda e: isinstance(e, dict)))})

    entry, client = Entry.objects.latest("seq"), sign_in("auditor")
    for action in entry.actions.all():
        assert client.get(action.get_absolute_url()).status_code == 200
        assert client.get("/", {"before": action.id + 1, "tool": action.tool}).status_code == 200
        assert tables.action_row(action)["action"] == action.key
    chunk = reading.stored(Entry.objects.filter(seq=entry.seq))
    assert all(list(write(chunk)) for write in (jsonl.lines, ocsf.lines))
    everything = Selection({}, entry.seq + 1, progress=lambda done, total: None)
    assert list(tables.entry_rows(chunk, everything, by_feed_clock=False))
    assert caplog.records == []
