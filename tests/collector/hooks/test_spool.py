import os
import threading
from concurrent.futures import ThreadPoolExecutor

from collector.device.sending import inbox
from collector.device.sending.uploader import keep_reserve
from collector.device.state import State
from collector.hooks.spool import record
from tests.support.disk import fill

HOOKS = 8


def test_hooks_that_meet_a_full_disk_together_all_get_room_from_the_reserve(small_disk):
    state = State(small_disk / ".hookwatch")
    state.create()
    together = threading.Barrier(HOOKS)

    def hook(number):
        together.wait()
        record(str(state.root), number, b"{}", 2)

    # With the pipe open, the hooks take a sender to be running and start none.
    with open(state.wake_pipe, "r+b", buffering=0), ThreadPoolExecutor(HOOKS) as pool:
        for _ in range(25):
            keep_reserve(state)
            filler = fill(small_disk)

            list(pool.map(hook, range(HOOKS)))

            records = inbox.waiting(state)
            assert [path.read_bytes()[-2:] for path in records] == [b"{}"] * HOOKS
            for path in records:
                path.unlink()
            os.truncate(filler, filler.stat().st_size - 12 * 1024 * 1024)


def test_a_reserve_that_was_given_up_is_made_again_when_there_is_room(tmp_path):
    state = State(tmp_path / ".hookwatch")
    state.create()
    (reserve := state.spool / "reserve").touch()

    keep_reserve(state)

    assert reserve.stat().st_size == 4 * 1024 * 1024
