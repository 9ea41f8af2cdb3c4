"""Policies and grants travel in a signed envelope, checked against the key pinned at enrolment."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from collector.crypto.ed25519 import is_signed
from collector.messages import Envelope

if TYPE_CHECKING:  # Only the server signs. A device's copy of the code has no compiled library.
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

ENVELOPE_VERSION = 1
# A purpose is signed along with the text, so that one kind of document cannot pass for another.
POLICY, GRANTS = b"hookwatch policy\n", b"hookwatch grants\n"
SUCCESSOR, WHEEL = b"hookwatch successor\n", b"hookwatch wheel\n"


class BadEnvelope(ValueError):
    pass


def public_key_text(key: "Ed25519PrivateKey") -> str:
    return b64encode(key.public_key().public_bytes_raw()).decode()


def sign(document: str, key: "Ed25519PrivateKey", purpose: bytes = POLICY) -> str:
    return b64encode(key.sign(purpose + document.encode())).decode()


def envelope(document: str, signature: str) -> Envelope:
    return {"v": ENVELOPE_VERSION, "document": document, "signature": signature}


def latest_key(received: object, public_key: str) -> str:
    """Each key signs its successor. Follow the envelope's chain of those from `public_key`."""
    chain = received.get("successions") if isinstance(received, dict) else None
    for succession in chain if isinstance(chain, list) else ():
        with suppress(BadEnvelope):
            public_key = str(_verify(succession, public_key, SUCCESSOR))
    return public_key


def open_envelope(received: object, public_key: str, purpose: bytes = POLICY) -> Any:
    """The document inside, if `public_key` signed it, or that key's latest successor."""
    return _verify(received, latest_key(received, public_key), purpose)


def open_policy(received: object, public_key: str) -> Any:
    """The policy as it was published.

    If the first release cannot read all of that, the envelope's own document is one that it can,
    and the published policy is in a second envelope inside, where that release does not look.
    """
    inner = received.get("published", received) if isinstance(received, dict) else received
    return _verify(inner, latest_key(received, public_key), POLICY)


def _verify(received: object, public_key: str, purpose: bytes) -> Any:
    if not isinstance(received, dict) or received.get("v") != ENVELOPE_VERSION:
        raise BadEnvelope("it is in a format that this version of Hookwatch does not know")
    try:
        document = received["document"].encode()
        signature = b64decode(received["signature"], validate=True)
        is_genuine = is_signed(purpose + document, signature, b64decode(public_key))
    except (AttributeError, KeyError, TypeError, ValueError):
        is_genuine = False
    if not is_genuine:
        raise BadEnvelope("it is not signed by the key that was pinned at enrolment")
    try:
        return json.loads(document)
    except (ValueError, RecursionError):
        raise BadEnvelope("it is signed, but it is not JSON") from None
