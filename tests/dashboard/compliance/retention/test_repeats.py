"""Double clicks, and two admins at once."""

import pytest
from django.contrib.messages import get_messages

from dashboard.activity.models import Change
from dashboard.compliance.integrity.models import Check
from dashboard.compliance.retention import erasure_steps
from dashboard.compliance.retention.models import Erasure, Hold, Retention
from tests.support.forms import fields_of


def logged(prefix):
    changes = Change.objects.filter(kind__startswith=prefix).order_by("entry")
    return list(changes.values_list("kind", flat=True))


def last_message(response):
    return str(list(get_messages(response.wsgi_request))[-1])


def test_a_stale_retention_form_does_not_undo_another_admins_change(sign_in):
    admin = sign_in("admin")
    stale = fields_of(admin.get("/retention/"))
    for _ in range(2):
        admin.post("/retention/change/", stale | {"days": 800})
    admin.post("/retention/change/", stale)
    assert (Retention.current().days, logged("retention.")) == (800, ["retention.changed"])

    refused = admin.post("/retention/change/", stale | {"days": 30})
    assert "Someone else changed this to “800”" in refused.text
    assert 'name="opened"' in refused.text
    assert Retention.current().days == 800
    admin.post("/retention/change/", fields_of(refused))
    assert Retention.current().days == 30


def test_a_hold_is_placed_and_released_once(sign_in):
    admin = sign_in("admin")
    for _ in range(2):
        placed = admin.post("/retention/holds/", {"reason": "Suit", "from": "2020"})
    assert "already in place" in last_message(placed)
    path = f"/retention/holds/{Hold.objects.get().pk}/release/"
    for _ in range(2):
        released = admin.post(path)
    assert "already been released" in last_message(released)
    assert logged("hold.") == ["hold.placed", "hold.released"]


@pytest.mark.django_db(transaction=True)
def test_an_erasure_is_previewed_and_ordered_once(sign_in):
    admin, sent = sign_in("admin"), {"secret": "swordfish-42", "reason": "It leaked"}
    [page] = {admin.post("/erasures/", sent).url for _ in range(2)}
    others = erasure_steps.ask(None, "swordfish-42", "So it did", actor="another")
    erasure_steps.run()
    for _ in range(2):
        admin.post(page, {"order": ""})
    assert "already been ordered" in last_message(admin.post(page))
    erasure_steps.run()

    assert logged("erasure.ordered") == ["erasure.ordered"]
    assert list(Erasure.objects.values_list("state", "sealed")) == [("done", "")]
    assert "has been discarded" in last_message(admin.post(others.get_absolute_url()))


def test_an_auditor_starts_one_check_however_often_they_click(sign_in):
    auditor = sign_in("auditor")
    assert "<button>Check now</button>" in auditor.get("/integrity/").text
    for _ in range(2):
        assert auditor.post("/integrity/check/").status_code == 302
    assert Check.objects.get().actor == "auditor"
