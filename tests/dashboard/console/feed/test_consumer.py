import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings

from dashboard.accounts.models import User
from dashboard.accounts.users import change_user
from dashboard.console.feed import sockets, versions
from dashboard.trail import log
from tests.support.fleet import call
from tests.support.sockets import connects, cookie_of, socket

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def cookie(sign_in):
    return cookie_of(sign_in("auditor"))


@pytest.mark.parametrize("path", ["/live/", "/live/versions/"])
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


@pytest.mark.parametrize("change", [{"is_active": False}, {"role": "analyst"}])
def test_removing_a_user_or_their_role_closes_their_socket_at_once(cookie, monkeypatch, change):
    monkeypatch.setattr(sockets, "HEARTBEAT_SECONDS", 3600)
    user = User.objects.get()
    assert (
        closing_code(cookie, then=lambda: change_user(user, **change, actor="admin"))
        == sockets.SIGNED_OUT
    )


def test_a_socket_that_closes_at_once_leaves_no_task_running(cookie):
    """Its cancellation then meets a call to Redis. A task that outlived it would hang this."""
    assert all(connects(cookie, path="/live/versions/") for _ in range(50))


def test_pages_hear_of_new_actions_in_turn_and_of_alerts_at_once(cookie, laptop, monkeypatch):
    monkeypatch.setattr(versions, "TURN_SECONDS", 3600)
    monkeypatch.setattr(versions.VersionsConsumer, "next_turn_at", 0)
    laptop.store(call("echo new"))

    @async_to_sync
    async def hear():
        communicator = socket(cookie, path="/live/versions/")
        await communicator.connect(30)
        await communicator.send_json_to({"actions": 0, "unresolved": 7})
        answer = await communicator.receive_json_from(30)
        await communicator.disconnect(timeout=30)
        return answer["actions"], answer["unresolved"]

    assert [hear(), hear()] == [(log.size() - 1, 0), (0, 0)]
