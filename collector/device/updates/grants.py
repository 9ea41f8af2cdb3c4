"""The exceptions that this device has been granted, and the answers to its requests."""

import json
import time
from typing import cast

from collector.crypto import signing
from collector.device import DeviceError
from collector.device.sending.outbox import report_tampering
from collector.device.state import State, write_atomically
from collector.hooks.exceptions import GRANTS_VERSION
from collector.messages import Envelope, Grants

_NONE: Grants = {"v": GRANTS_VERSION, "serial": 0, "grants": [], "requests": []}


def current(state: State) -> Grants:
    try:
        return cast("Grants", {**_NONE, **json.loads(state.grants_file.read_bytes())})
    except (FileNotFoundError, ValueError, TypeError):
        return _NONE


def accept(state: State, envelope: Envelope) -> None:
    """An older list could bring back a grant that was revoked, so it is ignored."""
    sent = _verify(state, envelope)
    with state.locked("grants"):
        if sent["serial"] > _signed(state)["serial"]:
            write_atomically(state.signed_grants_file, json.dumps(envelope).encode())
            write_atomically(state.grants_file, json.dumps(sent).encode())


def restore(state: State) -> None:
    """The guard has no time to check a signature, so undo any change to the list that it reads."""
    with state.locked("grants"):
        kept, signed = current(state), _signed(state)
        if kept == signed:
            return
        write_atomically(state.grants_file, json.dumps(signed).encode())
    if kept["grants"] and kept["grants"] != signed["grants"]:
        report_tampering(state, state.grants_file)


def forget(state: State) -> None:
    with state.locked("grants"):
        state.grants_file.unlink(missing_ok=True)
        state.signed_grants_file.unlink(missing_ok=True)


def _signed(state: State) -> Grants:
    try:
        return _verify(state, json.loads(state.signed_grants_file.read_bytes()))
    except (FileNotFoundError, ValueError, DeviceError):
        return _NONE


def _verify(state: State, envelope: Envelope) -> Grants:
    enrolment = state.enrolment()
    try:
        sent: Grants = signing.open_envelope(envelope, enrolment.trusted_key, signing.GRANTS)
    except signing.BadEnvelope as error:
        raise DeviceError(f"The server's exceptions were refused: {error}.") from None
    if enrolment.device_id not in ("", sent.get("device")):
        raise DeviceError("The server's exceptions were refused: they are another device's.")
    return sent


def is_spent(state: State, id: str) -> bool:
    return (state.spent / str(id)).exists()


def is_awaiting_news(state: State) -> bool:
    """Whether a request may yet be answered, or a grant revoked."""
    kept = current(state)
    return any(
        request["state"] == "waiting" and time.time() < request["until"]
        for request in kept["requests"]
    ) or any(
        time.time() < grant["until"] and not is_spent(state, grant["id"])
        for grant in kept["grants"]
    )
