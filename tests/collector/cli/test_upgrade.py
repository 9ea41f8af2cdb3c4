"""What `hookwatch upgrade` refuses to install. tests/end_to_end/test_upgrade.py has the rest."""

import json
import os
from base64 import b64encode
from hashlib import sha256
from unittest.mock import Mock

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from collector.cli import upgrade
from collector.crypto.signing import POLICY, WHEEL, envelope, public_key_text, sign
from collector.device import DeviceError
from collector.device.api import Server, ServerError
from collector.device.state import Enrolment, State

KEY = Ed25519PrivateKey.generate()


def answer(version="99.0.0", key=KEY, purpose=WHEEL, **changes):
    document = json.dumps({"v": 1, "version": version, "sha256": sha256(b"wheel").hexdigest()})
    statement = envelope(document, sign(document, key, purpose))
    return {"statement": statement, "wheel": b64encode(b"wheel").decode()} | changes


@pytest.fixture
def offer(tmp_path, monkeypatch):
    state = State(tmp_path / ".hookwatch")
    state.create()
    pinned = public_key_text(KEY)
    state.save_enrolment(Enrolment("http://127.0.0.1:1", "token", "dev", pinned, "", "", []))
    monkeypatch.setattr(upgrade, "sync", lambda state: 0)

    def offer(answer):
        monkeypatch.setattr(Server, "wheel", Mock(side_effect=[answer]))
        return upgrade.upgrade(state, tmp_path)

    return offer


@pytest.mark.parametrize(
    "given",
    [
        answer(key=Ed25519PrivateKey.generate()),
        answer(purpose=POLICY),
        answer(wheel=b64encode(b"another").decode()),
        answer(wheel=None),
        answer(version="99/../../x"),
    ],
    ids=["another key", "signed as a policy", "altered", "missing", "a path"],
)
def test_it_refuses_a_wheel_that_the_pinned_key_does_not_vouch_for(offer, given):
    with pytest.raises(DeviceError, match="wheel was refused"):
        offer(given)


def test_it_never_goes_back_to_an_older_servers_version(offer, capsys):
    assert offer(answer(version="0.1.5")) == 0
    assert "runs the older Hookwatch 0.1.5" in capsys.readouterr().out


def test_a_server_of_the_first_release_changes_nothing(offer, capsys):
    assert offer(ServerError("It has no such address.", 404)) == 0
    assert "too old to offer an upgrade" in capsys.readouterr().out


def test_root_takes_no_code_from_a_server_that_a_user_has_named(offer, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(DeviceError, match="another user's"):
        offer(answer())


def test_it_leaves_a_checkout_alone(offer):
    with pytest.raises(DeviceError, match="runs from the source"):
        offer(answer())


def test_a_second_upgrade_fails_instead_of_waiting(offer, tmp_path):
    state = State(tmp_path / ".hookwatch")
    with state.locked("upgrade"), pytest.raises(DeviceError, match=r"Another .* is running"):
        offer(answer())
