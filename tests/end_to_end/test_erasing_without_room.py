import os
import shutil

from tests.support.device import fake_secret
from tests.support.disk import fill
from tests.support.server import Server

FILL = """
import secrets
from tests.support.fleet import Laptop, call

laptop = Laptop()
laptop.store(call(f"use {sys.stdin.read()}", id="use"))
for _ in range(6):
    texts = [secrets.token_urlsafe(1500) for _ in range(100)]
    laptop.store(*(call(f"echo {text}", id=text[:20]) for text in texts))
"""
WORK = """
from dashboard.alerts.models import Alert
from dashboard.compliance.retention import erasure_steps
from dashboard.compliance.retention.models import Erasure

if is_due := erasure_steps.is_due():
    erasure_steps.run()
print(is_due, Erasure.objects.get().state, Alert.objects.get())
"""


def test_an_erasure_leaves_what_room_there_is_and_finishes_once_there_is_more(small_disk):
    server, secret = Server(small_disk, DATABASE_URL=""), fake_secret()[1]
    server.run("public-key")
    server.shell(FILL, secret)
    size = (server.data / "hookwatch.sqlite3").stat().st_size
    filler = fill(small_disk)
    os.truncate(filler, filler.stat().st_size - size // 2)

    arguments = "erase", "--secret-stdin", "--reason", "It leaked", "--apply"
    done = server.run(*arguments, stdin=secret, check=False)

    assert done.returncode
    assert "finishes by itself once there is room" in done.stderr
    assert shutil.disk_usage(small_disk).free > size // 3
    assert server.shell(WORK).strip() == "False wiping An erasure waits for room on the disk"

    filler.unlink()
    assert server.shell(WORK).startswith("True done")
    for file in server.data.glob("hookwatch.sqlite3*"):
        assert secret.lower().encode() not in file.read_bytes().lower()
