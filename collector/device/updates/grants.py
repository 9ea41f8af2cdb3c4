"""The exceptions that this device has been granted, and the answers to its requests."""

import json
import time
from typing import Any

from collector.crypto import signing
from collector.device import DeviceError
from collector.device.health import history
from collector.device.state import State, write_atomically
from collector.hooks.exceptions import GRANTS_VERSION

Json = dict[str, Any]

_NONE: Json = {"v": GRANTS_VERSION, "serial": 0, "grants": [], "requests": []}


def current(state: State) -> Json:
    try:
        return {**_NONE, **json.loads(state.grants_file.read_bytes())}
    except (FileNotFoundError, ValueError, TypeError):
        return _NONE


def accept(state: State, envelope: object) -> None:
    """An older list could bring back a grant that was revoked, so it is passed over."""
    sent = _opened(state, envelope)
    with state.locked("grants"):
        if sent["serial"] > _genuine(state)["serial"]:
            write_atomically(state.signed_grants_file, json.dumps(envelope).encode())
            write_atomically(state.grants_file, json.dumps(sent).encode())


def restore(state: State) -> None:
    """The guard has no time to check a signature, so undo any change to the list that it reads."""
    with state.locked("grants"):
        kept, genuine = current(state), _genuine(state)
        if kept == genuine:
            return
        write_atomically(state.grants_file, json.dumps(genuine).encode())
    if kept["grants"] and kept["grants"] != genuine["grants"]:
        history.tell(state, "policy-changed", f"{state.grants_file} was changed, and is restored.")


def forget(state: State) -> None:
    with state.locked("grants"):
        state.grants_file.unlink(missing_ok=True)
        state.signed_grants_file.unlink(missing_ok=True)


def _genuine(state: State) -> Json:
    try:
        return _opened(state, json.loads(state.signed_grants_file.read_bytes()))
    except (FileNotFoundError, ValueError, DeviceError):
        return _NONE


def _opened(state: State, envelope: object) -> Json:
    enrolment = state.enrolment()
    try:
        sent: Json = signing.open_envelope(envelope, enrolment.trusted_key, signing.GRANTS)
    except signing.BadEnvelope as error:
        raise DeviceError(f"The server's exceptions were refused: {error}.") from None
    if enrolment.device_id not in ("", sent["device"]):
        raise DeviceError("The server's exceptions were refused: they are another device's.")
    return sent


def is_spent(state: State, id: object) -> bool:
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
