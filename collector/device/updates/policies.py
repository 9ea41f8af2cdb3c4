"""Fetch the published policy, and keep the device's policy file in step with it."""

import json
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from collector.crypto.signing import latest_key, open_envelope, open_policy
from collector.device import DeviceError, managed
from collector.device.api import Offer, Server, ServerError, offer_in
from collector.device.health import history
from collector.device.identity import identity_in, machine_facts
from collector.device.state import Enrolment, State
from collector.device.updates import grants
from collector.device.updates.active_policy import current_policy, standing
from collector.policy.applicability import for_device
from collector.policy.compatibility import older_policies
from collector.policy.compatibility.newer_policies import NO_POLICY, Adapted, adapt
from collector.policy.schema import validate_enforceable

Json = dict[str, Any]


class SignedCopy(NamedTuple):
    """What the policy file was made from."""

    offer: Offer
    sha256: str  # Of the policy file that was made.
    earlier: Json | None  # Only if the offer was not understood in full: what stands in for it.


def accepted(offer: Offer, enrolment: Enrolment, earlier: Json | None = None) -> Json:
    """The offered policy, if it is genuine, with only the rules that are for this device.

    Where this version does not understand it, the device keeps what it had in `earlier`.
    """
    key = enrolment.trusted_key
    try:
        published, before = open_policy(offer.envelope, key), NO_POLICY
        if earlier:
            remarks = earlier.get("device", {})
            before = Adapted(earlier, remarks.get("unknown", []), remarks.get("retained", []))
        elif "published" in offer.envelope:  # It does no less than the first release would.
            before = adapt(open_envelope(offer.envelope, key))
        result = adapt(published, before)
    except ValueError as error:
        raise DeviceError(f"The server's policy was refused: {str(error).rstrip('.')}.") from None
    policy = for_device(
        older_policies.upgraded(result.policy), offer.team, enrolment.allows_commands
    )
    if result.unknown:
        policy["device"] |= {"unknown": result.unknown, "retained": result.retained}
    return policy


def adopt_policy(state: State, server: Server) -> Json:
    """At enrolment. Another server's policy, whatever its number, has no standing here."""
    offer = server.policy(have=0) or Offer({}, "")
    with state.locked("settings"):
        if _signed_copy(state):
            earlier = _enforced_so_far(state)
        else:  # A new user of a managed machine has been guarded by root's copy.
            earlier = current_policy(State(state.root.parents[1])) if managed.of(state) else None
        policy = accepted(offer, state.enrolment(), earlier)
        _save(state, policy, offer)
    return policy


def restore_policy(state: State) -> None:
    """Make the policy file afresh from the signed copy. An upgrade may understand more of that."""
    with state.locked("settings"):
        if not (signed := _signed_copy(state)):
            return
        genuine, kept = _made_from(signed, state), current_policy(state)
        is_opened = state.fails_open.exists() and genuine["on_failure"] != "allow"
        if kept == genuine and not is_opened:
            return
        is_changed = not kept or sha256(state.policy_file.read_bytes()).hexdigest() != signed.sha256
        _save(state, genuine, signed.offer)
    if is_changed or is_opened:
        _tell_of_change(state)


def _made_from(signed: SignedCopy, state: State) -> Json:
    return accepted(signed.offer, state.enrolment(), signed.earlier)


def _enforced_so_far(state: State) -> Json | None:
    """By the signed copy if there is one, so that no edit of the policy file is carried over."""
    if signed := _signed_copy(state):
        with suppress(DeviceError):
            return _made_from(signed, state)
    return current_policy(state)


def _save(state: State, policy: Json, offer: Offer) -> None:
    state.save_policy(policy, (*offer, policy) if "unknown" in policy["device"] else offer)


def _signed_copy(state: State) -> SignedCopy | None:
    try:
        kept = json.loads(state.signed_file.read_bytes())
        envelope, team, *rest = kept["offer"]
        open_policy(envelope, state.enrolment().trusted_key)
        if earlier := rest[0] if rest else None:
            validate_enforceable({key: earlier[key] for key in earlier if key != "device"})
        return SignedCopy(Offer(envelope, team), kept["sha256"], earlier)
    except (FileNotFoundError, ValueError, TypeError, LookupError):
        return None


def _tell_of_change(state: State) -> None:
    history.tell(state, "policy-changed", f"{state.policy_file} was changed, and is restored.")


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
        policy = accepted(offer, state.enrolment(), _enforced_so_far(state))
        have, team = standing(state)
        if policy["version"] < have:
            raise DeviceError(
                f"The server's policy {policy['version']} was refused: it is older than {have}."
            )
        is_new, kept = (policy["version"], offer.team) != (have, team), current_policy(state)
        if not is_new and _signed_copy(state):
            return False
        _save(state, policy, offer)
    is_changed = not is_new and (kept or {}).get("rules") != policy["rules"]
    if is_changed:
        _tell_of_change(state)
    return is_new or is_changed
