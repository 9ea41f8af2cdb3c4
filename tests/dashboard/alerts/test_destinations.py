import pytest
from cryptography.fernet import Fernet

from dashboard.alerts.models import Destination, Message
from dashboard.trail.models import Entry

FIELDS = {"name": "Chat", "per_minute": 60, "takes_notices": "on"}


def test_an_address_is_kept_but_never_shown_or_stored_in_clear(sign_in, receiver, deliver):
    admin = sign_in("admin")
    shown = admin.post("/destinations/new/slack/", {"address": receiver.url}).text
    admin.post("/destinations/new/slack/", {**FIELDS, "address": receiver.url})
    url = f"/destinations/{Destination.objects.get().pk}/"
    admin.post(url, {**FIELDS, "name": "Renamed"})
    admin.post(f"{url}test/")
    deliver()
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

    assert "not the kind of address" in page.text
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
