import json
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from collector.delivery import DeviceError, enforced, installing, reports, updates
from collector.delivery.api import Offer, Server
from collector.policy.signing import envelope, public_key_text, sign

KEY = Ed25519PrivateKey.generate()
POLICY = {"v": 1, "version": 5, "on_failure": "block", "production": [], "rules": []}


def signed(key=KEY, **changes):
    document = json.dumps(POLICY | changes)
    return envelope(document, sign(document, key))


@pytest.fixture
def offer(state, gateway):
    """Answer a device that runs `POLICY` with an envelope of the test's own making."""
    state.save_enrolment(replace(state.enrolment(), policy_key=public_key_text(KEY)))
    state.save_policy(POLICY, Offer(signed(), ""))

    def offer(sealed):
        gateway.refuse = lambda path, body: (200, {"policy": sealed}, {})
        return updates.fetch_policy(state, Server.of(state.enrolment()))

    return offer


def test_it_swaps_in_a_newer_policy_with_its_way_of_failing(state, offer):
    assert offer(signed(version=6, on_failure="allow"))
    assert (enforced.current_version(state), state.fails_open.exists()) == (6, True)
    assert offer(signed(version=7))
    assert (enforced.current_version(state), state.fails_open.exists()) == (7, False)


@pytest.mark.parametrize(
    ("sealed", "cause"),
    [
        (signed(Ed25519PrivateKey.generate(), version=6), "not signed by the key"),
        (signed() | {"document": json.dumps(POLICY | {"version": 6})}, "not signed by the key"),
        (signed(version=6) | {"signature": None}, "not signed by the key"),
        (signed(version=4), "older than 5"),
        (signed(version=6, on_failure="shrug"), "on_failure"),
        (signed(version=6) | {"v": 2}, "format"),
        ("a policy", "did not answer as a Hookwatch server does"),
    ],
    ids=["another key", "altered", "unsigned", "older", "invalid", "newer format", "no envelope"],
)
def test_it_refuses_a_bad_policy_and_keeps_the_last(state, offer, sealed, cause):
    with pytest.raises(DeviceError, match=cause):
        offer(sealed)
    assert enforced.current_policy(state) == POLICY


def test_it_takes_no_second_policy_under_the_same_number(state, offer):
    assert not offer(signed(on_failure="allow"))
    assert enforced.current_policy(state) == POLICY


def test_it_updates_the_other_settings_files_when_one_is_broken(state, tmp_path):
    broken, sound = tmp_path / "broken.json", tmp_path / "sound.json"
    broken.write_text("{")
    state.save_enrolment(replace(state.enrolment(), settings_files=[str(broken), str(sound)]))
    with pytest.raises(DeviceError, match=r"broken\.json was left untouched"):
        installing.install_hooks(state)
    assert broken.read_text() == "{"
    assert "PreToolUse" in json.loads(sound.read_text())["hooks"]


def test_a_rule_from_a_newer_server_is_left_out_and_reported(state, offer):
    assert offer(signed(version=6, rules=[{"id": "later", "teleport": True}]))
    assert "too old for these rules: later" in reports.behind(state)


def test_an_older_server_that_knows_no_grants_still_gives_its_policy(state, gateway):
    gateway.refuse = lambda path, body: (
        (200, {"policy": None}, {}) if "policy" in path else (404, b"", {})
    )
    server = Server.of(state.enrolment())
    assert updates.fetch_policy(state, server) is False
    with pytest.raises(DeviceError, match="too old for this"):
        server.request("AB12", "why")
