"""A real command that takes one of the server's locks, and keeps it until its stdin closes.

Run as `python -m tests.support.holder LOCK`, with the server's environment.
"""

import itertools
import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.settings"
django.setup()

from dashboard.core.files import locked  # noqa: E402
from dashboard.server import heartbeats, watchdog  # noqa: E402
from dashboard.server.command import ServerCommand  # noqa: E402
from dashboard.trail import log  # noqa: E402


class Holder(ServerCommand):
    def handle(self, *args, **options):
        with log.writing() if lock == "database" else locked(lock):
            if lock == "database":
                log.log_change("test.held", actor="test")
            print("holding", flush=True)
            if "busy" in peculiarities:
                sum(itertools.repeat(0))  # One call into C, which lets no other thread run.
            sys.stdin.read()


lock, *peculiarities = sys.argv[1:]
heartbeats.BEAT_SECONDS, watchdog.CHECK_SECONDS = 0.02, 3600
if "elsewhere" in peculiarities:
    heartbeats._here = lambda: ("0", "another-host")
if "hung" in peculiarities:
    heartbeats.HUNG_BEATS = 1
    Holder.has_progressed = lambda self: False
Holder().run_from_argv(["hookwatch-server", "holder"])
