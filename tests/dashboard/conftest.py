import subprocess
from pathlib import Path

import pytest
import redis
from django.conf import settings
from django.core.cache import cache

from dashboard.accounts.models import User
from dashboard.server import bootstrap, own_redis
from tests.support.fleet import Laptop
from tests.support.waiting import until


@pytest.fixture(scope="session")
def redis_server():
    socket = Path(settings.REDIS_URL.removeprefix("unix://"))
    with subprocess.Popen(own_redis.command(socket)) as process:
        until(socket.exists)
        yield
        process.terminate()


@pytest.fixture
def trail(transactional_db, redis_server):
    """A new server's database, with real commits, and an empty Redis."""
    with redis.Redis.from_url(settings.REDIS_URL) as client:
        client.flushall()
    cache.clear()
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
