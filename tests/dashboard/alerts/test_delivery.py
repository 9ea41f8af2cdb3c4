import asyncio
import time
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.utils import timezone

from dashboard.alerts import delivery, notices, watching
from dashboard.alerts.models import Alert, Destination, Message
from dashboard.core.database import in_database
from tests.support.network import free_port
from tests.support.receiver import Receiver


def queue(destination, *texts, **fields):
    for text in texts:
        Message.objects.create(destination=destination, title="Title", text=text, **fields)


def states():
    return list(Message.objects.order_by("id").values_list("state", flat=True))


def test_a_destination_that_is_down_loses_nothing_and_holds_up_no_other(
    chat, receiver, deliver, tmp_path, network
):
    with Receiver(tmp_path, network, free_port()) as down:
        hook = Destination.objects.create(name="Hook", kind="webhook", address=down.url)
        queue(hook, "first", "second")
        queue(chat, "other")
        deliver()
        hook.refresh_from_db()
        assert hook.failures == 1
        assert hook.error.startswith("127.0.0.1 refused the connection. Check the port")
        assert receiver.posts == [{"text": "*Title*\nother"}]

        down.start()
        deliver(keeps_pauses=True)
        assert down.posts == []
        for _ in range(3):
            deliver()

        assert [post["message"] for post in down.posts] == ["first", "second"]
    assert Destination.objects.get(name="Hook").error == ""


@pytest.mark.parametrize(
    ("status", "state"),
    [(204, "delivered"), (400, "refused"), *((each, "waiting") for each in (307, 404, 429, 503))],
)
def test_only_a_fault_in_the_message_gives_it_up(chat, receiver, deliver, status, state):
    Destination.objects.update(alerts_from="")
    receiver.start(status)
    queue(chat, "text")

    deliver()

    assert (states(), len(receiver.posts)) == ([state], 1)
    assert (str(status) in Message.objects.get().error) == (state != "delivered")


def test_it_keeps_to_the_rate_and_two_workers_never_take_one_message(chat, deliver):
    Destination.objects.update(per_minute=1)
    queue(chat, "a", "b")

    deliver()
    deliver(keeps_pauses=True)
    assert states() == ["delivered", "waiting"]

    Destination.objects.update(ready_at=timezone.now())
    assert [len(delivery.claim()) for _ in range(2)] == [1, 0]


def test_an_address_is_checked_again_for_each_message(chat, receiver, deliver, settings):
    settings.PRIVATE_DESTINATIONS = []
    queue(chat, "text")

    deliver()

    assert receiver.posts == []
    assert "HOOKWATCH_PRIVATE_DESTINATIONS" in Message.objects.get().error


def test_a_pause_that_was_set_by_a_wrong_clock_does_not_last_for_years(chat, deliver):
    Destination.objects.update(ready_at=timezone.now() + timedelta(days=730))
    queue(chat, "text")
    deliver(keeps_pauses=True)
    assert states() == ["delivered"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.skips_entries
def test_a_fault_in_the_notices_holds_up_no_alert(chat, laptop, receiver, monkeypatch):
    laptop.store(notice("Claude is waiting"))
    monkeypatch.setattr(notices, "project_name", lambda path: 1 / 0)
    queue(chat, "an alert")

    async def two_rounds():
        for _ in range(2):
            await in_database(notices.NOTICES.step)
            async with asyncio.TaskGroup() as sending:
                await delivery._send_due(sending)

    async_to_sync(two_rounds)()
    watching.review()

    assert receiver.posts[0] == {"text": "*Title*\nan alert"}
    assert Alert.objects.get().count == 1


def notice(text, age=0):
    report = {"rule": "notify", "task": "notify", "result": "done", "text": text, "slack": text}
    context = {"time": int((time.time() - age) * 1000), "project": "/a/shop", "report": report}
    return {"session_id": "s", "hookwatch": context}


def test_a_notice_is_passed_on_once_unless_it_is_stale(chat, laptop, receiver, deliver):
    Destination.objects.create(
        name="Other", kind="slack", address=receiver.url, takes_notices=False
    )
    queue(chat, "expired", expires_at=timezone.now() - timedelta(seconds=1))
    laptop.store(notice("Yesterday's", age=86_400), notice("Claude is waiting"))

    for _ in range(2):
        notices.NOTICES.step()
        deliver()

    assert receiver.posts == [
        {"text": "*For dev@test.example*\nClaude is waiting, in shop on laptop."}
    ]


def test_a_notice_from_a_slow_clock_does_not_expire_at_once(chat, laptop):
    day, now = 86_400, int(time.time() * 1000)
    laptop.store(notice("Claude is waiting", age=day), received_at=now, skew=-day * 1000)
    notices.NOTICES.step()
    assert states() == ["waiting"]
