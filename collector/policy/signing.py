"""Policies and grants travel in a signed envelope, checked against the key pinned at enrolment."""

import json
from base64 import b64decode, b64encode
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

ENVELOPE_VERSION = 1
# Signed along with the text, so that nothing else that this key signs can pass for it.
POLICY, GRANTS = b"hookwatch policy\n", b"hookwatch grants\n"


class BadEnvelope(ValueError):
    pass


def public_key_text(key: Ed25519PrivateKey) -> str:
    return b64encode(key.public_key().public_bytes_raw()).decode()


def sign(document: str, key: Ed25519PrivateKey, purpose: bytes = POLICY) -> str:
    return b64encode(key.sign(purpose + document.encode())).decode()


def envelope(document: str, signature: str) -> dict[str, Any]:
    return {"v": ENVELOPE_VERSION, "document": document, "signature": signature}


def open_envelope(received: object, public_key: str, purpose: bytes = POLICY) -> Any:
    """The document inside, if `public_key` signed it."""
    if not isinstance(received, dict) or received.get("v") != ENVELOPE_VERSION:
        raise BadEnvelope("it is in a format that this version of Hookwatch does not know")
    try:
        document = received["document"].encode()
        key = Ed25519PublicKey.from_public_bytes(b64decode(public_key))
        key.verify(b64decode(received["signature"], validate=True), purpose + document)
    except (InvalidSignature, AttributeError, KeyError, TypeError, ValueError):
        raise BadEnvelope("it is not signed by the key that was pinned at enrolment") from None
    try:
        return json.loads(document)
    except (ValueError, RecursionError):
        raise BadEnvelope("it is signed, but it is not JSON") from None
