import functools
import subprocess
import time
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
import redis
from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command
from django.utils import timezone

from dashboard.accounts.models import User
from dashboard.activity import actions
from dashboard.compliance.audit.descriptions import Description
from dashboard.compliance.audit.kinds import WORDINGS
from dashboard.server import bootstrap, own_redis
from dashboard.trail import cleaning, clock
from dashboard.trail.models import milliseconds_of
from tests.support import deriving
from tests.support.fleet import Laptop
from tests.support.packs import Pack
from tests.support.waiting import until

# Every trail starts with the same policy, and redacting its texts is most of that work.
redact_prose_once = functools.cache(cleaning.redact_prose)


@pytest.fixture(scope="session")
def redis_server():
    socket = Path(settings.REDIS_URL.removeprefix("unix://"))
    with subprocess.Popen(own_redis.command(socket)) as process:
        until(socket.exists)
        yield
        process.terminate()


@pytest.fixture
def derived_on_commit():
    with deriving.following():
        yield


@pytest.fixture
def every_change_has_words(derived_on_commit):
    """Fails a test that logs a change which the audit log cannot describe."""
    with mock.patch.object(actions, "change_of", wraps=actions.change_of) as change_of:
        yield
    for entry in (each.args[0] for each in change_of.call_args_list):
        if "." in entry.kind and not entry.kind.startswith("test."):
            assert entry.kind in WORDINGS, f"Add {entry.kind} to compliance/audit/kinds.py."
            assert Description(entry).search_text()


@pytest.fixture
def trail(transactional_db, redis_server, every_change_has_words):
    """A new server's database, with real commits, and an empty Redis."""
    with redis.Redis.from_url(settings.REDIS_URL) as client:
        client.flushall()
    cache.clear()
    clock.path().unlink(missing_ok=True)
    with mock.patch.object(cleaning, "redact_prose", redact_prose_once):
        bootstrap.start_trail()


@pytest.fixture
def laptop(trail):
    return Laptop()


@pytest.fixture
def sign_in(trail, client):
    def as_role(role):
        client.force_login(User.objects.get_or_create(username=role, role=role)[0])
        return client

    return as_role


@pytest.fixture
def set_clock(monkeypatch):
    """Make the server's clock jump."""

    def to(time_in_utc):
        now = datetime.fromisoformat(time_in_utc).replace(tzinfo=UTC)
        monkeypatch.setattr(time, "time_ns", lambda: round(now.timestamp() * 1000) * 10**6)
        monkeypatch.setattr(
            timezone, "datetime", type("Fixed", (datetime,), {"now": lambda tz: now})
        )

    return to


@pytest.fixture
def travel(set_clock):
    """Let time pass on a running server. The trail's time never falls, so choose far-off years."""

    def to(time_in_utc):
        set_clock(time_in_utc)
        now = milliseconds_of(timezone.now())
        clock.save(clock.Clock(believed=now, seen=now))

    yield to
    clock.path().unlink(missing_ok=True)


@pytest.fixture
def make_pack(trail, tmp_path):
    numbers = count()

    def make(*options):
        path = tmp_path / f"pack-{next(numbers)}.zip"
        call_command("export", "--format=evidence", "--output", path, *options)
        return Pack(path)

    return make
