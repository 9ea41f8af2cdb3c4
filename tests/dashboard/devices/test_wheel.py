import json
import time
from base64 import b64decode
from hashlib import sha256

import pytest

from collector import __version__
from collector.crypto.signing import WHEEL, open_envelope, public_key_text
from dashboard.devices import wheel
from dashboard.devices.enrolment import revoke_device
from dashboard.policies.rules.publishing.envelopes import rotate_policy_key
from dashboard.trail.keys import policy_key
from tests.support.fleet import ask


def fetch(token="", **sent):
    return ask("POST", "/api/v1/wheel", json.dumps({"version": "0.1.9"} | sent).encode(), token)


def test_the_key_that_a_device_pinned_vouches_for_the_wheel(laptop):
    pinned = public_key_text(policy_key())
    rotate_policy_key(actor="test")

    answer = fetch(laptop.token)[1]

    digest = sha256(b64decode(answer["wheel"])).hexdigest()
    statement = open_envelope(answer["statement"], pinned, WHEEL)
    assert statement == {"v": 1, "version": __version__, "sha256": digest}
    assert "wheel" not in fetch(laptop.token, version=__version__)[1]


@pytest.mark.parametrize(("sent", "status"), [({}, 401), ({"invitation": "made up"}, 403)])
def test_a_stranger_gets_no_wheel(trail, sent, status):
    assert fetch(**sent)[0] == status


def test_a_revoked_device_gets_no_wheel(laptop):
    revoke_device(laptop.device, actor="test")
    assert fetch(laptop.token)[0] == 403


def test_every_process_builds_the_same_wheel(monkeypatch):
    first = wheel.build.__wrapped__()
    monkeypatch.setattr(time, "time", lambda: 2_000_000_000)
    assert wheel.build.__wrapped__() == first
