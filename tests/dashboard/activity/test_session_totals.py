"""The rows that give a session's figures, each time that it ends."""

import random
import re
from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.backends.utils import CursorWrapper

from dashboard.activity import following
from dashboard.activity.models import Action, FirstTouch, Session
from dashboard.activity.sessions import stats_of
from dashboard.core.display import duration_text
from dashboard.trail import log
from dashboard.trail.models import Entry
from tests.support.fleet import TIME, call, event


def at(second):
    return TIME + 1000 * second


def writing(second, path, session="session", then="PostToolUse"):
    shared = {"id": f"write {second}", "session_id": session, "prompt_id": f"turn {second}"}
    before = call(f"touch {path}", time=at(second), **shared)
    before["hookwatch"]["decision"]["effects"] = [{"kind": "write", "path": path}]
    return [before, call(f"touch {path}", then, time=at(second) + 1, **shared)]


def block(second, session="session"):
    return [call(f"rm {second}", verdict="blocked", time=at(second), session_id=session)]


def ending(second, session="session"):
    shared = {"session_id": session, "prompt_id": ""}
    report = event({"hook_event_name": "SessionEnd", **shared}, time=at(second))
    report["hookwatch"]["report"] = {"task": "figures", "text": "The session ended"}
    return [report, event({"hook_event_name": "SessionEnd", **shared}, time=at(second) + 1)]


def one_run(number, session="session"):
    start = 10 * number
    return [
        *writing(start, "/notes.md", session),
        *writing(start + 1, f"/file-{number}", session),
        *block(start + 2, session),
        *ending(start + 3, session),
    ]


def endings():
    return Action.objects.filter(kind="figures").order_by("happened_at")


def assert_each_ending_equals_a_full_count():
    for row in endings():
        counted = stats_of(Session.objects.get(key=row.session), row.happened_at)
        length, _, counts = row.summary.removeprefix("Ended after ").partition(": ")
        assert length == duration_text(counted.duration)
        due = [counted.calls, counted.blocks, len(counted.files)]
        due += [len(counted.possible_files)] if counted.possible_files else []
        assert list(map(int, re.findall(r"\d+", counts))) == due


@contextmanager
def measuring_work(monkeypatch):
    work = {"queries": 0, "rows read": 0}

    def execute(run, *arguments):
        work["queries"] += 1
        return run(*arguments)

    def fetchmany(self, size):
        rows = self.cursor.fetchmany(size)
        work["rows read"] += len(rows)
        return rows

    with monkeypatch.context() as patch, connection.execute_wrapper(execute):
        patch.setattr(CursorWrapper, "fetchmany", fetchmany, raising=False)
        yield work


def test_each_ending_gives_the_figures_until_then(laptop):
    laptop.store(*one_run(0))
    laptop.store(*one_run(1))

    assert [row.summary.partition(": ")[2] for row in endings()] == [
        "3 calls, 1 block, 2 files touched",
        "6 calls, 2 blocks, 3 files touched",
    ]


def test_a_failed_call_has_possibly_touched_its_files_until_another_succeeds(laptop):
    laptop.store(*writing(0, "/notes.md", then="PostToolUseFailure"), *ending(1))
    laptop.store(*writing(2, "/notes.md"), *ending(3))

    assert [row.summary.partition(": ")[2] for row in endings()] == [
        "1 call, 0 blocks, 0 files touched, 1 possibly touched",
        "2 calls, 0 blocks, 1 file touched",
    ]


@pytest.mark.parametrize(
    "news",
    [
        lambda end, session: writing(end + 5, "/notes.md", session),
        lambda end, session: writing(end + 5, "/new.md", session),
        lambda end, session: ending(end + 5, session),
        lambda end, session: writing(end - 12, "/late.md", session),
    ],
    ids=["a known file", "a new file", "another ending", "a late event"],
)
def test_a_commit_costs_the_same_after_100_resumptions_as_after_3(laptop, monkeypatch, news):
    costs = []
    for runs in (3, 100):
        session = f"resumed {runs} times"
        laptop.store(*(each for number in range(runs) for each in one_run(number, session)))
        with measuring_work(monkeypatch) as work, monkeypatch.context() as patch:
            # Its work depends on where in a tile the entries fall.
            patch.setattr(log.tree, "grow", lambda *_: None)
            laptop.store(*news(10 * runs, session))
        costs.append(work)

    assert costs[0]["rows read"]
    assert costs[1] == costs[0]
    assert_each_ending_equals_a_full_count()


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_arrival_gives_the_rows_that_a_rebuild_gives(laptop, seed):
    chance = random.Random(seed)
    events = [each for number in range(5) for each in one_run(number)]
    for second, path in ((4, "/file-3"), (14, "/failed")):
        events += writing(second, path, then="PostToolUseFailure")
    chance.shuffle(events)
    while events:
        size = chance.randint(1, 4)
        laptop.store(*events[:size])
        del events[:size]
        assert_each_ending_equals_a_full_count()

    def snapshot():
        rows = [{**row, "changed_seq": None} for row in Action.objects.values()]
        return rows, *(
            list(model.objects.order_by("pk").values()) for model in (Session, FirstTouch)
        )

    before = snapshot()
    call_command("rebuild")
    assert snapshot() == before
    assert (len(endings()), FirstTouch.objects.filter(is_certain=True).count()) == (5, 6)


def test_entries_that_are_pruned_or_erased_leave_the_figures(laptop):
    laptop.store(*(each for number in range(3) for each in one_run(number)))
    seqs = list(Entry.objects.filter(actions__isnull=False).values_list("seq", flat=True))

    for seq in random.Random(1).sample(seqs, len(seqs)):
        following.forget([seq])
        assert_each_ending_equals_a_full_count()

    assert not FirstTouch.objects.exists()


def test_a_session_that_ended_before_totals_were_kept_is_counted_when_it_resumes(laptop):
    laptop.store(*one_run(0))
    FirstTouch.objects.all().delete()
    Session.objects.update(is_counted=False, calls=0, blocks=0, files=0)

    laptop.store(*one_run(1))

    assert endings().last().summary.endswith("6 calls, 2 blocks, 3 files touched")
