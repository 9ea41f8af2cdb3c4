"""A real worker, and a rebuild whose process is killed."""

from tests.support.fleet import call
from tests.support.waiting import until

KILLED_PART_WAY = """
import os
from dataclasses import replace
from dashboard.activity import rebuilding
from dashboard.activity.models import Action
from dashboard.core.files import locked

Action.objects.update(summary="stale")
with locked(rebuilding.JOB):
    rebuilding.start()
    while Action.objects.filter(summary="stale").count() > 1:
        replace(rebuilding.REPLAY, entries_per_step=1).step()
    os._exit(0)
"""


def test_a_worker_finishes_a_rebuild_that_was_killed(server, device):
    cookie = server.cookie()
    server.store(call("echo first"), call("echo second"))
    server.shell(KILLED_PART_WAY)
    device.bash("echo meanwhile")

    def is_whole():
        page = server.get("/", cookie)
        has_rows = all(f"echo {word}" in page for word in ("first", "second", "meanwhile"))
        return has_rows and "being rebuilt" not in page

    until(is_whole)
    assert "Started rebuilding" in server.output
    assert "intact" in server.run("verify").stdout
