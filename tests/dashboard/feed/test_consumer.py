import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator
from django.conf import settings

from dashboard.accounts.models import User
from dashboard.asgi import application
from dashboard.feed import sockets
from dashboard.trail import log
from tests.support.fleet import call


@pytest.fixture
def cookie(sign_in):
    return sign_in("auditor").cookies[settings.SESSION_COOKIE_NAME].OutputString(attrs=[])


def socket(cookie, origin="http://localhost:8000", path="/live/"):
    headers = {"host": "localhost:8000", "origin": origin, "cookie": cookie}
    pairs = [(name.encode(), value.encode()) for name, value in headers.items() if value]
    return WebsocketCommunicator(application, path, pairs)


@async_to_sync
async def connects(*arguments, **options):
    communicator = socket(*arguments, **options)
    accepted, _ = await communicator.connect(30)
    await communicator.disconnect(timeout=30)
    return accepted


@pytest.mark.parametrize("path", ["/live/", "/live/pulse/"])
def test_it_takes_only_signed_in_users_from_our_own_pages(cookie, path):
    assert connects(cookie, path=path)
    assert not connects("", path=path)
    assert not connects(f"{settings.SESSION_COOKIE_NAME}=madeupsessionkey")
    assert not connects(cookie, path="/other/")
    for origin in ("", "null", "http://evil.example", "http://localhost:3000", "http://["):
        assert not connects(cookie, origin, path)


def test_a_commit_answers_an_open_question_through_the_channel_layer(cookie, laptop, monkeypatch):
    monkeypatch.setattr(sockets, "HEARTBEAT_SECONDS", 3600)
    question = {"query": "", "since": log.size(), "shown": []}

    @async_to_sync
    async def scenario():
        communicator = socket(cookie)
        await communicator.connect(30)
        await communicator.send_json_to(question)
        assert await communicator.receive_nothing(0.3)
        await sync_to_async(laptop.store)(call("echo first"))
        answer = await communicator.receive_from(30)
        await sync_to_async(laptop.store)(call("echo second"))
        assert await communicator.receive_nothing(0.3)  # It has not asked again.
        await communicator.disconnect(timeout=30)
        return answer

    assert "echo first" in scenario()


@async_to_sync
async def closing_code(cookie, text="", then=None):
    communicator = socket(cookie)
    await communicator.connect(30)
    await (sync_to_async(then)() if then else communicator.send_to(text))
    closed = await communicator.receive_output(30)
    await communicator.disconnect(timeout=30)
    return closed["code"]


@pytest.mark.parametrize("text", ["{", "[]", '{"query": "", "since": -1, "shown": []}'])
def test_it_closes_on_a_malformed_question(cookie, text):
    assert closing_code(cookie, text) == sockets.BAD_QUESTION


def test_it_closes_when_its_user_is_deactivated(cookie, monkeypatch):
    monkeypatch.setattr(sockets, "HEARTBEAT_SECONDS", 0.05)
    code = closing_code(cookie, then=lambda: User.objects.update(is_active=False))
    assert code == sockets.SIGNED_OUT
