"""Text with an Ed25519 signature, as in C2SP's signed-note. The trail's key signs only these."""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_ED25519 = b"\x01"


class BadNote(ValueError):
    pass


class WrongKey(BadNote):
    pass


def _key_id(name: str, key: Ed25519PublicKey) -> bytes:
    return sha256(name.encode() + b"\n" + _ED25519 + key.public_bytes_raw()).digest()[:4]


def verifier_key(name: str, key: Ed25519PublicKey) -> str:
    encoded = b64encode(_ED25519 + key.public_bytes_raw()).decode()
    return f"{name}+{_key_id(name, key).hex()}+{encoded}"


def read_key(verifier: str) -> tuple[str, Ed25519PublicKey]:
    try:
        name, _, encoded = verifier.split("+", 2)
        key = Ed25519PublicKey.from_public_bytes(b64decode(encoded)[1:])
        if verifier_key(name, key) == verifier:
            return name, key
    except ValueError:
        pass
    raise BadNote("The key is not as `hookwatch-server public-key` prints it. Is it whole?")


def sign(text: str, name: str, key: Ed25519PrivateKey) -> str:
    signature = _key_id(name, key.public_key()) + key.sign(text.encode())
    return f"{text}\n— {name} {b64encode(signature).decode()}\n"


def verify(note: str, verifiers: Iterable[str]) -> tuple[list[str], str]:
    """Return the lines of `note`, and the key in `verifiers` that signed them."""
    text, _, signatures = note.rpartition("\n\n")
    for verifier in verifiers:
        name, key = read_key(verifier)
        for signer, _, encoded in (line.rpartition(" ") for line in signatures.splitlines()):
            try:
                signature = b64decode(encoded)
                if signer == f"— {name}" and signature.startswith(_key_id(name, key)):
                    key.verify(signature[4:], f"{text}\n".encode())
                    return text.split("\n"), verifier
            except (InvalidSignature, ValueError):
                raise BadNote("It was changed after it was signed.") from None
    raise WrongKey("It is not signed by this key.")
