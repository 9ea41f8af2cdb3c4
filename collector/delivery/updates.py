"""Fetch the published policy, and keep the device's policy file in step with it."""

import json
from hashlib import sha256
from typing import Any

from collector.delivery import DeviceError, grants, managed, notes
from collector.delivery.api import Offer, Server, ServerError, offer_in
from collector.delivery.enforced import current_policy, standing
from collector.delivery.identity import identity_in, machine_facts
from collector.delivery.state import Enrolment, State
from collector.policy.rules import understood
from collector.policy.scope import for_device
from collector.policy.signing import latest_key, open_envelope

Json = dict[str, Any]


def accepted(offer: Offer, enrolment: Enrolment) -> Json:
    """The offered policy, if it is genuine, with only the rules that are for this device."""
    try:
        policy, unknown = understood(open_envelope(offer.envelope, enrolment.trusted_key))
    except ValueError as error:
        raise DeviceError(f"The server's policy was refused: {error}.") from None
    policy = for_device(policy, offer.team, enrolment.allows_commands)
    if unknown:
        policy["device"]["unknown"] = unknown
    return policy


def adopt_policy(state: State, server: Server) -> Json:
    """At enrolment. Another server's policy, whatever its number, has no standing here."""
    offer = server.policy(have=0) or Offer({}, "")
    policy = accepted(offer, state.enrolment())
    with state.locked("settings"):
        state.save_policy(policy, offer)
    return policy


def restore_policy(state: State) -> None:
    """Make the policy file afresh from the signed copy. An upgrade may understand more of that."""
    with state.locked("settings"):
        if not (signed := _signed_copy(state)):
            return
        offer, written = signed
        genuine, kept = accepted(offer, state.enrolment()), current_policy(state)
        is_opened = state.fails_open.exists() and genuine["on_failure"] != "allow"
        if kept == genuine and not is_opened:
            return
        is_changed = not kept or sha256(state.policy_file.read_bytes()).hexdigest() != written
        state.save_policy(genuine, offer)
    if is_changed or is_opened:
        _tell_of_change(state)


def _signed_copy(state: State) -> tuple[Offer, str] | None:
    """With the hash of the policy file that was made from it."""
    try:
        kept = json.loads(state.signed_file.read_bytes())
        open_envelope(kept["offer"][0], state.enrolment().trusted_key)
        return Offer(*kept["offer"]), kept["sha256"]
    except (FileNotFoundError, ValueError, TypeError, LookupError):
        return None


def _tell_of_change(state: State) -> None:
    notes.tell(state, "policy-changed", f"{state.policy_file} was changed, and is restored.")


def fetch_policy(state: State, server: Server, wait: int = 0) -> bool:
    """Take in the server's news, if any comes within `wait` seconds. Says if the policy is new."""
    if not server.token:
        return _join(state, server)
    have, team = standing(state)
    try:  # Without its signed copy the policy file cannot be checked, so that is fetched again.
        serial = grants.current(state)["serial"]
        news = server.news(have if _signed_copy(state) else 0, team, wait, grants=serial)
    except ServerError as error:
        if error.status in (403, 410):  # No revocation could reach it now.
            grants.forget(state)
        if error.status == 410 and managed.of(state):  # It retired, and is wanted again.
            state.change_enrolment(token="")
            server.token = ""
            return _join(state, server)
        raise
    if news.get("rotate"):
        rotate_token(state, server)
    _follow_key(state, news.get("grants") or news["policy"])
    if "grants" in news:
        grants.accept(state, news["grants"])
    offer = offer_in(news)
    return offer is not None and _swap_in(state, offer)


def _follow_key(state: State, envelope: object) -> None:
    """What the old key signed is then fetched again."""
    trusted = state.enrolment().trusted_key
    if (latest := latest_key(envelope, trusted)) != trusted:
        grants.forget(state)
        state.change_enrolment(newer_key=latest)


def rotate_token(state: State, server: Server) -> None:
    """The old one holds until the new one has been used, so a crash at any step loses nothing."""
    with state.locked("token"):
        server.token = state.enrolment().token
        state.change_enrolment(token=(token := server.rotate()))
        server.token = token


def _join(state: State, server: Server) -> bool:
    """A managed installation enrols each of its users when it first reaches the server."""
    with state.locked("token"):
        if not state.enrolment().token and (installed := managed.of(state)):
            answer = server.enroll(installed.invitation, machine_facts() | managed.facts(installed))
            state.change_enrolment(**identity_in(answer))
    server.token = state.enrolment().token
    adopt_policy(state, server)
    state.ring()
    return True


def _swap_in(state: State, offer: Offer) -> bool:
    with state.locked("settings"):
        policy = accepted(offer, state.enrolment())
        have, team = standing(state)
        if policy["version"] < have:
            raise DeviceError(
                f"The server's policy {policy['version']} was refused: it is older than {have}."
            )
        is_new, kept = (policy["version"], offer.team) != (have, team), current_policy(state)
        if not is_new and _signed_copy(state):
            return False
        state.save_policy(policy, offer)
    is_changed = not is_new and (kept or {}).get("rules") != policy["rules"]
    if is_changed:
        _tell_of_change(state)
    return is_new or is_changed
