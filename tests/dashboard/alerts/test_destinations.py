from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from cryptography.fernet import Fernet
from django.db.models import F

from dashboard.alerts import delivery
from dashboard.alerts.models import Alert, Destination, Message
from dashboard.alerts.raising import report_failure
from dashboard.ingest import queue
from dashboard.trail.models import Entry
from tests.support.forms import fields_of

FIELDS = {"name": "Chat", "per_minute": 60, "takes_notices": "on"}


def test_an_address_is_kept_but_never_shown_or_stored_in_clear(sign_in, receiver, deliver):
    admin = sign_in("admin")
    shown = admin.post("/destinations/new/slack/", {"address": receiver.url}).text
    admin.post("/destinations/new/slack/", {**FIELDS, "address": receiver.url})
    url = f"/destinations/{Destination.objects.get().pk}/"
    admin.post(url, {**FIELDS, "name": "Renamed"})
    admin.post(f"{url}test/")
    deliver()
    async_to_sync(queue.beat)("a worker")
    shown += admin.get(url).text + admin.get("/destinations/").text
    shown += str(list(Destination.objects.values())) + str(list(Message.objects.values()))
    admin.post(f"{url}remove/")

    assert "messages reach Renamed" in receiver.posts[0]["text"]
    assert "delivering" in shown
    entries = Entry.objects.filter(kind__startswith="destination.")
    assert [entry.read_body()["destination"]["host"] for entry in entries] == ["127.0.0.1"] * 4
    assert "the-secret-part" not in shown + str([bytes(entry.body) for entry in entries])
    assert not Destination.objects.exists()


@pytest.mark.parametrize(
    ("kind", "address"),
    [
        *(
            ("slack", each)
            for each in ("slack://a/b/c", "file:///a", "http://", "http://[", "chat")
        ),
        ("webhook", "http://127.0.0.1:99999/"),
        ("webhook", "http://a\\@127.0.0.1/"),
        ("teams", "http://127.0.0.1/workflow"),
        ("email", "http://127.0.0.1/"),
    ],
)
def test_a_wrong_address_gets_a_message(sign_in, kind, address):
    page = sign_in("admin").post(f"/destinations/new/{kind}/", {**FIELDS, "address": address})

    assert "an address of the kind described" in page.text
    assert not Destination.objects.exists()


def test_an_address_that_another_key_sealed_can_be_entered_again(sign_in, chat, receiver, deliver):
    Destination.objects.update(sealed=Fernet(Fernet.generate_key()).encrypt(b"http://a").decode())
    admin = sign_in("admin")
    admin.post(f"/destinations/{chat.pk}/test/")
    deliver()
    assert "Enter it again" in admin.get("/destinations/").text

    admin.post(f"/destinations/{chat.pk}/", {**FIELDS, "address": receiver.url})
    deliver()
    assert len(receiver.posts) == 1


def test_loopback_is_refused_unless_the_operator_permits_it(sign_in, settings, receiver):
    settings.PRIVATE_DESTINATIONS = []

    page = sign_in("admin").post("/destinations/new/slack/", {**FIELDS, "address": receiver.url})

    assert "HOOKWATCH_PRIVATE_DESTINATIONS" in page.text


@pytest.fixture
def status(sign_in):
    def status():
        async_to_sync(queue.beat)("a worker")
        return sign_in("admin").get("/destinations/").context["destinations"][0].state

    return status


@pytest.fixture
def save(sign_in, chat):
    admin, url = sign_in("admin"), f"/destinations/{chat.pk}/"
    opened = fields_of(admin.get(url))
    return lambda **changes: admin.post(url, opened | changes)


def test_it_is_delivering_only_on_fresh_evidence(chat, receiver, deliver, status, save, sign_in):
    assert status() == "untested"
    report_failure("First", "")
    deliver()
    assert status() == "delivering"
    Destination.objects.update(delivered_at=F("delivered_at") - timedelta(hours=1))
    assert status() == "idle"
    report_failure("Second", "")
    Message.objects.update(created_at=F("created_at") - timedelta(seconds=10))
    assert status() == "unconfirmed"

    receiver.stop()
    deliver()
    save(name="Renamed")
    assert status() == "failing"
    save(address=f"{receiver.url}/other")
    assert status() == "untested"


def test_without_a_worker_it_is_stopped(chat, deliver, sign_in):
    report_failure("First", "")
    deliver()
    for path in ("/destinations/", "/status/"):
        page = sign_in("admin").get(path).text
        assert ("stopped" in page, "delivering" in page) == (True, False)


def test_a_delivery_to_the_old_address_says_nothing_of_the_new(chat, receiver, status, save):
    report_failure("First", "")
    [claimed] = delivery.claim()
    save(address=f"{receiver.url}/other")
    delivery.settle(claimed, delivery.attempt(claimed))
    assert (Message.objects.get().state, status()) == ("delivered", "untested")


def test_an_alerts_history_outlasts_its_destination(chat, receiver, deliver, save, sign_in):
    def history(title):
        return sign_in("admin").get(Alert.objects.get(title=title).get_absolute_url()).text

    report_failure("First", "")
    deliver()
    Message.objects.update(created_at=F("created_at") - 2 * delivery.KEPT)
    save(name="Pager")
    report_failure("Second", "")
    deliver()
    assert "Chat (now Pager): delivered" in history("First")

    report_failure("Third", "")
    Destination.objects.update(ready_at=F("ready_at") - timedelta(minutes=1))
    [under_way] = delivery.claim()
    for _ in range(2):
        assert sign_in("admin").post(f"/destinations/{chat.pk}/remove/").status_code == 302
    receiver.stop()
    delivery.settle(under_way, delivery.attempt(under_way))

    assert "Chat (removed): delivered" in history("First")
    assert "Pager (removed): delivered" in history("Second")
    assert "Pager (removed): cancelled" in history("Third")


def test_a_form_that_comes_back_asks_for_its_new_address_again(chat, receiver, save):
    page = save(per_minute=0, address=f"{receiver.url}/new")
    assert "Enter this again" in page.context["form"].errors["address"][0]


def test_two_admins_edits_are_merged_and_each_is_logged_once(chat, receiver, save):
    save(per_minute=5, address=f"{receiver.url}/theirs")
    for _ in range(2):
        save(alerts_from="high")
    assert "Someone else replaced this" in save(address=f"{receiver.url}/mine").text

    chat.refresh_from_db()
    assert (chat.per_minute, chat.alerts_from, chat.address[-6:]) == (5, "high", "theirs")
    entries = [
        e.read_body() for e in Entry.objects.filter(kind="destination.saved").order_by("seq")
    ]
    assert [dict(each["after"].items() - each["before"].items()) for each in entries] == [
        {"per_minute": 5, "address": "changed"},
        {"alerts_from": "high"},
    ]


def test_a_repeated_request_makes_one_destination_and_one_test(sign_in, receiver):
    admin = sign_in("admin")
    for _ in range(2):
        admin.post("/destinations/new/slack/", {**FIELDS, "address": receiver.url})
        admin.post(f"/destinations/{Destination.objects.get().pk}/test/")
    assert Message.objects.count() == 1
