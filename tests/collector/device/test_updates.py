import json
from contextlib import closing
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from collector import agents
from collector.crypto.signing import SUCCESSOR, envelope, public_key_text, sign
from collector.device import DeviceError
from collector.device.api import Offer, Server
from collector.device.health import reports
from collector.device.sending.outbox import Outbox
from collector.device.updates import active_policy, policies, settings_sync
from collector.hooks.guard import judge_call
from collector.policy.index.build import build_index
from collector.policy.packs import lite
from tests.support.samples import rule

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
        return policies.fetch_policy(state, Server.of(state.enrolment()))

    return offer


def test_it_swaps_in_a_newer_policy_with_its_way_of_failing(state, offer):
    assert offer(signed(version=6, on_failure="allow"))
    assert (active_policy.current_version(state), state.fails_open.exists()) == (6, True)
    assert offer(signed(version=7))
    assert (active_policy.current_version(state), state.fails_open.exists()) == (7, False)


@pytest.mark.parametrize(("mark", "spared"), [({}, []), ({"negation": True}, ["!main"])])
def test_an_exclusion_of_all_but_one_holds_only_in_a_marked_policy(state, offer, mark, spared):
    pushes = rule("a", {"effect": "push"}, unless={"branches": ["!main"]})
    assert offer(signed(version=6, rules=[pushes], **mark))
    assert verdict(state, "git push origin topic") == ("allowed" if spared else "blocked")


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
    assert active_policy.current_policy(state) == POLICY


def test_it_takes_no_second_policy_under_the_same_number(state, offer):
    assert not offer(signed(on_failure="allow"))
    assert active_policy.current_policy(state) == POLICY


def test_it_updates_the_other_settings_files_when_one_is_broken(state, tmp_path):
    broken, sound = tmp_path / "broken.json", tmp_path / "sound.json"
    broken.write_text("{")
    state.save_enrolment(replace(state.enrolment(), settings_files=[str(broken), str(sound)]))
    with pytest.raises(DeviceError, match=r"broken\.json was left untouched"):
        settings_sync.install_hooks(state)
    assert broken.read_text() == "{"
    assert "PreToolUse" in json.loads(sound.read_text())["hooks"]


def test_a_rule_from_a_newer_server_is_left_out_and_reported(state, offer):
    assert offer(signed(version=6, rules=[{"id": "later", "teleport": True}]))
    assert "too old for these rules: later" in reports.behind(state)


def verdict(state, command):
    call = agents.read(agents.payloads().for_command(command, str(state.root.parent)))
    policy = active_policy.current_policy(state)
    decision = judge_call(
        str(state.root), call, build_index(policy), str(state.root.parent), spends=False
    )
    return decision["verdict"]


@pytest.fixture
def partly_understood(state, offer):
    """A device that had `secret-files`, and is then sent it with a clause that it cannot read."""
    [rule] = [each for each in lite() if each["id"] == "secret-files"]
    offer(signed(version=6, rules=[rule]))
    newer = [rule | {"when": [{"effect": "teleport"}]}]
    assert offer(signed(version=7, rules=newer))
    return newer


def test_it_keeps_what_a_rule_stopped_and_says_so(state, offer, partly_understood):
    assert verdict(state, "cat .env") == "blocked"
    assert "too old for these rules: secret-files" in reports.behind(state)

    offer(signed(version=8, rules=partly_understood))
    assert (active_policy.current_version(state), verdict(state, "cat .env")) == (8, "blocked")

    offer(signed(version=9))
    assert (verdict(state, "cat .env"), reports.behind(state)) == ("allowed", "")


@pytest.mark.parametrize("damage", ["none", "deleted", "emptied"])
def test_what_it_kept_outlasts_damage_to_the_policy_file(state, partly_understood, damage):
    before = active_policy.current_policy(state)
    if damage == "deleted":
        state.policy_file.unlink()
    elif damage == "emptied":
        state.policy_file.write_text(json.dumps(before | {"rules": []}))

    policies.restore_policy(state)

    assert active_policy.current_policy(state) == before
    with closing(Outbox(state)) as findings:
        assert len(findings) == (damage != "none")


def test_what_it_kept_outlasts_a_new_policy_key(state, offer, partly_understood):
    key = Ed25519PrivateKey.generate()
    successor = json.dumps(public_key_text(key))
    chain = {"successions": [envelope(successor, sign(successor, KEY, SUCCESSOR))]}
    offer(signed(key, version=8, rules=partly_understood) | chain)
    assert (active_policy.current_version(state), verdict(state, "cat .env")) == (8, "blocked")


def test_what_it_kept_outlasts_enrolling_again(state, partly_understood):
    policies.adopt_policy(state, Server.of(state.enrolment()))
    assert verdict(state, "cat .env") == "blocked"


def test_an_upgrade_from_the_first_release_keeps_what_its_fallback_stopped(state, offer):
    [rule] = [each for each in lite() if each["id"] == "secret-files"]
    published = signed(rules=[rule | {"when": [{"effect": "teleport"}]}])
    state.save_policy(
        POLICY | {"rules": [rule]}, Offer(signed(rules=[rule]) | {"published": published}, "")
    )
    policies.restore_policy(state)
    assert verdict(state, "cat .env") == "blocked"
    assert "secret-files" in reports.behind(state)


def test_it_refuses_a_policy_in_a_newer_format_and_keeps_the_last(state, offer):
    with pytest.raises(DeviceError, match='"v" cannot be 2'):
        offer(signed(version=6, v=2))
    assert active_policy.current_policy(state) == POLICY


def test_it_checks_the_published_policy_inside_an_envelope(state, offer):
    forged = signed(Ed25519PrivateKey.generate(), version=7)
    with pytest.raises(DeviceError, match="not signed by the key"):
        offer(signed(version=6) | {"published": forged})


def test_an_older_server_that_knows_no_grants_still_gives_its_policy(state, gateway):
    gateway.refuse = lambda path, body: (
        (200, {"policy": None}, {}) if "policy" in path else (404, b"", {})
    )
    server = Server.of(state.enrolment())
    assert policies.fetch_policy(state, server) is False
    with pytest.raises(DeviceError, match="too old for this"):
        server.request("AB12", "why")
